#pragma once

#include "ballast/v1/operations_service.pb.h"
#include "server/api/backend.h"

namespace ballast::server {

[[nodiscard]] v1::ServiceStatus read_status(const Backend& backend);

/// The gauges of /metrics as they stand. Those that need the database are left out while it is away.
[[nodiscard]] std::vector<Gauge> read_gauges(const Backend& backend);

}  // namespace ballast::server

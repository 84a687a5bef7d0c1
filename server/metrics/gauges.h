#pragma once

#include <vector>

#include "core/service/context.h"
#include "core/service/status.h"
#include "server/metrics/metrics.h"

namespace ballast::server {

/// The gauges that report the service's status. Ages are counted up to `today`.
[[nodiscard]] std::vector<Gauge> status_gauges(const service::Status& status, Date today);

/// All the gauges of /metrics. Those that need the database are left out while it is away.
[[nodiscard]] std::vector<Gauge> read_gauges(const service::Context& context, const service::Quota& calls,
                                             bool database_up);

}  // namespace ballast::server

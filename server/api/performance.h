#pragma once

#include "ballast/v1/performance.pb.h"
#include "server/api/backend.h"

namespace ballast::server {

/// Throws NotFound for a portfolio that has no decision.
[[nodiscard]] v1::GetPerformanceResponse performance(const Backend& backend, const std::string& portfolio);

}  // namespace ballast::server

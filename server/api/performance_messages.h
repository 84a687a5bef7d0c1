#pragma once

#include "ballast/v1/performance.pb.h"
#include "core/service/performance.h"

namespace ballast::server {

[[nodiscard]] v1::GetPerformanceResponse to_message(const service::Performance& performance);

}  // namespace ballast::server

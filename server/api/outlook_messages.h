#pragma once

#include "ballast/v1/allocation_service.pb.h"
#include "core/service/outlook.h"

namespace ballast::server {

[[nodiscard]] service::RegimeHistoryRequest from_message(const v1::GetRegimeHistoryRequest& message);
[[nodiscard]] service::SimulateScenariosRequest from_message(const v1::SimulateScenariosRequest& message);

[[nodiscard]] v1::GetRegimeHistoryResponse to_message(const service::RegimeHistory& history);
[[nodiscard]] v1::SimulateScenariosResponse to_message(const service::SimulatedScenarios& scenarios);

}  // namespace ballast::server

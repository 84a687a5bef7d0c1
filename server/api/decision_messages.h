#pragma once

#include <string>

#include "ballast/v1/allocation_service.pb.h"
#include "core/service/benchmarks.h"
#include "core/service/decisions.h"
#include "core/service/replay.h"

namespace ballast::server {

[[nodiscard]] service::DecisionRequest from_message(const v1::RebalanceRequest& message);
[[nodiscard]] service::DecisionRequest from_message(const v1::GetBenchmarkAllocationsRequest& message);
[[nodiscard]] service::RecordedDecision from_message(const v1::Decision& message);

/// The call keeps the message, in order to store it with its defaults written in.
[[nodiscard]] service::DecisionCall decision_call(const std::string& caller, v1::RebalanceRequest message);

[[nodiscard]] v1::RebalanceResponse to_message(const service::Decision& decision);
[[nodiscard]] v1::RebalanceResponse to_message(const service::DecisionReply& reply);
[[nodiscard]] v1::Outcome to_message(const service::BenchmarkAllocation& allocation);
[[nodiscard]] v1::Decision to_message(const store::DecisionRecord& record);
[[nodiscard]] v1::ReplayDecisionResponse to_message(const service::Replay& replay);

}  // namespace ballast::server

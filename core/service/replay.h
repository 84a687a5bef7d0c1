#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/service/decision.h"

namespace ballast::service {

/// What a replay needs of a decision's stored request and reply.
struct RecordedDecision {
  DecisionRequest request;
  std::map<std::string, std::int64_t> models;          ///< Their ids, by the name or id that the strategy asked for.
  std::map<std::string, double> weights;               ///< The target, by asset.
  std::vector<std::pair<std::string, double>> orders;  ///< Each order's asset and shares.
};

struct Replay {
  Decision decision;
  bool identical;  ///< Whether every weight and order is exactly as recorded.
  double max_weight_difference;
  std::string original_build;
  std::string build;
};

/// Decides again from the stored request, price revision and models, and compares. Nothing is recorded.
[[nodiscard]] Replay replay_decision(const Context& context, const std::string& id);

}  // namespace ballast::service

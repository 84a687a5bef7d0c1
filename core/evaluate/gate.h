#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "core/learn/periods.h"
#include "core/market/history.h"
#include "core/strategy/strategy.h"

namespace ballast::evaluate {

struct GateCheck {
  std::string name;
  bool passed;
  std::string finding;
};

struct GateVerdict {
  std::vector<GateCheck> checks;

  [[nodiscard]] bool passed() const { return std::ranges::all_of(checks, &GateCheck::passed); }
};

/// Judges a newly trained model on its task's twelve held-out months; docs/learners.md gives the rules.
/// `serving` is the model that it would replace, and `currency` the one that the task's assets are in.
[[nodiscard]] GateVerdict run_gate(const strategy::ModelHandle& candidate,
                                   const std::optional<strategy::ModelHandle>& serving, const learn::TrainingTask& task,
                                   const market::PriceHistory& history, int threads, const std::string& currency = {});

}  // namespace ballast::evaluate

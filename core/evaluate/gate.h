#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/learn/periods.h"
#include "core/learn/training.h"
#include "core/market/history.h"
#include "core/strategy/strategy.h"

// Whether a newly trained model may serve. docs/gate.md gives the rules.
namespace ballast::evaluate {

struct GateCheck {
  std::string name;
  bool passed;
  std::string finding;  ///< What was seen, and for a failure what to do about it.
};

struct GateVerdict {
  std::vector<GateCheck> checks;

  [[nodiscard]] bool passed() const { return !checks.empty() && std::ranges::all_of(checks, &GateCheck::passed); }
};

/// What a model is judged on, and against.
struct GateContext {
  const learn::TrainingTask& task;
  const market::PriceHistory& history;
  /// The model that it would replace. Its `model` is null if it cannot be loaded.
  std::optional<strategy::ModelHandle> serving;
  std::string currency;  ///< That of the task's assets.
  int threads = 1;
};

/// A training run that has ended.
struct TrainingRun {
  learn::Algorithm& algorithm;  ///< The gate loads other weights into it.
  const learn::Checkpoint& untrained;
  const learn::TrainingResult& result;
  std::map<int, double> validation_scores;  ///< By step.
};

/// Judges the run and then its model, as that will be loaded from its stored bytes. A check that cannot be run fails.
[[nodiscard]] GateVerdict run_gate(const TrainingRun& run, const GateContext& context);

/// The part of the gate that looks only at what the model does in the twelve held-out months.
[[nodiscard]] GateVerdict judge_held_out(const strategy::ModelHandle& candidate, const GateContext& context);

}  // namespace ballast::evaluate

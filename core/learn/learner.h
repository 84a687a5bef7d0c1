#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "core/learn/model.h"
#include "core/learn/periods.h"
#include "core/learn/search.h"
#include "core/learn/training.h"
#include "core/settings/parse.h"

namespace ballast::learn {

/// What an algorithm provides to the registry. Its settings are declared in core/settings/learners.h, and reach each
/// function already parsed.
struct Learner {
  /// Throws if settings that are each allowed do not go together. Empty if all combinations do.
  std::function<void(const ParsedSettings&)> check;
  /// About how many bytes a run's replay and batches take.
  std::function<double(const ParsedSettings&)> training_bytes;
  std::function<std::unique_ptr<Algorithm>(const ParsedSettings&, const TrainingTask&)> start;
  std::function<std::shared_ptr<const Model>(const ParsedSettings&, const Checkpoint&)> load;
  std::vector<Range> default_ranges;  ///< What tuning searches unless it is told otherwise.
};

// Each is defined beside its algorithm, and has a row in registry/algorithms.cpp.
[[nodiscard]] Learner nsrdmm_any_size();
[[nodiscard]] Learner nsrdmm_paper();
[[nodiscard]] Learner ddpg();
[[nodiscard]] Learner sac();
[[nodiscard]] Learner reinforce();
[[nodiscard]] Learner actor_critic();
[[nodiscard]] Learner dqn();
[[nodiscard]] Learner tabular_q_learning();
[[nodiscard]] Learner emv();

}  // namespace ballast::learn

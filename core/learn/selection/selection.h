#pragma once

#include <span>

#include "core/learn/learner.h"
#include "core/learn/selection/candidates.h"

namespace ballast::learn::selection {

/// One month from the replay.
struct Transition {
  std::span<const float> state;
  Index action;
  float reward;
  std::span<const float> next_state;
};

/// An estimate of the action-value function Q(state, action), with its update rule.
class ActionValues {
 public:
  virtual ~ActionValues() = default;

  /// The action with the highest value.
  [[nodiscard]] virtual Index best(std::span<const float> state) const = 0;
  /// Moves each Q(s, a) toward reward + discount x max Q(s', .). Returns the mean squared error before the update.
  virtual double update(std::span<const Transition> batch, double discount) = 0;
  virtual void save(Checkpoint& checkpoint, bool resumable) const = 0;
  virtual void load(const Checkpoint& checkpoint) = 0;
};

using MakeActionValues = std::unique_ptr<ActionValues> (*)(const ParsedSettings&, std::uint64_t seed,
                                                           const std::string& device);

/// The learner that selects among the allocators by the action values that `make` gives.
[[nodiscard]] Learner selection_learner(MakeActionValues make);

}  // namespace ballast::learn::selection

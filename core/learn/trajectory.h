#pragma once

#include <vector>

namespace ballast::learn {

/// A year of one portfolio as a learner played it, month by month. Learners replay these and the store keeps them.
struct Trajectory {
  std::vector<float> states;  ///< One more than there are actions.
  std::vector<float> actions;
  std::vector<float> rewards;
  std::vector<float> previous_latent;  ///< The latents are empty for a learner that has none.
  std::vector<float> latent;
  bool follows = false;  ///< Whether it continues the portfolio of the trajectory before it.

  bool operator==(const Trajectory&) const = default;
};

}  // namespace ballast::learn

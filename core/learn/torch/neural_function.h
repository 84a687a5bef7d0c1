#pragma once

#include <memory>

#include "core/learn/continuous_time/function.h"

namespace ballast::learn::continuous {

struct NeuralOptions {
  Index states = 1;
  Index actions = 0;  ///< Zero for a value function.
  Index width = 32;
  double rate_scale = 0.02;  ///< Adam's learning rate at a rate of one.
  std::uint64_t seed = 0;
};

/// A neural network of three hidden layers, whose output starts at zero.
[[nodiscard]] std::unique_ptr<Function> neural_function(const NeuralOptions& options);

}  // namespace ballast::learn::continuous

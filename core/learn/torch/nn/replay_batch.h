#pragma once

#include "core/learn/torch/nn/tensor.h"
#include "core/learn/training.h"

namespace ballast::learn::nn {

using Field = std::vector<float> Trajectory::*;

/// A trajectory's position in the replay, and a month of it.
struct ReplayIndex {
  Index trajectory;
  Index month = 0;
};

/// [pick, width], on the CPU: the values of `field` for the month `ahead` of each pick's, where a month has `width` of
/// them. A batch is small enough to travel to a GPU with its step's random draws, so no replay is kept there.
[[nodiscard]] Tensor gather(const Replay& replay, Field field, std::span<const ReplayIndex> picks, Index width,
                            Index ahead = 0);

}  // namespace ballast::learn::nn

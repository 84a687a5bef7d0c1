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

/// Draws batches from a replay whose trajectories all have the same size. A GPU gets a copy of each trajectory once,
/// and after that only the positions to draw.
class DeviceReplay {
 public:
  explicit DeviceReplay(at::Device device) : DeviceReplay(device, !device.is_cpu()) {}
  DeviceReplay(at::Device device, bool keeps_copy) : device_(device), keeps_copy_(keeps_copy) {}

  /// [pick, width]: the values of `field` for the month `ahead` of each pick's, where a month has `width` of them.
  [[nodiscard]] Tensor gather(const Replay& replay, Field field, std::span<const ReplayIndex> picks, Index width,
                              Index ahead = 0);

 private:
  struct Copy {
    Field field;
    Tensor rows;
    Index filled = 0;
  };

  [[nodiscard]] const Tensor& copy_of(const Replay& replay, Field field);

  at::Device device_;
  bool keeps_copy_;
  std::vector<Copy> copies_;
};

}  // namespace ballast::learn::nn

#pragma once

#include "core/learn/nn/tensor.h"
#include "core/learn/training.h"

namespace ballast::learn::nn {

using Tensors = std::vector<Tensor>;
using NamedTensors = std::map<std::string, Tensor>;
using LossTensors = NamedTensors;

/// The losses as numbers, in one transfer from the device.
[[nodiscard]] Losses to_losses(const LossTensors& tensors);

/// Notes what `work` does to tensors without doing it, and returns a function that does it.
using Capture = std::function<void()> (*)(const std::function<void()>& work);

/// Capture as a CUDA graph. Null in a build without CUDA.
[[nodiscard]] Capture cuda_capture();

/// Work that is repeated at every step. On the CPU it is simply called. On a GPU it is called a few times and then
/// captured, after which a step only refills its inputs and random draws, and launches it whole.
///
/// The work must read no tensor's values, must draw only through `Noise::draw`, and must do the same to the same shapes
/// for as long as `phase` stays the same. The results hold until the next call.
class Graph {
 public:
  using Work = std::function<NamedTensors(const Tensors& inputs)>;

  /// `capture` replaces the device's own way.
  explicit Graph(Capture capture = nullptr) : capture_(capture) {}

  NamedTensors operator()(int phase, const Tensors& inputs, Noise& noise, const Work& work);

 private:
  Capture capture_;
  int phase_ = 0;
  int calls_ = 0;
  Tensors inputs_;
  Noise::Tape tape_;
  NamedTensors results_;
  std::function<void()> launch_;
};

}  // namespace ballast::learn::nn

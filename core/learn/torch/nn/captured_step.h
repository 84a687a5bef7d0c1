#pragma once

#include "core/learn/torch/nn/tensor.h"
#include "core/learn/training.h"

namespace ballast::learn::nn {

using Tensors = std::vector<Tensor>;
using NamedTensors = std::map<std::string, Tensor>;
using LossTensors = NamedTensors;

/// The losses as numbers, in one transfer from the device.
[[nodiscard]] Losses to_losses(const LossTensors& tensors);

/// Records the tensor operations of `work` without running them, and returns a function that runs them.
using Capture = std::function<void()> (*)(const std::function<void()>& work);

/// Capture as a CUDA graph. Null in a build without CUDA.
[[nodiscard]] Capture cuda_capture();

/// Work that is repeated at every step. On the CPU it is simply called. On a GPU it is called a few times and then
/// captured, after which a step only refills its inputs and random draws, and launches it whole.
///
/// An input may be on the CPU or on the device, and the work gets it on the device. The work must read no tensor's
/// values, must draw only through `Noise::draw`, and must do the same to the same shapes for as long as `phase` stays
/// the same. The results are valid until the next call.
class CapturedStep {
 public:
  using Work = std::function<NamedTensors(const Tensors& inputs)>;

  /// A `capture` that is given is used in place of the device's own, which lets tests run without a GPU.
  explicit CapturedStep(Capture capture = nullptr) : capture_(capture) {}

  NamedTensors operator()(int phase, const Tensors& inputs, Noise& noise, const Work& work);

 private:
  /// Makes the draws, and the inputs that come from the CPU, views of `staged_`.
  void stage(const Tensors& inputs, at::Device device);
  /// Gives the inputs and the draws this step's values. All that comes from the CPU takes one transfer.
  void refill(const Tensors& inputs, Noise& noise);

  Capture capture_;
  int phase_ = 0;
  int calls_ = 0;
  Tensors inputs_;
  Noise::Tape tape_;
  Tensor staged_;  // bytes
  NamedTensors results_;
  std::function<void()> launch_;
};

}  // namespace ballast::learn::nn

#include "core/learn/torch/nn/captured_step.h"

namespace ballast::learn::nn {
namespace {

/// Ordinary calls first, in which the optimisers and the libraries make their buffers.
constexpr int kWarmUps = 3;

}  // namespace

Losses to_losses(const LossTensors& tensors) {
  Tensors all;
  for (const auto& [name, tensor] : tensors) all.push_back(tensor.detach().squeeze());
  const std::vector<double> values = to_values<double>(at::stack(all));
  Losses losses;
  for (const auto& [name, tensor] : tensors) losses.emplace(name, values[losses.size()]);
  return losses;
}

NamedTensors CapturedStep::operator()(int phase, const Tensors& inputs, Noise& noise, const Work& work) {
  if (capture_ == nullptr && noise.device().is_cuda()) capture_ = cuda_capture();
  if (capture_ == nullptr) return work(inputs);
  if (phase != phase_) *this = CapturedStep(capture_);
  phase_ = phase;

  if (++calls_ <= kWarmUps) {
    tape_.clear();
    inputs_.clear();
    for (const Tensor& input : inputs) inputs_.push_back(input.clone(at::MemoryFormat::Contiguous));
    noise.record(&tape_);
    NamedTensors results = work(inputs_);
    noise.record(nullptr);
    return results;
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs_[i].copy_(inputs[i]);
  for (const auto& [draw, buffer] : tape_) buffer.copy_(upload(draw(noise), buffer.device()));
  if (!launch_) {
    launch_ = capture_([&] {
      noise.play(tape_);
      results_ = work(inputs_);
      for (auto& [name, result] : results_) result = result.detach();
    });
  }
  launch_();
  return results_;
}

}  // namespace ballast::learn::nn

#include "core/learn/torch/nn/captured_step.h"

#include <cstring>
#include <stdexcept>

namespace ballast::learn::nn {
namespace {

/// Ordinary calls first, in which the optimisers and the libraries make their buffers.
constexpr int kWarmUps = 3;

/// A staged tensor is aligned as LibTorch aligns one of its own on a GPU. Kernels are chosen by alignment, and a
/// captured step must round exactly as an ordinary call does, or a resumed run would differ.
constexpr Index kAlignment = 512;

}  // namespace

Losses to_losses(const LossTensors& tensors) {
  Tensors all;
  for (const auto& [name, tensor] : tensors) all.push_back(tensor.detach().squeeze());
  const std::vector<double> values = to_values<double>(at::stack(all));
  Losses losses;
  for (const auto& [name, tensor] : tensors) losses.emplace(name, values[losses.size()]);
  return losses;
}

void CapturedStep::stage(const Tensors& inputs, at::Device device) {
  std::vector<std::pair<Tensor*, Index>> places;
  Index size = 0;
  const auto place = [&](Tensor& tensor) {
    places.emplace_back(&tensor, size);
    size += (static_cast<Index>(tensor.nbytes()) / kAlignment + 1) * kAlignment;
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i].is_cpu()) place(inputs_[i]);
  }
  for (auto& [draw, buffer] : tape_) place(buffer);
  staged_ = at::empty({size}, at::device(device).dtype(at::kByte));
  for (const auto& [tensor, start] : places) {
    const Tensor bytes = staged_.narrow(0, start, static_cast<Index>(tensor->nbytes()));
    *tensor = bytes.view(tensor->scalar_type()).view(tensor->sizes());
  }
}

void CapturedStep::refill(const Tensors& inputs, Noise& noise) {
  // Pinned memory is not handed out again until its transfer has ended.
  const Tensor bytes = at::empty(staged_.sizes(), at::dtype(at::kByte).pinned_memory(staged_.is_cuda()));
  const auto put = [&](const Tensor& values, const Tensor& view) {
    if (values.sizes() != view.sizes() || values.dtype() != view.dtype())
      throw std::logic_error("a captured step was given another shape within one phase");
    if (!values.is_cpu()) {
      view.copy_(values);
      return;
    }
    std::memcpy(bytes.mutable_data_ptr<std::uint8_t>() + view.storage_offset() * view.element_size(),
                values.contiguous().const_data_ptr(), values.nbytes());
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) put(inputs[i], inputs_[i]);
  for (const auto& [draw, buffer] : tape_) put(draw(noise), buffer);
  staged_.copy_(bytes, true);
}

NamedTensors CapturedStep::operator()(int phase, const Tensors& inputs, Noise& noise, const Work& work) {
  if (capture_ == nullptr && noise.device().is_cuda()) capture_ = cuda_capture();
  if (capture_ == nullptr) return work(inputs);
  if (phase != phase_) *this = CapturedStep(capture_);
  phase_ = phase;

  if (++calls_ <= kWarmUps) {
    tape_.clear();
    inputs_.clear();
    for (const Tensor& input : inputs) {
      const Tensor copy = input.clone(at::MemoryFormat::Contiguous);
      inputs_.push_back(copy.is_cpu() ? upload(copy, noise.device()) : copy);
    }
    noise.record(&tape_);
    NamedTensors results = work(inputs_);
    noise.record(nullptr);
    return results;
  }
  if (!staged_.defined()) stage(inputs, noise.device());
  refill(inputs, noise);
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

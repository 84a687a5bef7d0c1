#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <ATen/ATen.h>
#include <ATen/core/grad_mode.h>

#include "core/base/product.h"
#include "core/base/random.h"

namespace ballast::learn::nn {

using at::Tensor;

/// The tensor on the device, without waiting for the device.
[[nodiscard]] inline Tensor upload(const Tensor& tensor, at::Device device) {
  return device.is_cpu() ? tensor : tensor.pin_memory().to(device, true);
}

/// A copy of `values` on the device. One extent may be -1.
[[nodiscard]] inline Tensor to_tensor(std::span<const float> values, at::IntArrayRef shape,
                                      at::Device device = at::kCPU) {
  const Tensor flat = at::empty({std::ssize(values)}, at::kFloat);
  std::ranges::copy(values, flat.mutable_data_ptr<float>());
  return upload(flat.view(shape), device);
}

template <class T = float>
[[nodiscard]] std::vector<T> to_values(const Tensor& tensor) {
  const Tensor flat = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  return {flat.const_data_ptr<float>(), flat.const_data_ptr<float>() + flat.numel()};
}

/// One field of each record, as the rows of a matrix. The field is equally long in all.
template <class Record>
[[nodiscard]] Tensor stack(const std::vector<const Record*>& records, std::vector<float> Record::* field,
                           at::Device device) {
  const Tensor rows = at::empty({std::ssize(records), std::ssize(records.front()->*field)}, at::kFloat);
  auto* next = rows.mutable_data_ptr<float>();
  for (const Record* record : records) next = std::ranges::copy(record->*field, next).out;
  return upload(rows, device);
}

/// The random draws of one training step. They are made on the CPU, so every device sees the same ones.
class Noise : public Random {
 public:
  /// Makes a tensor on the CPU.
  using Draw = std::function<Tensor(Random&)>;
  /// Some draws in order, each with the tensor on the device that holds it.
  using Tape = std::vector<std::pair<Draw, Tensor>>;

  Noise(std::uint64_t seed, std::uint64_t stream, at::Device device) : Random(seed, stream), device_(device) {}

  [[nodiscard]] Tensor draw(const Draw& make) {
    if (!playing_.empty()) return std::exchange(playing_, playing_.subspan(1)).front().second;
    Tensor drawn = upload(make(*this), device_);
    if (recording_ != nullptr) recording_->emplace_back(make, drawn);
    return drawn;
  }

  /// A tensor of independent values of `element(Random&)`.
  template <class Element>
  [[nodiscard]] Tensor draw(at::IntArrayRef shape, Element element) {
    return draw([sizes = shape.vec(), element](Random& random) {
      Tensor values = at::empty(sizes, at::kFloat);
      std::generate_n(values.mutable_data_ptr<float>(), values.numel(), [&] { return element(random); });
      return values;
    });
  }

  [[nodiscard]] Tensor normals(at::IntArrayRef shape) {
    return draw(shape, [](Random& random) { return static_cast<float>(random.normal()); });
  }

  /// Adds the draws to `tape` from now on; null stops.
  void record(Tape* tape) { recording_ = tape; }
  /// The next draws are the tape's tensors, as they stand.
  void play(const Tape& tape) { playing_ = tape; }

  [[nodiscard]] at::Device device() const { return device_; }

 private:
  at::Device device_;
  Tape* recording_ = nullptr;
  std::span<const Tape::value_type> playing_;
};

}  // namespace ballast::learn::nn

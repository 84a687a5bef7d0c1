#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <ATen/ATen.h>
#include <ATen/core/grad_mode.h>

#include "core/base/random.h"

namespace ballast::learn::nn {

using at::Tensor;

/// A copy of `values` on the device. One extent may be -1.
[[nodiscard]] inline Tensor to_tensor(std::span<const float> values, at::IntArrayRef shape,
                                      at::Device device = at::kCPU) {
  const Tensor flat = at::empty({std::ssize(values)}, at::kFloat);
  std::ranges::copy(values, flat.mutable_data_ptr<float>());
  return flat.view(shape).to(device);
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
  return rows.to(device);
}

/// The random draws of one training step. They are made on the CPU, so every device sees the same ones.
class Noise : public Random {
 public:
  Noise(std::uint64_t seed, std::uint64_t stream, at::Device device) : Random(seed, stream), device_(device) {}

  [[nodiscard]] Tensor normals(at::IntArrayRef shape) {
    std::vector<float> values(c10::multiply_integers(shape));
    for (float& value : values) value = static_cast<float>(normal());
    return to_tensor(values, shape, device_);
  }

  [[nodiscard]] at::Device device() const { return device_; }

 private:
  at::Device device_;
};

}  // namespace ballast::learn::nn

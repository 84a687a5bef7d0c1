#pragma once

#include "core/learn/kernels/kernels.h"
#include "core/learn/torch/nn/tensor.h"

// What the wrappers of the hand-written kernels share. The tensors are contiguous and of float32.
namespace ballast::learn::nn {

[[nodiscard]] inline const float* read(const Tensor& tensor) {
  return tensor.const_data_ptr<float>();
}

/// Null for an undefined tensor.
[[nodiscard]] inline float* write(const Tensor& tensor) {
  return tensor.defined() ? tensor.mutable_data_ptr<float>() : nullptr;
}

[[nodiscard]] inline Tensor with_last_extent(const Tensor& like, Index extent) {
  std::vector<std::int64_t> shape = like.sizes().vec();
  shape.back() = extent;
  return at::empty(shape, like.options().requires_grad(false));
}

[[nodiscard]] inline kernels::Recurrence describe_recurrence(const Tensor& weights, const Tensor& states,
                                                             const Tensor& gates) {
  return {gates.size(0), gates.size(1), weights.size(0), read(weights), write(states), write(gates)};
}

}  // namespace ballast::learn::nn

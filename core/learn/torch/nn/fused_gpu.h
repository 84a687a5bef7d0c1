#pragma once

#include "core/learn/kernels/gpu/kernels.h"
#include "core/learn/torch/nn/operations.h"

// The operations of operations.h on a GPU. Only a CUDA build can link them, so each call stands under
// `if constexpr (gpu::kBuilt)`.
namespace ballast::learn::nn::gpu {

#ifdef BALLAST_CUDA
inline constexpr bool kBuilt = true;
#else
inline constexpr bool kBuilt = false;
#endif

/// The stream of the calling thread.
[[nodiscard]] kernels::gpu::Stream current_stream();

[[nodiscard]] Tensor block(const BlockCall& call, const Tensor& parameters, const Tensor& inputs);
[[nodiscard]] Tensor block_likelihood(const BlockCall& call, const Tensor& parameters, const Tensor& inputs,
                                      const Tensor& offsets, const Tensor& targets, CovarianceForm form);
[[nodiscard]] Tensor recur(const Tensor& inputs, const Tensor& weights);
[[nodiscard]] Tensor drop(const Tensor& values, float share, const Tensor& key);

/// One step of Adam, with the joint gradient clipped to a norm of one. It adds one to `steps`.
void adam(at::TensorList parameters, at::TensorList gradients, at::TensorList first_moments,
          at::TensorList second_moments, const Tensor& steps, const kernels::gpu::AdamOptions& options);

}  // namespace ballast::learn::nn::gpu

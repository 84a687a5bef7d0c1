#pragma once

#include <cstdint>
#include <span>

#include "core/learn/kernels/kernels.h"

struct CUstream_st;

// A GPU's fast paths, which exist only in a CUDA build. The networks are so small that a step's time is that of
// starting its kernels, so each of these does the work of many of LibTorch's; large matrix products are left to cuBLAS.
//
// Arrays are float32 on the device, row by row. Each function queues its work on the stream and returns. Every sum is
// taken in a fixed order, without atomic additions, so a result is repeatable.
namespace ballast::learn::kernels::gpu {

using Stream = CUstream_st*;

/// Which units are dropped. The hash is the CPU's, so both devices drop the same ones.
struct Dropout {
  float share;
  std::uint32_t key;
  const std::int64_t* drawn_key;  ///< If not null, it replaces `key`.
};

/// Writes 0 for each dropped value, and 1 / (1 - share) for the rest.
void dropout_mask(const Dropout& dropout, Index count, float* mask, Stream stream);

/// What follows the matrix product in one of a block's hidden layers: the bias, layer norm, ReLU and dropout.
struct HiddenLayer {
  Layout layout;
  int layer;
  Index rows;
  const float* parameters;
  Dropout dropout;
  // The forward pass writes these, and the backward pass reads them.
  float* normalised;
  float* activations;
  float* inverse_deviations;
};

void activate(const HiddenLayer& hidden, const float* products, Stream stream);

/// Into how many parts `activate_backward` divides that many rows.
[[nodiscard]] Index count_parts(Index rows);

/// Turns the gradient of the activations into that of the products, in place. If `parts` is not null, it has a row for
/// each part, laid out as the block's parameters are before their weights, and gets the layer's share of the gradient.
void activate_backward(const HiddenLayer& hidden, float* gradient, float* parts, Stream stream);

/// Each row's negative log-likelihood under the Gaussian that its `size` outputs describe, and the gradient of that
/// with respect to them. Row r has the target r % target_rows.
void gaussian_loss(const Targets& targets, Index target_rows, Index rows, Index size, const float* outputs,
                   float* losses, float* gradients, Stream stream);

/// Takes every row through all the steps. `recurrence.states` gets the state before each step, and `outputs` the one
/// after it.
void recur(const Recurrence& recurrence, const float* inputs, float* outputs, Stream stream);

/// The gradients of the inputs, and of the products of the states with the weights.
void recur_backward(const Recurrence& recurrence, const float* output_gradients, float* input_gradients,
                    float* product_gradients, Stream stream);

struct AdamTensor {
  Index size;
  float* values;
  const float* gradient;
  float* first_moment;
  float* second_moment;
};

struct AdamOptions {
  double learning_rate;
  double first_decay;
  double second_decay;
  double epsilon;
};

/// The floats of scratch space that `adam` needs for each tensor.
inline constexpr Index kAdamParts = 32;

/// Adds one to `steps`, and takes a step of Adam with the tensors' joint gradient clipped to a norm of one.
void adam(std::span<const AdamTensor> tensors, const AdamOptions& options, float* steps, float* scratch, Stream stream);

}  // namespace ballast::learn::kernels::gpu

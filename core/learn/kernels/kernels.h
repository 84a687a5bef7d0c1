#pragma once

#include <cstdint>

#include "core/base/product.h"

// The CPU's fast paths, with their derivatives written by hand. Each has an equivalent in plain LibTorch, which the
// tests compare it with. All run on the calling thread; arrays are float32, row by row.
namespace ballast::learn::kernels {

/// A block's hidden layers.
inline constexpr int kLayers = 3;
/// Added to the variance in layer norm. It is PyTorch's default.
inline constexpr float kNormEpsilon = 1e-5F;
/// The floor of a Gaussian's deviation, which bounds its likelihood and its gradients.
inline constexpr float kLeastDeviation = 1e-2F;

/// Dropout keeps a unit if a hash of its position and the pass's key is at least dropout x 2^32, so no mask is stored
/// for the backward pass. The hash is two rounds of xor-shift and multiply, with these multipliers.
inline constexpr std::uint32_t kHashFirst = 0x21f0aaad;
inline constexpr std::uint32_t kHashSecond = 0x735a2d97;

/// Where a block's parameters lie in its one flat tensor. The first layer's weights are kept apart.
struct Layout {
  Index width;
  Index outputs;

  [[nodiscard]] Index bias(int layer) const {
    return layer == kLayers ? weights(kLayers) + width * outputs : 3 * width * layer;
  }
  [[nodiscard]] Index gain(int layer) const { return bias(layer) + width; }
  [[nodiscard]] Index shift(int layer) const { return bias(layer) + 2 * width; }
  /// Into hidden layer 1 or 2, or into the output (kLayers); a row for each input.
  [[nodiscard]] Index weights(int layer) const { return 3 * width * kLayers + width * width * (layer - 1); }
  [[nodiscard]] Index fan_out(int layer) const { return layer == kLayers ? outputs : width; }
  [[nodiscard]] Index size() const { return bias(kLayers) + outputs; }
};

/// One pass through a block. Row r enters as inputs[r % input_rows] + offsets[r / rows_per_offset].
struct Pass {
  Layout layout;
  const float* parameters;
  const float* inputs;
  Index input_rows;
  const float* offsets = nullptr;
  Index rows_per_offset = 1;
  float dropout = 0;
  std::uint32_t key = 0;
};

/// Gradients are added to whichever of these is not null. `transposed` is the result of `transpose_weights`.
struct Gradients {
  const float* transposed;
  float* parameters;
  float* inputs;
  float* offsets;
};

/// How a block's outputs describe a Gaussian: means, then raw deviations, then a Cholesky factor's rows below its
/// diagonal, times the dimension.
enum class CovarianceForm : std::uint8_t { unit, diagonal, cholesky };

struct Targets {
  const float* values;  ///< As many rows as the pass has input rows.
  Index dimension;
  CovarianceForm form;
};

void transpose(const float* from, Index rows, Index columns, float* to);
void transpose_weights(const Layout& layout, const float* parameters, float* transposed);

void forward(const Pass& pass, Index first, Index last, float* outputs);

/// Runs the rows forward again, which costs less than keeping their activations would, and then backward.
void backward(const Pass& pass, Index first, Index last, const float* output_gradients, const Gradients& gradients);

/// The rows' negative log-likelihood of their targets, and its gradients if `gradients` is not null, a few rows at a
/// time so that nothing leaves the cache.
double likelihood(const Pass& pass, Index first, Index last, const Targets& targets, const Gradients* gradients);

/// A GRU layer whose inputs are already projected to the reset, update and candidate gates. Time comes first.
struct Recurrence {
  Index steps;
  Index rows;
  Index width;
  const float* weights;  ///< width x 3 width
  float* states;         ///< steps + 1 of them, the first being zero
  float* gates;          ///< 4 width a row, kept for the backward pass
};

/// Each takes the rows from `first` to `last` through all the steps.
void recur(const Recurrence& recurrence, Index first, Index last, const float* inputs);
void recur_backward(const Recurrence& recurrence, Index first, Index last, const float* state_gradients,
                    float* input_gradients, float* weight_gradients);

}  // namespace ballast::learn::kernels

#pragma once

#include <cstdint>

#include "core/learn/kernels/kernels.h"
#include "core/learn/torch/nn/tensor.h"

namespace ballast::learn::nn {

using kernels::CovarianceForm;

/// The arguments of one pass through a block that have no gradient. `key` seeds its dropout.
struct BlockCall {
  kernels::Layout layout;
  float dropout = 0;
  std::uint32_t key = 0;
  Tensor drawn_key;  ///< If defined, it replaces `key`. A captured step can change a tensor, but not a number.
};

/// A key for dropout, as one int64 on the noise's device.
[[nodiscard]] Tensor draw_dropout_key(Noise& noise);

/// Differentiable operations in plain LibTorch. They define what the kernels of both devices must give.
namespace plain {

/// The block from its first layer's bias on. `inputs` is [..., width].
[[nodiscard]] Tensor block(const BlockCall& call, const Tensor& parameters, const Tensor& inputs);

/// The summed negative log-likelihood of `targets` [batch, month, dimension] under the block's Gaussian, for
/// `inputs` [batch, month, width] plus each sample of `offsets` [sample, batch, width].
[[nodiscard]] Tensor block_likelihood(const BlockCall& call, const Tensor& parameters, const Tensor& inputs,
                                      const Tensor& offsets, const Tensor& targets, CovarianceForm form);

/// A GRU layer's states [time, row, width] from its projected inputs [time, row, 3 width].
[[nodiscard]] Tensor recur(const Tensor& inputs, const Tensor& weights);

/// `values` with a share of them zeroed and the rest scaled up. `places` numbers each value, below 2^32.
[[nodiscard]] Tensor drop(const Tensor& values, const Tensor& places, float share, const Tensor& key);

}  // namespace plain

// The same operations: by the hand-written kernels of the tensors' device.

[[nodiscard]] Tensor block(const BlockCall& call, const Tensor& parameters, const Tensor& inputs);
[[nodiscard]] Tensor block_likelihood(const BlockCall& call, const Tensor& parameters, const Tensor& inputs,
                                      const Tensor& offsets, const Tensor& targets, CovarianceForm form);
[[nodiscard]] Tensor recur(const Tensor& inputs, const Tensor& weights);
/// The values are numbered in order. `key` is from `draw_dropout_key`.
[[nodiscard]] Tensor drop(const Tensor& values, float share, const Tensor& key);
/// inputs [..., k] times weights [k, n].
[[nodiscard]] Tensor project(const Tensor& inputs, const Tensor& weights);

/// Independent normal distributions.
struct Gaussian {
  Tensor mean;
  Tensor deviation;

  /// From a block's outputs: means and then raw deviations. A deviation is softplus(raw) + kLeastDeviation, or one if
  /// `unit`.
  [[nodiscard]] static Gaussian from(const Tensor& outputs, bool unit = false);

  /// A differentiable draw.
  [[nodiscard]] Tensor sample(Noise& noise) const { return mean + deviation * noise.normals(mean.sizes()); }
  /// The log-density of each element.
  [[nodiscard]] Tensor log_density(const Tensor& value) const;
};

/// KL(from || to), for each element.
[[nodiscard]] Tensor divergence(const Gaussian& from, const Gaussian& to);

}  // namespace ballast::learn::nn

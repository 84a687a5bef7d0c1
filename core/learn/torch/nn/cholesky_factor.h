#pragma once

#include "core/learn/torch/nn/tensor.h"

namespace ballast::learn::nn {

/// The lower-triangular factor [..., d, d] that a block's outputs describe. `below` packs its rows under `diagonal`,
/// times the dimension d.
[[nodiscard]] inline Tensor cholesky_factor(const Tensor& diagonal, const Tensor& below) {
  const Index d = diagonal.size(-1);
  const Tensor places = at::tril_indices(d, d, -1, below.options().dtype(at::kLong));
  return at::diag_embed(diagonal)
      .flatten(-2)
      .index_copy(-1, places[0] * d + places[1], below / d)
      .unflatten(-1, {d, d});
}

}  // namespace ballast::learn::nn

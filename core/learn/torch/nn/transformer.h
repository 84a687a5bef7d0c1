#pragma once

#include <string>
#include <vector>

#include "core/learn/torch/nn/network.h"

namespace ballast::learn::nn {

struct TransformerShape {
  Index inputs;
  Index steps;  ///< The length of every sequence.
  Index width;
  Index heads;  ///< Must divide `width`.
  float dropout = 0;
};

/// A transformer encoder of two layers, with learned positions and layer norm before each branch:
///
///     x = inputs E + positions
///     x += dropout(attention(norm(x)) O),  then  x += dropout(relu(norm(x) U + b) D),  in each layer
///
/// Each head's attention is softmax(Q K' / sqrt(its width)) V, over all the steps. Dropout is on when a `Noise` is
/// passed.
class Transformer : public Network {
 public:
  Transformer(std::string name, const TransformerShape& shape, Noise& noise);

  /// norm(x) at the last step, [batch, width], of sequences [batch, steps, inputs].
  [[nodiscard]] Tensor operator()(const Tensor& sequences, Noise* noise = nullptr) const;

 private:
  struct LayerNorm {
    Tensor gain;
    Tensor shift;

    [[nodiscard]] Tensor operator()(const Tensor& x) const { return at::layer_norm(x, gain.sizes(), gain, shift); }
  };

  struct Layer {
    LayerNorm attention_norm;
    Tensor query;
    Tensor key;
    Tensor value;
    Tensor output;
    LayerNorm feed_forward_norm;
    Tensor up;
    Tensor up_bias;
    Tensor down;
  };

  /// What the steps from `first` on gather from all the steps of `x`.
  [[nodiscard]] Tensor attend(const Layer& layer, const Tensor& x, Index first) const;
  [[nodiscard]] Tensor drop(const Tensor& x, Noise* noise) const;

  Index heads_;
  float dropout_;
  Tensor embedding_;
  Tensor positions_;
  std::vector<Layer> layers_;
  LayerNorm last_norm_;
};

}  // namespace ballast::learn::nn

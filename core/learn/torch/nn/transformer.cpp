#include "core/learn/torch/nn/transformer.h"

#include <cmath>

namespace ballast::learn::nn {
namespace {

/// The feed-forward branch is this many times the width. The usual four would give it most of the parameters and of the
/// time; with two, the whole is about as large as the GRU that it stands in for.
constexpr Index kExpansion = 2;

/// The initial deviation of the positions. The embedded inputs have a deviation of one, so the steps can be told apart
/// from the start without drowning what they hold.
constexpr double kPositionDeviation = 0.3;

}  // namespace

Transformer::Transformer(std::string name, const TransformerShape& shape, Noise& noise)
    : Network(std::move(name)), heads_(shape.heads), dropout_(shape.dropout) {
  const Index width = shape.width;
  // A variance of 1 / rows keeps the variance of the inputs.
  const auto weights = [&](const std::string& label, Index rows, Index columns) {
    return add(label, noise.normals({rows, columns}) / std::sqrt(static_cast<double>(rows)));
  };
  const auto norm = [&](const std::string& label) {
    return LayerNorm{add(label + "_gain", at::ones({width}, noise.device())),
                     add(label + "_shift", at::zeros({width}, noise.device()))};
  };
  embedding_ = weights("embedding", shape.inputs, width);
  positions_ = add("positions", kPositionDeviation * noise.normals({shape.steps, width}));
  for (const std::string layer : {"first_", "second_"}) {
    layers_.push_back({norm(layer + "attention"), weights(layer + "query", width, width),
                       weights(layer + "key", width, width), weights(layer + "value", width, width),
                       weights(layer + "output", width, width), norm(layer + "feed_forward"),
                       weights(layer + "up", width, kExpansion * width),
                       add(layer + "up_bias", at::zeros({kExpansion * width}, noise.device())),
                       weights(layer + "down", kExpansion * width, width)});
  }
  last_norm_ = norm("last");
}

Tensor Transformer::attend(const Layer& layer, const Tensor& x, Index first) const {
  const auto by_head = [&](const Tensor& steps, const Tensor& weights) {
    return project(steps, weights).unflatten(-1, {heads_, -1}).transpose(1, 2);
  };
  const Tensor queries = by_head(x.slice(1, first), layer.query);
  const Tensor scores = queries.matmul(by_head(x, layer.key).mT()) / std::sqrt(static_cast<double>(queries.size(-1)));
  return project(scores.softmax(-1).matmul(by_head(x, layer.value)).transpose(1, 2).flatten(2), layer.output);
}

Tensor Transformer::drop(const Tensor& x, Noise* noise) const {
  if (noise == nullptr || dropout_ == 0) return x;
  return nn::drop(x, dropout_, draw_dropout_key(*noise));
}

Tensor Transformer::operator()(const Tensor& sequences, Noise* noise) const {
  Tensor x = project(sequences, embedding_) + positions_;
  for (const Layer& layer : layers_) {
    // Only the last step is read, so the last layer works out no other.
    const Index first = &layer == &layers_.back() ? x.size(1) - 1 : 0;
    x = x.slice(1, first) + drop(attend(layer, layer.attention_norm(x), first), noise);
    const Tensor hidden = (project(layer.feed_forward_norm(x), layer.up) + layer.up_bias).relu();
    x = x + drop(project(hidden, layer.down), noise);
  }
  return last_norm_(x.select(1, 0));
}

}  // namespace ballast::learn::nn

#include <numbers>

#include "core/learn/torch/nn/cholesky_factor.h"
#include "core/learn/torch/nn/operations.h"

namespace ballast::learn::nn {
namespace {

using kernels::kLayers;

const double kHalfLogTwoPi = std::log(2 * std::numbers::pi) / 2;

/// -log N(targets; mean, LL'), summed, where `below` packs the rows of L under its diagonal, times the dimension.
Tensor cholesky_loss(const Gaussian& diagonal, const Tensor& below, const Tensor& targets) {
  const Tensor white = at::linalg_solve_triangular(cholesky_factor(diagonal.deviation, below),
                                                   (targets - diagonal.mean).unsqueeze(-1), false);
  return (white.squeeze(-1).square() / 2 + diagonal.deviation.log() + kHalfLogTwoPi).sum();
}

}  // namespace

Tensor plain::drop(const Tensor& values, const Tensor& places, float share, const Tensor& key) {
  constexpr std::int64_t kLow = 0xffffffff;
  Tensor hash = (places + key).bitwise_and(kLow);
  hash = (hash.bitwise_xor(hash.bitwise_right_shift(16)) * std::int64_t{kernels::kHashFirst}).bitwise_and(kLow);
  hash = (hash.bitwise_xor(hash.bitwise_right_shift(15)) * std::int64_t{kernels::kHashSecond}).bitwise_and(kLow);
  return values * hash.ge(static_cast<std::int64_t>(share * 0x1p32)) / (1 - share);
}

Tensor plain::block(const BlockCall& call, const Tensor& parameters, const Tensor& inputs) {
  const kernels::Layout& layout = call.layout;
  const Index width = layout.width;
  const auto part = [&](Index start, Index size) { return parameters.narrow(0, start, size); };
  Tensor x = inputs.reshape({-1, width}) + part(layout.bias(0), width);
  const Tensor places = at::arange(x.numel() * kLayers, x.options().dtype(at::kLong)).view({-1, kLayers, width});
  const Tensor key = call.drawn_key.defined() ? call.drawn_key : at::scalar_tensor(std::int64_t{call.key}, at::kLong);
  for (int layer = 0; layer < kLayers; ++layer) {
    x = at::layer_norm(x, {width}, part(layout.gain(layer), width), part(layout.shift(layer), width),
                       kernels::kNormEpsilon)
            .relu();
    if (call.dropout > 0) x = drop(x, places.select(1, layer), call.dropout, key);
    const Index fan = layout.fan_out(layer + 1);
    x = at::addmm(part(layout.bias(layer + 1), fan), x,
                  part(layout.weights(layer + 1), width * fan).view({width, fan}));
  }
  std::vector<std::int64_t> shape = inputs.sizes().vec();
  shape.back() = layout.outputs;
  return x.view(shape);
}

Tensor plain::block_likelihood(const BlockCall& call, const Tensor& parameters, const Tensor& inputs,
                               const Tensor& offsets, const Tensor& targets, CovarianceForm form) {
  const Index d = targets.size(-1);
  const Tensor outputs = plain::block(call, parameters, inputs + offsets.unsqueeze(2));
  const Gaussian diagonal = Gaussian::from(outputs.narrow(-1, 0, 2 * d), form == CovarianceForm::unit);
  if (form == CovarianceForm::cholesky) return cholesky_loss(diagonal, outputs.slice(-1, 2 * d), targets);
  return -diagonal.log_density(targets).sum();
}

Tensor plain::recur(const Tensor& inputs, const Tensor& weights) {
  Tensor state = at::zeros({inputs.size(1), weights.size(0)}, inputs.options());
  std::vector<Tensor> states;
  for (const Tensor& input : inputs.unbind()) {
    const auto from_input = input.chunk(3, 1);
    const auto from_state = state.mm(weights).chunk(3, 1);
    const Tensor reset = (from_input[0] + from_state[0]).sigmoid();
    const Tensor update = (from_input[1] + from_state[1]).sigmoid();
    state = at::lerp((from_input[2] + reset * from_state[2]).tanh(), state, update);
    states.push_back(state);
  }
  return at::stack(states);
}

Gaussian Gaussian::from(const Tensor& outputs, bool unit) {
  const auto halves = outputs.chunk(2, -1);
  return {halves[0], unit ? at::ones_like(halves[0]) : at::softplus(halves[1]) + kernels::kLeastDeviation};
}

Tensor Gaussian::log_density(const Tensor& value) const {
  return ((value - mean) / deviation).square() / -2 - deviation.log() - kHalfLogTwoPi;
}

Tensor divergence(const Gaussian& from, const Gaussian& to) {
  const Tensor ratio = from.deviation / to.deviation;
  return (ratio.square() + ((from.mean - to.mean) / to.deviation).square() - 1) / 2 - ratio.log();
}

}  // namespace ballast::learn::nn

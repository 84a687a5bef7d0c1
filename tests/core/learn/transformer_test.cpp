#include "core/learn/torch/nn/transformer.h"

#include <gtest/gtest.h>
#include <torch/csrc/autograd/autograd.h>

namespace ballast::learn::nn {
namespace {

constexpr TransformerShape kShape{.inputs = 7, .steps = 12, .width = 20, .heads = 4, .dropout = 0.25F};

using Parameters = std::map<std::string, Tensor>;

/// Gives every parameter of the network named "t" a random value, and returns them in double precision.
Parameters randomise(Transformer& network, Noise& noise) {
  Checkpoint checkpoint;
  network.save(checkpoint, false);
  Parameters parameters;
  for (auto& [name, stored] : checkpoint.tensors) {
    const Tensor values = 0.4 * noise.normals(stored.shape);
    stored.values = to_values(values);
    parameters[name.substr(2)] = values.to(at::kDouble).requires_grad_();
  }
  network.load(checkpoint);
  return parameters;
}

/// The textbook's encoder on one sequence [steps, inputs]: every step, and one head at a time by LibTorch's attention.
Tensor reference(const Parameters& parameters, const Tensor& sequence) {
  const auto norm = [&](const Tensor& x, const std::string& name) {
    const Tensor centred = x - x.mean(-1, true);
    return centred / (centred.square().mean(-1, true) + 1e-5).sqrt() * parameters.at(name + "_gain") +
           parameters.at(name + "_shift");
  };
  Tensor x = sequence.mm(parameters.at("embedding")) + parameters.at("positions");
  for (const std::string layer : {"first_", "second_"}) {
    const auto of = [&](const char* name) { return parameters.at(layer + name); };
    std::vector<Tensor> heads(kShape.heads);
    for (Index head = 0; head < kShape.heads; ++head) {
      const auto part = [&](const char* name) {
        return norm(x, layer + "attention").mm(of(name).chunk(kShape.heads, 1)[head]);
      };
      heads[head] = at::scaled_dot_product_attention(part("query"), part("key"), part("value"));
    }
    x = x + at::cat(heads, 1).mm(of("output"));
    x = x + (norm(x, layer + "feed_forward").mm(of("up")) + of("up_bias")).relu().mm(of("down"));
  }
  return norm(x, "last")[-1];
}

double distance(const Tensor& found, const Tensor& expected) {
  return ((found - expected).norm() / expected.norm()).item<double>();
}

TEST(Transformer, MatchesAPlainReferenceInItsValuesAndEveryGradient) {
  Noise noise(1, 0, at::kCPU);
  Transformer network("t", kShape, noise);
  const Parameters parameters = randomise(network, noise);
  const Tensor sequences = noise.normals({5, kShape.steps, kShape.inputs});
  std::vector<Tensor> rows = sequences.to(at::kDouble).unbind();
  for (Tensor& row : rows) row = reference(parameters, row);
  const Tensor expected = at::stack(rows);
  EXPECT_LT(distance(network(sequences), expected), 1e-5);

  // The loss is too small to be clipped, so Adam's first moment after one step is a tenth of the gradient.
  const Tensor weights = 1e-3 * noise.normals(expected.sizes());
  adam_step((network(sequences) * weights).sum(), {&network}, 0.1);
  Checkpoint after;
  network.save(after, true);
  for (const auto& [name, parameter] : parameters) {
    const StoredTensor& moment = after.tensor("t/" + name + "/adam_first");
    const Tensor gradient = torch::autograd::grad({(expected * weights).sum()}, {parameter}, {}, true)[0];
    EXPECT_LT(distance(10 * to_tensor(moment.values, moment.shape), gradient), 1e-4) << name;
  }
}

TEST(Transformer, ReadsTheOrderOfTheEarlierSteps) {
  Noise noise(1, 0, at::kCPU);
  const Transformer network("t", kShape, noise);
  const Tensor sequences = noise.normals({5, kShape.steps, kShape.inputs});
  const Tensor reordered = at::cat({sequences.slice(1, 0, -1).flip(1), sequences.slice(1, -1)}, 1);
  EXPECT_GT(distance(network(reordered), network(sequences)), 0.01);
}

TEST(Transformer, TakesItsDropoutFromRecordedDrawsAlone) {
  Noise noise(1, 0, at::kCPU);
  const Transformer network("t", kShape, noise);
  const Tensor sequences = noise.normals({5, kShape.steps, kShape.inputs});
  Noise::Tape tape;
  noise.record(&tape);
  const Tensor dropped = network(sequences, &noise);
  Noise other(2, 0, at::kCPU);
  EXPECT_GT(distance(network(sequences, &other), dropped), 0.1);
  other.play(tape);
  EXPECT_TRUE(network(sequences, &other).equal(dropped));
}

}  // namespace
}  // namespace ballast::learn::nn

#include "core/learn/torch/nn/network.h"

#include <torch/csrc/autograd/autograd.h>

#include "core/base/errors.h"
#include "core/learn/torch/nn/fused_gpu.h"

namespace ballast::learn::nn {
namespace {

/// Kaiming initialisation: a variance of 2 / fan_in keeps the activations' variance steady through ReLU layers.
Tensor kaiming_normal(Noise& noise, Index rows, Index columns, Index fan_in) {
  return noise.normals({rows, columns}) * std::sqrt(2.0 / static_cast<double>(fan_in));
}

/// Normal weights with the variance 1 / (3 rows) of PyTorch's uniform default for linear and recurrent layers.
Tensor torch_default_normal(Noise& noise, Index rows, Index columns) {
  return noise.normals({rows, columns}) / std::sqrt(3.0 * static_cast<double>(rows));
}

std::uint32_t dropout_key(Random& random) {
  return static_cast<std::uint32_t>(random.next());
}

void restore(const Checkpoint& checkpoint, const std::string& name, const Tensor& tensor) {
  const StoredTensor& stored = checkpoint.tensor(name);
  if (stored.shape != tensor.sizes().vec() || std::ssize(stored.values) != tensor.numel()) {
    throw Corrupt("CORRUPT_CHECKPOINT", "the checkpoint's tensor {} does not fit its settings", name);
  }
  tensor.detach().copy_(to_tensor(stored.values, stored.shape));
}

}  // namespace

Tensor draw_dropout_key(Noise& noise) {
  return noise.draw([](Random& random) { return at::scalar_tensor(std::int64_t{dropout_key(random)}, at::kLong); });
}

Tensor Network::add(const std::string& name, Tensor initial) {
  names_.push_back(name_ + "/" + name);
  return parameters_.emplace_back(std::move(initial)).requires_grad_();
}

void Network::freeze() {
  for (const Tensor& parameter : parameters_) parameter.requires_grad_(false);
}

void Network::soft_update(const Network& leader, double share) {
  const at::NoGradGuard no_gradients;
  for (std::size_t i = 0; i < parameters_.size(); ++i) parameters_[i].lerp_(leader.parameters_[i], share);
}

void Network::start_optimiser() {
  if (steps_.defined()) return;
  steps_ = at::zeros({}, parameters_.front().options());
  for (const Tensor& parameter : parameters_) {
    first_moments_.push_back(at::zeros_like(parameter));
    second_moments_.push_back(at::zeros_like(parameter));
  }
}

void Network::save(Checkpoint& checkpoint, bool with_optimiser) const {
  const auto put = [&](const std::string& name, const Tensor& tensor) {
    checkpoint.tensors[name] = {tensor.sizes().vec(), to_values(tensor)};
  };
  for (std::size_t i = 0; i < parameters_.size(); ++i) put(names_[i], parameters_[i]);
  if (!with_optimiser || !steps_.defined()) return;
  put(name_ + "/adam_steps", steps_);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    put(names_[i] + "/adam_first", first_moments_[i]);
    put(names_[i] + "/adam_second", second_moments_[i]);
  }
}

void Network::load(const Checkpoint& checkpoint) {
  for (std::size_t i = 0; i < parameters_.size(); ++i) restore(checkpoint, names_[i], parameters_[i]);
  if (!checkpoint.tensors.contains(name_ + "/adam_steps")) return;
  start_optimiser();
  restore(checkpoint, name_ + "/adam_steps", steps_);
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    restore(checkpoint, names_[i] + "/adam_first", first_moments_[i]);
    restore(checkpoint, names_[i] + "/adam_second", second_moments_[i]);
  }
}

void Network::apply(const std::vector<Tensor>& gradients, double learning_rate) {
  // Adam's usual constants.
  constexpr double kFirstDecay = 0.9;
  constexpr double kSecondDecay = 0.999;
  constexpr double kEpsilon = 1e-8;
  start_optimiser();
  if constexpr (gpu::kBuilt) {
    if (steps_.is_cuda()) {
      gpu::adam(parameters_, gradients, first_moments_, second_moments_, steps_,
                {learning_rate, kFirstDecay, kSecondDecay, kEpsilon});
      return;
    }
  }
  Tensor squares;
  for (const Tensor& gradient : gradients) {
    const Tensor flat = gradient.view(-1);
    squares = squares.defined() ? squares.add_(flat.dot(flat)) : flat.dot(flat);
  }
  steps_ += 1;
  // The fused step divides the gradients by its last argument, max(norm, 1), which clips them.
  at::_fused_adam_(parameters_, gradients, first_moments_, second_moments_, {}, std::vector(parameters_.size(), steps_),
                   learning_rate, kFirstDecay, kSecondDecay, 0, kEpsilon, false, false, squares.sqrt_().clamp_min_(1));
}

void adam_step(const Tensor& loss, const std::vector<Network*>& networks, double learning_rate) {
  std::vector<Tensor> parameters;
  for (const Network* network : networks) {
    if (!network->frozen())
      parameters.insert(parameters.end(), network->parameters_.begin(), network->parameters_.end());
  }
  const std::vector<Tensor> all = torch::autograd::grad({loss}, parameters, {}, false, false, true);
  const at::NoGradGuard no_gradients;
  auto next = all.begin();
  for (Network* network : networks) {
    if (network->frozen()) continue;
    std::vector<Tensor> gradients;
    for (const Tensor& parameter : network->parameters_) {
      gradients.push_back(next->defined() ? next->contiguous() : at::zeros_like(parameter));
      ++next;
    }
    network->apply(gradients, learning_rate);
  }
}

Block::Block(std::string name, const BlockShape& shape, Noise& noise)
    : Network(std::move(name)), layout_{shape.width, shape.outputs}, dropout_(shape.dropout) {
  const Index width = shape.width;
  input_weights_ = add("input", kaiming_normal(noise, shape.inputs, width, shape.inputs + shape.latent));
  if (shape.latent > 0)
    latent_weights_ = add("latent", kaiming_normal(noise, shape.latent, width, shape.inputs + shape.latent));
  const Tensor body = at::zeros({layout_.size()}, input_weights_.options());
  for (int layer = 0; layer < kernels::kLayers; ++layer) {
    body.narrow(0, layout_.gain(layer), width).fill_(1);
    const Tensor weights = layer + 1 < kernels::kLayers
                               ? kaiming_normal(noise, width, width, width)
                               : torch_default_normal(noise, width, shape.outputs) * shape.output_scale;
    body.narrow(0, layout_.weights(layer + 1), weights.numel()).copy_(weights.view(-1));
  }
  body_ = add("body", body);
}

BlockCall Block::call(Noise* noise) const {
  if (noise == nullptr) return {layout_};
  if (noise->device().is_cpu()) return {layout_, dropout_, dropout_key(*noise)};
  return {layout_, dropout_, 0, draw_dropout_key(*noise)};
}

Tensor Block::operator()(const Tensor& inputs, Noise* noise) const {
  return block(call(noise), body_, project(inputs, input_weights_));
}

Tensor Block::operator()(const Tensor& inputs, const Tensor& latent, Noise* noise) const {
  return block(call(noise), body_, project(inputs, input_weights_) + project(latent, latent_weights_).unsqueeze(1));
}

Tensor Block::likelihood(const Tensor& inputs, const Tensor& latents, const Tensor& targets, CovarianceForm form,
                         Noise* noise) const {
  const Tensor total = block_likelihood(call(noise), body_, project(inputs, input_weights_),
                                        project(latents, latent_weights_), targets, form);
  return total / (latents.size(0) * latents.size(1));
}

Gru::Gru(std::string name, Index inputs, Index width, float dropout, Noise& noise)
    : Network(std::move(name)), dropout_(dropout) {
  for (const std::string layer : {"first_", "second_"}) {
    layers_.push_back({add(layer + "input", torch_default_normal(noise, layers_.empty() ? inputs : width, 3 * width)),
                       add(layer + "gain", at::ones({3 * width}, noise.device())),
                       add(layer + "shift", at::zeros({3 * width}, noise.device())),
                       add(layer + "state", torch_default_normal(noise, width, 3 * width))});
  }
}

Tensor Gru::operator()(const Tensor& sequences, Noise* noise) const {
  Tensor x = sequences.transpose(0, 1);
  for (const Layer& layer : layers_) {
    if (noise != nullptr && dropout_ > 0 && &layer != &layers_.front()) {
      x = x * noise->draw(x.sizes(), [share = dropout_](Random& random) {
        return random.uniform() < share ? 0 : 1 / (1 - share);
      });
    }
    const Tensor projected =
        at::layer_norm(project(x, layer.input_weights), layer.gain.sizes(), layer.gain, layer.shift);
    x = recur(projected, layer.state_weights);
  }
  return x.select(0, -1);
}

}  // namespace ballast::learn::nn

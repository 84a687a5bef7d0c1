#pragma once

#include <string>
#include <vector>

#include "core/learn/checkpoint.h"
#include "core/learn/torch/nn/operations.h"

namespace ballast::learn::nn {

/// A few named parameter tensors that are clipped together and share an Adam state.
class Network {
 public:
  explicit Network(std::string name) : name_(std::move(name)) {}
  // A copy would share its tensors with the original.
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  ~Network() = default;

  /// Returns a handle to the new parameter.
  Tensor add(const std::string& name, Tensor initial);

  /// A frozen network's parameters get no gradients, and `adam_step` leaves it alone.
  void freeze();
  [[nodiscard]] bool frozen() const { return !parameters_.front().requires_grad(); }

  /// Moves each parameter `share` of the way to the same parameter of `leader`.
  void soft_update(const Network& leader, double share);

  void save(Checkpoint& checkpoint, bool with_optimiser) const;
  /// Also loads the optimiser if the checkpoint has it. Throws Corrupt if a tensor is missing or misshapen.
  void load(const Checkpoint& checkpoint);

  /// One step of Adam that lowers `loss`, for each network, with its gradient clipped to a norm of one.
  friend void adam_step(const Tensor& loss, const std::vector<Network*>& networks, double learning_rate);

 private:
  void start_optimiser();
  void apply(const std::vector<Tensor>& gradients, double learning_rate);

  std::string name_;
  std::vector<std::string> names_;
  std::vector<Tensor> parameters_;
  std::vector<Tensor> first_moments_;
  std::vector<Tensor> second_moments_;
  Tensor steps_;
};

void adam_step(const Tensor& loss, const std::vector<Network*>& networks, double learning_rate);

struct BlockShape {
  Index inputs;
  Index width;
  Index outputs;
  float dropout = 0;
  Index latent = 0;         ///< The size of a second input, which is shared by a sequence's months.
  double output_scale = 1;  ///< Of the last layer's initial weights; 0 starts the block at an output of zero.
};

/// The block that every network is built from: three hidden layers (linear, layer norm, ReLU, dropout) and a linear
/// output. Dropout is on when a `Noise` is passed.
class Block : public Network {
 public:
  Block(std::string name, const BlockShape& shape, Noise& noise);

  [[nodiscard]] Tensor operator()(const Tensor& inputs, Noise* noise = nullptr) const;
  /// `inputs` is [batch, month, inputs] and `latent` is [batch, latent].
  [[nodiscard]] Tensor operator()(const Tensor& inputs, const Tensor& latent, Noise* noise) const;

  /// The negative log-likelihood of `targets` [batch, month, dimension], summed over the months and averaged over
  /// the batch and the samples of `latents` [sample, batch, latent].
  [[nodiscard]] Tensor likelihood(const Tensor& inputs, const Tensor& latents, const Tensor& targets,
                                  CovarianceForm form, Noise* noise) const;

 private:
  [[nodiscard]] BlockCall call(Noise* noise) const;

  kernels::Layout layout_;
  float dropout_;
  Tensor input_weights_;
  Tensor latent_weights_;
  Tensor body_;
};

/// Two GRU layers, each with layer norm on its projected input, and dropout between them.
class Gru : public Network {
 public:
  Gru(std::string name, Index inputs, Index width, float dropout, Noise& noise);

  /// The last state [batch, width] of sequences [batch, time, inputs].
  [[nodiscard]] Tensor operator()(const Tensor& sequences, Noise* noise = nullptr) const;

 private:
  struct Layer {
    Tensor input_weights;
    Tensor gain;
    Tensor shift;
    Tensor state_weights;
  };

  std::vector<Layer> layers_;
  float dropout_;
};

}  // namespace ballast::learn::nn

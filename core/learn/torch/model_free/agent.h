#pragma once

#include <memory>

#include "core/learn/episodes.h"
#include "core/learn/learner.h"
#include "core/learn/torch/nn/captured_step.h"
#include "core/learn/torch/nn/network.h"

namespace ballast::learn::model_free {

using nn::Tensor;

/// Units in each hidden layer.
inline constexpr Index kWidth = 64;

/// The settings that every agent has. core/settings/learners.h describes each.
struct AgentSettings {
  explicit AgentSettings(const ParsedSettings& settings);

  /// The market's state and, where trading costs anything, the drifted holdings.
  [[nodiscard]] Index state_size() const { return features.size() + (cost > 0 ? features.assets() : 0); }

  StateFeatures features;
  double cost;
  double learning_rate;
  double discount;
};

/// Off policy, months drawn from the replay: [batch, ...]. On policy, fresh plays of one year: [batch, month, ...].
struct Transitions {
  Tensor states;
  Tensor actions;
  Tensor rewards;
  Tensor next_states;
};

/// A model-free update rule. An action has a number for each asset, which when served is from -1 to 1.
class Agent {
 public:
  virtual ~Agent() = default;

  /// The action served, or with `noise` one that explores.
  [[nodiscard]] virtual Tensor act(const Tensor& states, nn::Noise* noise) const = 0;
  virtual nn::LossTensors update(const Transitions& batch, nn::Noise& noise) = 0;
  /// The actor comes first; `act` needs no other.
  [[nodiscard]] virtual std::vector<nn::Network*> networks() = 0;
};

using MakeAgent = std::unique_ptr<Agent> (*)(const ParsedSettings&, nn::Noise&);

template <class Kind>
[[nodiscard]] std::unique_ptr<Agent> make_agent(const ParsedSettings& settings, nn::Noise& noise) {
  return std::make_unique<Kind>(settings, noise);
}

/// The learner whose agent is updated on fresh plays of one year at each step.
[[nodiscard]] Learner on_policy_learner(MakeAgent make);
/// The learner whose agent is updated on months drawn from a replay.
[[nodiscard]] Learner off_policy_learner(MakeAgent make);

/// A network and its target network: a slowly following copy, which keeps temporal-difference targets steady.
struct NetworkWithTarget {
  NetworkWithTarget(const std::string& name, const nn::BlockShape& shape, nn::Noise& noise)
      : online(name, shape, noise), target(name + "_target", shape, noise) {
    target.freeze();
    update_target(1);
  }

  void update_target(double rate) { target.soft_update(online, rate); }

  nn::Block online;
  nn::Block target;
};

/// Its last layer starts small, so that the first policy is near equal weights.
[[nodiscard]] inline nn::BlockShape actor_shape(const AgentSettings& settings, Index outputs_per_asset) {
  return {.inputs = settings.state_size(),
          .width = kWidth,
          .outputs = outputs_per_asset * settings.features.assets(),
          .output_scale = 0.1};
}

[[nodiscard]] inline nn::BlockShape critic_shape(const AgentSettings& settings) {
  return {settings.state_size() + settings.features.assets(), kWidth, 1};
}

}  // namespace ballast::learn::model_free

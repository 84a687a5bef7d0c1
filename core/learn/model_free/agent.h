#pragma once

#include <memory>

#include "core/learn/algorithms.h"
#include "core/learn/episodes.h"
#include "core/learn/nn/graph.h"
#include "core/learn/nn/network.h"

namespace ballast::learn::model_free {

using nn::Tensor;

inline constexpr Index kWidth = 64;

/// docs/learners.md describes each setting.
struct AgentSettings {
  AgentSettings(Settings& settings, bool learns_on_policy);

  /// The market's state and, where trading costs anything, the drifted holdings.
  [[nodiscard]] Index state_size() const { return features.size() + (cost > 0 ? features.assets() : 0); }

  /// The replay, and several copies of a batch and of the sample that standardises the states.
  [[nodiscard]] double bytes() const {
    const double kept = on_policy ? 0 : 1.1 * (schedule.steps + prefill);
    return sizeof(float) * static_cast<double>(state_size()) * (kept + 8.0 * batch * (on_policy ? kMonths : 1) + 2e4);
  }

  bool on_policy;
  Schedule schedule;
  StateFeatures features;
  double cost;
  int batch;
  int prefill;
  double learning_rate;
  double discount;
  double target_rate;
};

/// Months drawn from the replay, [batch, ...]; or on policy, fresh plays of one year, [batch, month, ...].
struct Transitions {
  Tensor states;
  Tensor actions;
  Tensor rewards;
  Tensor next_states;
};

/// A model-free update rule. An action has a number for each asset, which when served is from -1 to 1.
class Agent {
 public:
  static constexpr bool kOnPolicy = false;

  virtual ~Agent() = default;

  /// The action served, or with `noise` one that explores.
  [[nodiscard]] virtual Tensor act(const Tensor& states, nn::Noise* noise) const = 0;
  virtual nn::LossTensors update(const Transitions& batch, nn::Noise& noise) = 0;
  /// The first is all that `act` needs.
  [[nodiscard]] virtual std::vector<nn::Network*> networks() = 0;
};

struct AgentKind {
  std::unique_ptr<Agent> (*make)(const AgentSettings&, nn::Noise&);
  bool on_policy;
};

[[nodiscard]] std::unique_ptr<Algorithm> start_agent(AgentKind kind, Settings& settings, const TrainingTask& task);
[[nodiscard]] std::shared_ptr<const Model> load_agent(AgentKind kind, Settings& settings, const Checkpoint& checkpoint);

/// The row of the algorithms' table for one kind of agent.
template <class Kind>
[[nodiscard]] Learner learner_of() {
  static constexpr AgentKind kKind{[](const AgentSettings& settings, nn::Noise& noise) -> std::unique_ptr<Agent> {
                                     return std::make_unique<Kind>(settings, noise);
                                   },
                                   Kind::kOnPolicy};
  return {[](Settings& settings) { return AgentSettings(settings, Kind::kOnPolicy).bytes(); },
          [](Settings& settings, const TrainingTask& task) { return start_agent(kKind, settings, task); },
          [](Settings& settings, const Checkpoint& checkpoint) { return load_agent(kKind, settings, checkpoint); },
          {{"learning_rate", 1e-4, 3e-3}, {"discount", 0, 0.99}}};
}

/// A network and a slowly following copy of it, which gives steady targets.
struct Tracked {
  Tracked(const std::string& name, const nn::BlockShape& shape, nn::Noise& noise)
      : live(name, shape, noise), target(name + "_target", shape, noise) {
    target.freeze();
    track(1);
  }

  void track(double rate) { target.follow(live, rate); }

  nn::Block live;
  nn::Block target;
};

/// It starts near equal weights.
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

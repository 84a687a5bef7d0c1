// What the model-free agents share: the portfolio environment, the replay, validation and serving.

#include "core/learn/torch/model_free/agent.h"

#include "core/learn/torch/nn/inference_scope.h"
#include "core/learn/torch/nn/replay_batch.h"
#include "core/learn/validation_score.h"
#include "core/settings/learners.h"

namespace ballast::learn::model_free {
namespace {

using nn::Noise;

/// Weights are the softmax of this times the actions, which lie from -1 to 1. One asset of ten can then take 98%.
constexpr double kScoreRange = 3;

// Allowances in the estimate of memory: the copies of a batch that a step makes, and the states that standardise the
// features and validate the policy.
constexpr double kBatchCopies = 8;
constexpr double kFixedStates = 2e4;

Tensor to_weights(const Tensor& actions) {
  return (kScoreRange * actions).softmax(-1);
}

/// The agent's state. A holding h of n assets enters as (n h - 1) / 2, which is of order one for any n.
Tensor observe(const AgentSettings& settings, const Tensor& market, const Tensor& held) {
  if (settings.cost == 0) return market;
  return at::cat({market, (held * settings.features.assets() - 1) / 2}, -1);
}

class AgentPolicy final : public Policy {
 public:
  AgentPolicy(MakeAgent make, const ParsedSettings& given, Noise noise) : settings(given), agent(make(given, noise)) {}

  [[nodiscard]] Proposal propose(forecast::ForecastCache& market, const Vector& held) const override {
    const market::MarketView& view = market.view();
    settings.features.require_suitable(view);
    std::vector<float> state;
    settings.features.append(view, state);
    // An account in cash pays the same to buy anything, so the agent is shown equal weights.
    Eigen::VectorXf holdings = held.cwiseMax(0).cast<float>();
    if (holdings.sum() == 0) holdings.setOnes();
    holdings /= holdings.sum();
    const nn::InferenceScope inference;
    const Tensor input = observe(settings, nn::to_tensor(state, {1, -1}),
                                 nn::to_tensor({holdings.data(), static_cast<std::size_t>(holdings.size())}, {1, -1}));
    const Tensor weights = to_weights(agent->act(input, nullptr).to(at::kDouble)).contiguous();
    return {Eigen::Map<const Vector>(weights.const_data_ptr<double>(), view.size()), std::nullopt};
  }

  [[nodiscard]] int assets() const override { return settings.features.assets(); }

  AgentSettings settings;
  std::unique_ptr<Agent> agent;
};

/// The environment, validation and checkpoints. A subclass says where a step's transitions come from.
class AgentTraining : public Algorithm {
 public:
  AgentTraining(MakeAgent make, const ParsedSettings& settings, const TrainingTask& task)
      : seed_(task.seed),
        device_(task.device),
        schedule_(read_schedule(settings)),
        policy_(make, settings, Noise(seed_, 0, device_)),
        settings_(policy_.settings),
        episodes_(task, policy_.settings.features, kMonths),
        validation_(to_tensors(episodes_.validation(0), Episodes::kValidationPortfolios, device_)) {}

  [[nodiscard]] Schedule schedule() const final { return schedule_; }

  Losses step(int step, Replay& replay) final {
    Noise noise(seed_, step + 1, device_);
    const nn::Tensors batch = next_batch(step, replay, noise);
    return nn::to_losses(learning_(0, batch, noise, [&](const nn::Tensors& parts) {
      return policy_.agent->update({parts[0], parts[1], parts[2], parts[3]}, noise);
    }));
  }

  Validation validate(int /*steps_done*/) final {
    const auto act = [&](const Tensor& states) { return policy_.agent->act(states, nullptr); };
    return {{}, mean_sharpe_ratio(nn::to_values(play_year(validation_, act).at("rewards")))};
  }

  [[nodiscard]] Checkpoint save(bool resumable) const final {
    Checkpoint checkpoint;
    settings_.features.save(checkpoint);
    for (const nn::Network* network : policy_.agent->networks()) {
      network->save(checkpoint, resumable);
      if (!resumable) break;
    }
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) final {
    for (nn::Network* network : policy_.agent->networks()) network->load(checkpoint);
  }

 protected:
  /// The fields of Transitions, in order.
  virtual nn::Tensors next_batch(int step, Replay& replay, Noise& noise) = 0;

  [[nodiscard]] const AgentSettings& agent_settings() const { return settings_; }

  /// Plays one random year `plays` times, with the agent's exploring actions or, if `at_random`, with random ones.
  nn::NamedTensors explore(Index plays, bool at_random, Noise& noise) {
    SampledPortfolio portfolio = episodes_.draw(noise);
    const auto act = [&](const Tensor& state) {
      return at_random ? noise.normals({plays, settings_.features.assets()}).tanh() : policy_.agent->act(state, &noise);
    };
    return playing_(at_random ? 1 : 0, to_tensors(episodes_.next_year(portfolio), 1, at::kCPU), noise,
                    [&](const nn::Tensors& year) {
                      return play_year({year[0].expand({plays, -1, -1}), year[1].expand({plays, -1, -1})}, act);
                    });
  }

 private:
  [[nodiscard]] static nn::Tensors to_tensors(const MarketPaths& paths, Index count, at::Device device) {
    return {nn::to_tensor(paths.states, {count, kMonths + 1, -1}, device),
            nn::to_tensor(paths.returns, {count, kMonths, -1}, device)};
  }

  /// Plays a year of some portfolios' states and returns, from equal weights. Rewards are net of the cost of trading
  /// from the drifted holdings.
  template <class Act>
  [[nodiscard]] nn::NamedTensors play_year(const nn::Tensors& years, const Act& act) const {
    const at::NoGradGuard no_gradients;
    const Tensor& markets = years[0];
    const Tensor growth = years[1] + 1;
    Tensor held = at::full_like(growth.select(1, 0), 1.0 / settings_.features.assets());
    std::vector<Tensor> states = {observe(settings_, markets.select(1, 0), held)};
    std::vector<Tensor> actions;
    std::vector<Tensor> rewards;
    for (int month = 0; month < kMonths; ++month) {
      const Tensor weights = to_weights(actions.emplace_back(act(states.back())));
      const Tensor grown = weights * growth.select(1, month);
      const Tensor wealth = grown.sum(-1, true);
      rewards.push_back(settings_.cost == 0 ? wealth : wealth - settings_.cost * (weights - held).abs().sum(-1, true));
      held = grown / wealth;
      states.push_back(observe(settings_, markets.select(1, month + 1), held));
    }
    return {{"states", at::stack(states, 1)},
            {"actions", at::stack(actions, 1)},
            {"rewards", (at::stack(rewards, 1) - 1) / kRewardScale}};
  }

  std::uint64_t seed_;
  at::Device device_;
  Schedule schedule_;
  AgentPolicy policy_;
  const AgentSettings& settings_;
  Episodes episodes_;
  nn::Tensors validation_;
  nn::CapturedStep playing_;
  nn::CapturedStep learning_;
};

class OnPolicyTraining final : public AgentTraining {
 public:
  OnPolicyTraining(MakeAgent make, const ParsedSettings& settings, const TrainingTask& task)
      : AgentTraining(make, settings, task), plays_(settings[option::on_policy::kBatch]) {}

  /// How many states a run keeps in memory.
  static double states_kept(const ParsedSettings& settings) {
    return kBatchCopies * settings[option::on_policy::kBatch] * kMonths;
  }

 private:
  nn::Tensors next_batch(int /*step*/, Replay& /*replay*/, Noise& noise) override {
    nn::NamedTensors played = explore(plays_, false, noise);
    return {played["states"].slice(1, 0, -1), played["actions"], played["rewards"], played["states"].slice(1, 1)};
  }

  int plays_;
};

class OffPolicyTraining final : public AgentTraining {
 public:
  OffPolicyTraining(MakeAgent make, const ParsedSettings& settings, const TrainingTask& task)
      : AgentTraining(make, settings, task),
        batch_(settings[option::off_policy::kBatch]),
        prefill_(settings[option::kPrefillMonths]) {}

  /// How many states a run keeps in memory. The replay has thirteen for every twelve months, or about 1.1 for each.
  static double states_kept(const ParsedSettings& settings) {
    return 1.1 * (settings[option::kSteps] + settings[option::kPrefillMonths]) +
           kBatchCopies * settings[option::off_policy::kBatch];
  }

 private:
  // One month is collected for each gradient step, a year at a time.
  nn::Tensors next_batch(int step, Replay& replay, Noise& noise) override {
    while (std::ssize(replay) * kMonths <= prefill_ + step) {
      nn::NamedTensors played = explore(1, step == 0, noise);
      replay.push_back(
          {nn::to_values(played["states"]), nn::to_values(played["actions"]), nn::to_values(played["rewards"])});
    }
    std::vector<nn::ReplayIndex> picks(batch_);
    for (nn::ReplayIndex& pick : picks) pick = {noise.below(std::ssize(replay)), noise.below(kMonths)};
    const auto gather = [&](nn::Field field, Index width, Index ahead) {
      return nn::gather(replay, field, picks, width, ahead);
    };
    const Index state_size = agent_settings().state_size();
    return {gather(&Trajectory::states, state_size, 0),
            gather(&Trajectory::actions, agent_settings().features.assets(), 0), gather(&Trajectory::rewards, 1, 0),
            gather(&Trajectory::states, state_size, 1)};
  }

  int batch_;
  int prefill_;
};

template <class Training>
Learner agent_learner(MakeAgent make) {
  return {.training_bytes =
              [](const ParsedSettings& settings) {
                return sizeof(float) * static_cast<double>(AgentSettings(settings).state_size()) *
                       (Training::states_kept(settings) + kFixedStates);
              },
          .start = [make](const ParsedSettings& settings,
                          const TrainingTask& task) { return std::make_unique<Training>(make, settings, task); },
          .load =
              [make](const ParsedSettings& settings, const Checkpoint& checkpoint) {
                auto policy = std::make_shared<AgentPolicy>(make, settings, Noise(0, 0, at::kCPU));
                policy->settings.features.load(checkpoint);
                policy->agent->networks().front()->load(checkpoint);
                return policy;
              },
          .default_ranges = {{"learning_rate", 1e-4, 3e-3}, {"discount", 0, 0.99}}};
}

}  // namespace

AgentSettings::AgentSettings(const ParsedSettings& settings)
    : features(settings),
      cost(settings[option::kCostBps] / 1e4),
      learning_rate(settings[option::kLearningRate]),
      discount(settings[option::kDiscount]) {}

Learner on_policy_learner(MakeAgent make) {
  return agent_learner<OnPolicyTraining>(make);
}

Learner off_policy_learner(MakeAgent make) {
  return agent_learner<OffPolicyTraining>(make);
}

}  // namespace ballast::learn::model_free

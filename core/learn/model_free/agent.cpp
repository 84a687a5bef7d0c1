// What the model-free agents share: the portfolio environment, the replay, validation and serving.

#include "core/learn/model_free/agent.h"

namespace ballast::learn::model_free {
namespace {

using nn::Noise;

// Wide enough that one asset of ten can take 98%.
constexpr double kScoreRange = 3;

Tensor to_weights(const Tensor& actions) {
  return (kScoreRange * actions).softmax(-1);
}

/// Holdings enter as their distance from equal weights, which is of order one at any size.
Tensor observe(const AgentSettings& settings, const Tensor& market, const Tensor& held) {
  if (settings.cost == 0) return market;
  return at::cat({market, (held * settings.features.assets() - 1) / 2}, -1);
}

class AgentPolicy final : public Policy {
 public:
  AgentPolicy(MakeAgent make, Settings& given, Noise noise) : settings(given), agent(make(settings, noise)) {}

  [[nodiscard]] Proposal propose(const market::MarketView& view, const Vector& held) const override {
    settings.features.require_suitable(view);
    std::vector<float> state;
    settings.features.append(view, state);
    // An account in cash pays the same to buy anything, and is shown equal weights.
    Eigen::VectorXf holdings = held.cwiseMax(0).cast<float>();
    if (holdings.sum() == 0) holdings.setOnes();
    holdings /= holdings.sum();
    const at::NoGradGuard no_gradients;
    const Tensor seen = observe(settings, nn::to_tensor(state, {1, -1}),
                                nn::to_tensor({holdings.data(), static_cast<std::size_t>(holdings.size())}, {1, -1}));
    const Tensor weights = to_weights(agent->act(seen, nullptr).to(at::kDouble)).contiguous();
    return {Eigen::Map<const Vector>(weights.const_data_ptr<double>(), view.size()), std::nullopt};
  }

  [[nodiscard]] int assets() const override { return settings.features.assets(); }

  AgentSettings settings;
  std::unique_ptr<Agent> agent;
};

class AgentTraining final : public Algorithm {
 public:
  AgentTraining(MakeAgent make, Settings& settings, const TrainingTask& task)
      : seed_(task.seed),
        device_(task.device),
        policy_(make, settings, Noise(seed_, 0, device_)),
        settings_(policy_.settings),
        episodes_(task, policy_.settings.features, kMonths),
        validation_(episodes_.validation(0)) {}

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  // One month is collected for each gradient step, a year at a time.
  Losses step(int step, Replay& replay) override {
    Noise noise(seed_, step + 1, device_);
    while (std::ssize(replay) * kMonths <= settings_.prefill + step) {
      Episodes::Cursor cursor = episodes_.draw(noise);
      replay.push_back(roll(episodes_.next_year(cursor), 1, [&](const Tensor& state) {
        return step == 0 ? noise.normals({1, settings_.features.assets()}).tanh() : policy_.agent->act(state, &noise);
      }));
    }
    return policy_.agent->update(sample(replay, noise), noise);
  }

  Validation validate(int /*steps_done*/) override {
    const auto act = [&](const Tensor& states) { return policy_.agent->act(states, nullptr); };
    return {{}, mean_sharpe(roll(validation_, Episodes::kValidationPortfolios, act).rewards)};
  }

  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint;
    settings_.features.save(checkpoint);
    for (const nn::Network* network : policy_.agent->networks()) {
      network->save(checkpoint, resumable);
      if (!resumable) break;
    }
    return checkpoint;
  }

  void load(const Checkpoint& checkpoint) override {
    for (nn::Network* network : policy_.agent->networks()) network->load(checkpoint);
  }

 private:
  /// Plays a year of `count` portfolios from equal weights. Rewards are net of the cost of trading from the drifted
  /// holdings.
  template <class Act>
  [[nodiscard]] Trajectory roll(const Paths& paths, Index count, const Act& act) const {
    const at::NoGradGuard no_gradients;
    const Tensor markets = nn::to_tensor(paths.states, {count, kMonths + 1, -1}, device_);
    const Tensor growth = nn::to_tensor(paths.returns, {count, kMonths, -1}, device_) + 1;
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
    return {.states = nn::to_values(at::stack(states, 1)),
            .actions = nn::to_values(at::stack(actions, 1)),
            .rewards = nn::to_values((at::stack(rewards, 1) - 1) / kRewardScale)};
  }

  [[nodiscard]] Transitions sample(const Replay& replay, Noise& noise) const {
    std::vector<std::pair<const Trajectory*, Index>> picks(settings_.batch);
    for (auto& pick : picks) pick = {&replay[noise.below(replay.size())], noise.below(kMonths)};
    const auto gather = [&](std::vector<float> Trajectory::* field, Index width, Index ahead) {
      std::vector<float> values;
      values.reserve(picks.size() * width);
      for (const auto& [trajectory, month] : picks) {
        const auto row = (trajectory->*field).begin() + (month + ahead) * width;
        values.insert(values.end(), row, row + width);
      }
      return nn::to_tensor(values, {settings_.batch, width}, device_);
    };
    return {gather(&Trajectory::states, settings_.state_size(), 0),
            gather(&Trajectory::actions, settings_.features.assets(), 0), gather(&Trajectory::rewards, 1, 0),
            gather(&Trajectory::states, settings_.state_size(), 1)};
  }

  std::uint64_t seed_;
  at::Device device_;
  AgentPolicy policy_;
  const AgentSettings& settings_;
  Episodes episodes_;
  Paths validation_;
};

}  // namespace

AgentSettings::AgentSettings(Settings& settings)
    : schedule(read_schedule(settings, 10'000)),
      features(settings),
      cost(settings.number("cost_bps", 10, 0, 1000) / 1e4),
      batch(settings.integer("batch", 20, 1, 4096)),
      prefill(settings.integer("prefill", 200, 1, 100'000)),
      learning_rate(settings.number("learning_rate", 1e-3, 1e-8, 1)),
      discount(settings.number("discount", 0.99, 0, 0.999)),
      target_rate(settings.number("target_rate", 0.005, 1e-6, 1)) {}

std::unique_ptr<Algorithm> start_agent(MakeAgent make, Settings& settings, const TrainingTask& task) {
  return std::make_unique<AgentTraining>(make, settings, task);
}

std::shared_ptr<const Model> load_agent(MakeAgent make, Settings& settings, const Checkpoint& checkpoint) {
  auto policy = std::make_shared<AgentPolicy>(make, settings, Noise(0, 0, at::kCPU));
  policy->settings.features.load(checkpoint);
  policy->agent->networks().front()->load(checkpoint);
  return policy;
}

}  // namespace ballast::learn::model_free

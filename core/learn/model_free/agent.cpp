// What the model-free agents share: the portfolio environment, the replay, validation and serving.

#include "core/learn/model_free/agent.h"

#include "core/learn/nn/device_replay.h"
#include "core/learn/nn/serving.h"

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
  AgentPolicy(AgentKind kind, Settings& given, Noise noise)
      : settings(given, kind.on_policy), agent(kind.make(settings, noise)) {}

  [[nodiscard]] Proposal propose(const market::MarketView& view, const Vector& held) const override {
    settings.features.require_suitable(view);
    std::vector<float> state;
    settings.features.append(view, state);
    // An account in cash pays the same to buy anything, and is shown equal weights.
    Eigen::VectorXf holdings = held.cwiseMax(0).cast<float>();
    if (holdings.sum() == 0) holdings.setOnes();
    holdings /= holdings.sum();
    const nn::Serving serving;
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
  AgentTraining(AgentKind kind, Settings& settings, const TrainingTask& task)
      : seed_(task.seed),
        device_(task.device),
        policy_(kind, settings, Noise(seed_, 0, device_)),
        settings_(policy_.settings),
        episodes_(task, policy_.settings.features, kMonths),
        validation_(to_device(episodes_.validation(0), Episodes::kValidationPortfolios)),
        replay_(device_) {}

  [[nodiscard]] Schedule schedule() const override { return settings_.schedule; }

  Losses step(int step, Replay& replay) override {
    Noise noise(seed_, step + 1, device_);
    const nn::Tensors batch = settings_.on_policy ? play_afresh(noise) : collect_and_sample(step, replay, noise);
    return nn::to_losses(learning_(0, batch, noise, [&](const nn::Tensors& parts) {
      return policy_.agent->update({parts[0], parts[1], parts[2], parts[3]}, noise);
    }));
  }

  Validation validate(int /*steps_done*/) override {
    const auto act = [&](const Tensor& states) { return policy_.agent->act(states, nullptr); };
    return {{}, mean_sharpe(nn::to_values(roll(validation_, act).at("rewards")))};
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
  [[nodiscard]] nn::Tensors to_device(const Paths& paths, Index count) const {
    return {nn::to_tensor(paths.states, {count, kMonths + 1, -1}, device_),
            nn::to_tensor(paths.returns, {count, kMonths, -1}, device_)};
  }

  /// Plays a year of some portfolios' states and returns, from equal weights. Rewards are net of the cost of trading
  /// from the drifted holdings.
  template <class Act>
  [[nodiscard]] nn::NamedTensors roll(const nn::Tensors& years, const Act& act) const {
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

  /// Plays one random year `plays` times, exploring; or `at_random`.
  nn::NamedTensors explore(Index plays, bool at_random, Noise& noise) {
    Episodes::Cursor cursor = episodes_.draw(noise);
    return playing_(at_random ? 1 : 0, to_device(episodes_.next_year(cursor), 1), noise, [&](const nn::Tensors& year) {
      return roll({year[0].expand({plays, -1, -1}), year[1].expand({plays, -1, -1})}, [&](const Tensor& state) {
        return at_random ? noise.normals({plays, settings_.features.assets()}).tanh()
                         : policy_.agent->act(state, &noise);
      });
    });
  }

  nn::Tensors play_afresh(Noise& noise) {
    nn::NamedTensors played = explore(settings_.batch, false, noise);
    return {played["states"].slice(1, 0, -1), played["actions"], played["rewards"], played["states"].slice(1, 1)};
  }

  /// One month is collected for each gradient step, a year at a time.
  nn::Tensors collect_and_sample(int step, Replay& replay, Noise& noise) {
    while (std::ssize(replay) * kMonths <= settings_.prefill + step) {
      nn::NamedTensors played = explore(1, step == 0, noise);
      replay.push_back(
          {nn::to_values(played["states"]), nn::to_values(played["actions"]), nn::to_values(played["rewards"])});
    }
    std::vector<nn::Pick> picks(settings_.batch);
    for (nn::Pick& pick : picks) pick = {noise.below(std::ssize(replay)), noise.below(kMonths)};
    const auto gather = [&](nn::Field field, Index width, Index ahead) {
      return replay_.gather(replay, field, picks, width, ahead);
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
  nn::Tensors validation_;
  nn::DeviceReplay replay_;
  nn::Graph playing_;
  nn::Graph learning_;
};

}  // namespace

AgentSettings::AgentSettings(Settings& settings, bool learns_on_policy)
    : on_policy(learns_on_policy),
      schedule(read_schedule(settings, on_policy ? 3000 : 10'000)),
      features(settings),
      cost(settings.number("cost_bps", 10, 0, 1000) / 1e4),
      batch(settings.integer("batch", 20, on_policy ? 2 : 1, 4096)),
      prefill(on_policy ? 0 : settings.integer("prefill", 200, 1, 100'000)),
      learning_rate(settings.number("learning_rate", 1e-3, 1e-8, 1)),
      discount(settings.number("discount", on_policy ? 0.5 : 0.99, 0, 0.999)),
      target_rate(on_policy ? 0 : settings.number("target_rate", 0.005, 1e-6, 1)) {}

std::unique_ptr<Algorithm> start_agent(AgentKind kind, Settings& settings, const TrainingTask& task) {
  return std::make_unique<AgentTraining>(kind, settings, task);
}

std::shared_ptr<const Model> load_agent(AgentKind kind, Settings& settings, const Checkpoint& checkpoint) {
  auto policy = std::make_shared<AgentPolicy>(kind, settings, Noise(0, 0, at::kCPU));
  policy->settings.features.load(checkpoint);
  policy->agent->networks().front()->load(checkpoint);
  return policy;
}

}  // namespace ballast::learn::model_free

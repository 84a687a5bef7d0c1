// The two on-policy agents. Each step plays one year of the market several times, so a month's other plays are a
// baseline that takes the market's own noise out of its reward.

#include "core/learn/learners.h"
#include "core/learn/model_free/agent.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// A Gaussian policy over the scores whose softmax is the weights.
class GaussianAgent : public Agent {
 public:
  static constexpr bool kOnPolicy = true;

  GaussianAgent(const AgentSettings& given, nn::Noise& noise)
      : settings(given), actor("actor", actor_shape(settings, 2), noise) {}

  [[nodiscard]] Tensor act(const Tensor& states, nn::Noise* noise) const final {
    const nn::Gaussian scores = policy(states);
    return noise == nullptr ? scores.mean : scores.sample(*noise);
  }

 protected:
  /// One step up the mean of the actions' log-densities times their worth [play, month, 1] against the other plays'.
  Tensor climb(const Transitions& batch, const Tensor& worth) {
    const Tensor loss = -(policy(batch.states).log_density(batch.actions) * (worth - worth.mean(0, true))).mean();
    nn::descend(loss, {&actor}, settings.learning_rate);
    return loss;
  }

  const AgentSettings& settings;
  nn::Block actor;

 private:
  /// The floor keeps it exploring, and its gradients finite.
  [[nodiscard]] nn::Gaussian policy(const Tensor& states) const {
    const nn::Gaussian raw = nn::Gaussian::from(actor(states));
    return {raw.mean.tanh(), 0.05 + 0.3 * raw.deviation.tanh()};
  }
};

/// An action is worth the discounted rewards that followed it.
class Reinforce final : public GaussianAgent {
 public:
  using GaussianAgent::GaussianAgent;

  nn::LossTensors update(const Transitions& batch, nn::Noise& /*noise*/) override {
    const Tensor months = at::arange(kMonths, batch.rewards.options());
    const Tensor discounts = at::pow(settings.discount, (months - months.unsqueeze(1)).clamp_min(0)).triu();
    return {{"policy", climb(batch, discounts.matmul(batch.rewards))}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override { return {&actor}; }
};

/// An action is worth its temporal-difference error under a learned value of the state.
class ActorCritic final : public GaussianAgent {
 public:
  ActorCritic(const AgentSettings& given, nn::Noise& noise)
      : GaussianAgent(given, noise),
        critic_("critic", {.inputs = settings.state_size(), .width = kWidth, .outputs = 1, .output_scale = 0}, noise) {}

  nn::LossTensors update(const Transitions& batch, nn::Noise& /*noise*/) override {
    const Tensor rewards = batch.rewards - batch.rewards.mean(0, true);
    const Tensor errors = rewards.add(critic_(batch.next_states).detach(), settings.discount) - critic_(batch.states);
    const Tensor critic_loss = errors.square().mean();
    nn::descend(critic_loss, {&critic_}, settings.learning_rate);
    return {{"critic", critic_loss}, {"policy", climb(batch, errors.detach())}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override { return {&actor, &critic_}; }

 private:
  nn::Block critic_;
};

}  // namespace
}  // namespace model_free

Learner reinforce() {
  return model_free::learner_of<model_free::Reinforce>();
}

Learner actor_critic() {
  return model_free::learner_of<model_free::ActorCritic>();
}

}  // namespace ballast::learn

// The two on-policy agents. Each step plays one year of the market several times, so a month's other plays are a
// baseline that takes the market's own noise out of its reward.

#include "core/learn/torch/model_free/agent.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// A Gaussian policy over the scores whose softmax is the weights.
class GaussianAgent : public Agent {
 public:
  GaussianAgent(const ParsedSettings& given, nn::Noise& noise)
      : settings(given), actor("actor", actor_shape(settings, 2), noise) {}

  [[nodiscard]] Tensor act(const Tensor& states, nn::Noise* noise) const final {
    const nn::Gaussian scores = policy(states);
    return noise == nullptr ? scores.mean : scores.sample(*noise);
  }

 protected:
  /// One step that raises the mean of ln p(action) x (advantage - baseline). `advantages` is [play, month, 1], and a
  /// month's baseline is its mean over the plays.
  Tensor policy_gradient_step(const Transitions& batch, const Tensor& advantages) {
    const Tensor loss =
        -(policy(batch.states).log_density(batch.actions) * (advantages - advantages.mean(0, true))).mean();
    nn::adam_step(loss, {&actor}, settings.learning_rate);
    return loss;
  }

  AgentSettings settings;
  nn::Block actor;

 private:
  /// The deviation lies from 0.05 to 0.35, in actions that range from -1 to 1. The floor keeps the policy exploring and
  /// its gradients finite.
  [[nodiscard]] nn::Gaussian policy(const Tensor& states) const {
    const nn::Gaussian raw = nn::Gaussian::from(actor(states));
    return {raw.mean.tanh(), 0.05 + 0.3 * raw.deviation.tanh()};
  }
};

/// REINFORCE: an action's advantage is the discounted sum of the rewards from its month on.
class Reinforce final : public GaussianAgent {
 public:
  using GaussianAgent::GaussianAgent;

  nn::LossTensors update(const Transitions& batch, nn::Noise& /*noise*/) override {
    const Tensor months = at::arange(kMonths, batch.rewards.options());
    const Tensor discounts = at::pow(settings.discount, (months - months.unsqueeze(1)).clamp_min(0)).triu();
    return {{"policy", policy_gradient_step(batch, discounts.matmul(batch.rewards))}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override { return {&actor}; }
};

/// An action's advantage is its temporal-difference error r + discount x V(s') - V(s), under a learned value V.
class ActorCritic final : public GaussianAgent {
 public:
  ActorCritic(const ParsedSettings& given, nn::Noise& noise)
      : GaussianAgent(given, noise),
        critic_("critic", {.inputs = settings.state_size(), .width = kWidth, .outputs = 1, .output_scale = 0}, noise) {}

  nn::LossTensors update(const Transitions& batch, nn::Noise& /*noise*/) override {
    const Tensor rewards = batch.rewards - batch.rewards.mean(0, true);
    const Tensor errors = rewards.add(critic_(batch.next_states).detach(), settings.discount) - critic_(batch.states);
    const Tensor critic_loss = errors.square().mean();
    nn::adam_step(critic_loss, {&critic_}, settings.learning_rate);
    return {{"critic", critic_loss}, {"policy", policy_gradient_step(batch, errors.detach())}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override { return {&actor, &critic_}; }

 private:
  nn::Block critic_;
};

}  // namespace
}  // namespace model_free

Learner reinforce() {
  return model_free::on_policy_learner(model_free::make_agent<model_free::Reinforce>);
}

Learner actor_critic() {
  return model_free::on_policy_learner(model_free::make_agent<model_free::ActorCritic>);
}

}  // namespace ballast::learn

#include <numbers>

#include "core/learn/torch/model_free/agent.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// Soft actor-critic. Twin critics are fitted to r + discount x (min Q'(s', a') - T ln p(a' | s')), where Q' are their
/// target networks, and the actor minimises T ln p(a | s) - min Q(s, a). The temperature T is learned so that the
/// policy's entropy approaches minus one for each asset.
class Sac final : public Agent {
 public:
  Sac(const ParsedSettings& settings, nn::Noise& noise)
      : settings_(settings),
        target_rate_(settings[option::kTargetRate]),
        actor_("actor", actor_shape(settings_, 2), noise),
        first_("first_critic", critic_shape(settings_), noise),
        second_("second_critic", critic_shape(settings_), noise),
        log_temperature_(temperature_.add("log", at::zeros({1}, noise.device()))) {}

  [[nodiscard]] Tensor act(const Tensor& states, nn::Noise* noise) const override {
    const nn::Gaussian policy = nn::Gaussian::from(actor_(states));
    return (noise == nullptr ? policy.mean : policy.sample(*noise)).tanh();
  }

  nn::LossTensors update(const Transitions& batch, nn::Noise& noise) override {
    const Tensor temperature = log_temperature_.detach().exp();
    const Tensor targets = target(batch, temperature, noise);
    const Tensor taken = at::cat({batch.states, batch.actions}, -1);
    const Tensor critic_loss =
        at::mse_loss(at::cat({first_.online(taken), second_.online(taken)}, -1), targets.expand({-1, 2}));
    nn::adam_step(critic_loss, {&first_.online, &second_.online}, settings_.learning_rate);

    const auto [chosen, log_density] = draw(batch.states, noise);
    const Tensor actor_loss =
        (temperature * log_density - at::minimum(first_.online(chosen), second_.online(chosen))).mean();
    const Tensor excess_entropy = settings_.features.assets() - log_density.detach().mean();
    nn::adam_step(actor_loss + log_temperature_ * excess_entropy, {&actor_, &temperature_}, settings_.learning_rate);
    first_.update_target(target_rate_);
    second_.update_target(target_rate_);
    return {{"critic", critic_loss}, {"policy", actor_loss}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override {
    return {&actor_, &first_.online, &first_.target, &second_.online, &second_.target, &temperature_};
  }

 private:
  /// The states joined to actions drawn for them, and those actions' log-densities. For a = tanh(mean + deviation e)
  /// with e standard normal, ln p(a) = ln phi(e) - ln(deviation (1 - a^2)); the 1e-6 keeps that finite at |a| = 1.
  [[nodiscard]] std::pair<Tensor, Tensor> draw(const Tensor& states, nn::Noise& noise) const {
    const nn::Gaussian policy = nn::Gaussian::from(actor_(states));
    const Tensor standard = noise.normals(policy.mean.sizes());
    const Tensor actions = at::addcmul(policy.mean, policy.deviation, standard).tanh();
    const Tensor jacobian = policy.deviation * at::rsub(actions.square(), 1 + 1e-6);
    const Tensor log_density = standard.square().mul_(-0.5).sub_(std::log(2 * std::numbers::pi) / 2) - jacobian.log();
    return {at::cat({states, actions}, -1), log_density.sum(-1, true)};
  }

  [[nodiscard]] Tensor target(const Transitions& batch, const Tensor& temperature, nn::Noise& noise) const {
    const at::NoGradGuard no_gradients;
    const auto [next, log_density] = draw(batch.next_states, noise);
    return batch.rewards.add(at::minimum(first_.target(next), second_.target(next)) - temperature * log_density,
                             settings_.discount);
  }

  AgentSettings settings_;
  double target_rate_;
  nn::Block actor_;
  NetworkWithTarget first_;
  NetworkWithTarget second_;
  nn::Network temperature_{"temperature"};
  Tensor log_temperature_;
};

}  // namespace
}  // namespace model_free

Learner sac() {
  return model_free::off_policy_learner(model_free::make_agent<model_free::Sac>);
}

}  // namespace ballast::learn

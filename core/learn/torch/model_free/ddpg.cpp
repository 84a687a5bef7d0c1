#include "core/learn/torch/model_free/agent.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// Deep deterministic policy gradient. The critic Q is fitted to r + discount x Q'(s', actor'(s')), where primes mark
/// the target networks, and the actor maximises Q(s, actor(s)).
class Ddpg final : public Agent {
 public:
  Ddpg(const ParsedSettings& settings, nn::Noise& noise)
      : settings_(settings),
        target_rate_(settings[option::kTargetRate]),
        actor_("actor", actor_shape(settings_, 1), noise),
        critic_("critic", critic_shape(settings_), noise) {}

  [[nodiscard]] Tensor act(const Tensor& states, nn::Noise* noise) const override {
    constexpr double kExploration = 0.1;  // The deviation of the noise that is added to an action.
    const Tensor actions = actor_.online(states).tanh();
    return noise == nullptr ? actions : (actions + kExploration * noise->normals(actions.sizes())).clamp(-1, 1);
  }

  nn::LossTensors update(const Transitions& batch, nn::Noise& /*noise*/) override {
    const Tensor critic_loss = at::mse_loss(critic_.online(at::cat({batch.states, batch.actions}, -1)), target(batch));
    nn::adam_step(critic_loss, {&critic_.online}, settings_.learning_rate);
    const Tensor actor_loss = -critic_.online(at::cat({batch.states, act(batch.states, nullptr)}, -1)).mean();
    nn::adam_step(actor_loss, {&actor_.online}, settings_.learning_rate);
    actor_.update_target(target_rate_);
    critic_.update_target(target_rate_);
    return {{"critic", critic_loss}, {"policy", actor_loss}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override {
    return {&actor_.online, &actor_.target, &critic_.online, &critic_.target};
  }

 private:
  [[nodiscard]] Tensor target(const Transitions& batch) const {
    const at::NoGradGuard no_gradients;
    const Tensor next = at::cat({batch.next_states, actor_.target(batch.next_states).tanh()}, -1);
    return batch.rewards.add(critic_.target(next), settings_.discount);
  }

  AgentSettings settings_;
  double target_rate_;
  NetworkWithTarget actor_;
  NetworkWithTarget critic_;
};

}  // namespace
}  // namespace model_free

Learner ddpg() {
  return model_free::off_policy_learner(model_free::make_agent<model_free::Ddpg>);
}

}  // namespace ballast::learn

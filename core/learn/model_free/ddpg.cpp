#include "core/learn/learners.h"
#include "core/learn/model_free/agent.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// Deep deterministic policy gradient: the actor climbs the critic's gradient with respect to the action.
class Ddpg final : public Agent {
 public:
  Ddpg(const AgentSettings& settings, nn::Noise& noise)
      : settings_(settings),
        actor_("actor", actor_shape(settings, 1), noise),
        critic_("critic", critic_shape(settings), noise) {}

  [[nodiscard]] Tensor act(const Tensor& states, nn::Noise* noise) const override {
    constexpr double kExploration = 0.1;
    const Tensor actions = actor_.live(states).tanh();
    return noise == nullptr ? actions : (actions + kExploration * noise->normals(actions.sizes())).clamp(-1, 1);
  }

  nn::LossTensors update(const Transitions& batch, nn::Noise& /*noise*/) override {
    const Tensor critic_loss = at::mse_loss(critic_.live(at::cat({batch.states, batch.actions}, -1)), target(batch));
    nn::descend(critic_loss, {&critic_.live}, settings_.learning_rate);
    const Tensor actor_loss = -critic_.live(at::cat({batch.states, act(batch.states, nullptr)}, -1)).mean();
    nn::descend(actor_loss, {&actor_.live}, settings_.learning_rate);
    actor_.track(settings_.target_rate);
    critic_.track(settings_.target_rate);
    return {{"critic", critic_loss}, {"policy", actor_loss}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override {
    return {&actor_.live, &actor_.target, &critic_.live, &critic_.target};
  }

 private:
  [[nodiscard]] Tensor target(const Transitions& batch) const {
    const at::NoGradGuard no_gradients;
    const Tensor next = at::cat({batch.next_states, actor_.target(batch.next_states).tanh()}, -1);
    return batch.rewards.add(critic_.target(next), settings_.discount);
  }

  const AgentSettings& settings_;
  Tracked actor_;
  Tracked critic_;
};

}  // namespace
}  // namespace model_free

Learner ddpg() {
  return model_free::learner_of<model_free::Ddpg>();
}

}  // namespace ballast::learn

#include <numbers>

#include "core/learn/learners.h"
#include "core/learn/model_free/agent.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// Soft actor-critic with twin critics, and a temperature that is learned so that the policy's entropy nears minus
/// one for each asset.
class Sac final : public Agent {
 public:
  Sac(const AgentSettings& settings, nn::Noise& noise)
      : settings_(settings),
        actor_("actor", actor_shape(settings, 2), noise),
        first_("first_critic", critic_shape(settings), noise),
        second_("second_critic", critic_shape(settings), noise),
        log_temperature_(temperature_.add("log", at::zeros({1}, noise.device()))) {}

  [[nodiscard]] Tensor act(const Tensor& states, nn::Noise* noise) const override {
    const nn::Gaussian policy = nn::Gaussian::from(actor_(states));
    return (noise == nullptr ? policy.mean : policy.sample(*noise)).tanh();
  }

  nn::LossTensors update(const Transitions& batch, nn::Noise& noise) override {
    const Tensor temperature = log_temperature_.detach().exp();
    const Tensor goal = target(batch, temperature, noise);
    const Tensor taken = at::cat({batch.states, batch.actions}, -1);
    const Tensor critic_loss =
        at::mse_loss(at::cat({first_.live(taken), second_.live(taken)}, -1), goal.expand({-1, 2}));
    nn::descend(critic_loss, {&first_.live, &second_.live}, settings_.learning_rate);

    const auto [chosen, log_density] = draw(batch.states, noise);
    const Tensor actor_loss =
        (temperature * log_density - at::minimum(first_.live(chosen), second_.live(chosen))).mean();
    const Tensor spare_entropy = settings_.features.assets() - log_density.detach().mean();
    nn::descend(actor_loss + log_temperature_ * spare_entropy, {&actor_, &temperature_}, settings_.learning_rate);
    first_.track(settings_.target_rate);
    second_.track(settings_.target_rate);
    return {{"critic", critic_loss}, {"policy", actor_loss}};
  }

  [[nodiscard]] std::vector<nn::Network*> networks() override {
    return {&actor_, &first_.live, &first_.target, &second_.live, &second_.target, &temperature_};
  }

 private:
  /// The states beside actions drawn for them, and those actions' log-densities after squashing by tanh.
  [[nodiscard]] std::pair<Tensor, Tensor> draw(const Tensor& states, nn::Noise& noise) const {
    const nn::Gaussian policy = nn::Gaussian::from(actor_(states));
    const Tensor standard = noise.normals(policy.mean.sizes());
    const Tensor actions = at::addcmul(policy.mean, policy.deviation, standard).tanh();
    const Tensor stretch = policy.deviation * at::rsub(actions.square(), 1 + 1e-6);
    const Tensor log_density = standard.square().mul_(-0.5).sub_(std::log(2 * std::numbers::pi) / 2) - stretch.log();
    return {at::cat({states, actions}, -1), log_density.sum(-1, true)};
  }

  [[nodiscard]] Tensor target(const Transitions& batch, const Tensor& temperature, nn::Noise& noise) const {
    const at::NoGradGuard no_gradients;
    const auto [next, log_density] = draw(batch.next_states, noise);
    return batch.rewards.add(at::minimum(first_.target(next), second_.target(next)) - temperature * log_density,
                             settings_.discount);
  }

  const AgentSettings& settings_;
  nn::Block actor_;
  Tracked first_;
  Tracked second_;
  nn::Network temperature_{"temperature"};
  Tensor log_temperature_;
};

}  // namespace
}  // namespace model_free

Learner sac() {
  return model_free::learner_of<model_free::Sac>();
}

}  // namespace ballast::learn

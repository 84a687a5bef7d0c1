#include "core/learn/learners.h"
#include "core/learn/model_free/agent.h"
#include "core/learn/model_free/chooser.h"

namespace ballast::learn {
namespace model_free {
namespace {

/// A deep Q-network, with a slowly following copy for its targets.
class Dqn final : public Chooser {
 public:
  Dqn(Settings& settings, nn::Noise noise)
      : learning_rate_(settings.number("learning_rate", 1e-3, 1e-8, 1)),
        target_rate_(settings.number("target_rate", 0.005, 1e-6, 1)),
        device_(noise.device()),
        values_("values", {.inputs = kChoiceFeatures, .width = kWidth, .outputs = kChoices, .output_scale = 0}, noise) {
  }

  [[nodiscard]] Index best(std::span<const float> state) const override {
    const at::NoGradGuard no_gradients;
    return values_.live(nn::to_tensor(state, {1, -1}, device_)).argmax().item<Index>();
  }

  double update(std::span<const Chosen> batch, double discount) override {
    std::vector<float> rows;
    for (const Chosen& chosen : batch) {
      rows.insert(rows.end(), chosen.state.begin(), chosen.state.end());
      rows.insert(rows.end(), {static_cast<float>(chosen.choice), chosen.reward});
      rows.insert(rows.end(), chosen.next_state.begin(), chosen.next_state.end());
    }
    const auto parts = nn::to_tensor(rows, {std::ssize(batch), -1}, device_)
                           .split_with_sizes({kChoiceFeatures, 1, 1, kChoiceFeatures}, 1);
    const Tensor goal = parts[2].add(values_.target(parts[3]).amax(1, true), discount);
    const Tensor loss = at::mse_loss(values_.live(parts[0]).gather(1, parts[1].to(at::kLong)), goal);
    nn::descend(loss, {&values_.live}, learning_rate_);
    values_.track(target_rate_);
    return loss.item<double>();
  }

  void save(Checkpoint& checkpoint, bool resumable) const override {
    values_.live.save(checkpoint, resumable);
    values_.target.save(checkpoint, resumable);
  }

  void load(const Checkpoint& checkpoint) override {
    values_.live.load(checkpoint);
    values_.target.load(checkpoint);
  }

 private:
  double learning_rate_;
  double target_rate_;
  at::Device device_;
  Tracked values_;
};

std::unique_ptr<Chooser> make_dqn(Settings& settings, std::uint64_t seed, const std::string& device) {
  return std::make_unique<Dqn>(settings, nn::Noise(seed, 0, device));
}

}  // namespace
}  // namespace model_free

Learner dqn() {
  return model_free::chooser_learner<model_free::make_dqn>();
}

}  // namespace ballast::learn

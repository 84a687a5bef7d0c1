#include "core/learn/selection/selection.h"
#include "core/learn/torch/model_free/agent.h"
#include "core/settings/learners.h"

namespace ballast::learn {
namespace model_free {
namespace {

using selection::ActionValues;
using selection::kCandidates;
using selection::kStateSize;
using selection::Transition;

/// A deep Q-network, with a target network.
class Dqn final : public ActionValues {
 public:
  Dqn(const ParsedSettings& settings, nn::Noise noise)
      : learning_rate_(settings[option::kLearningRate]),
        target_rate_(settings[option::kTargetRate]),
        device_(noise.device()),
        values_("values", {.inputs = kStateSize, .width = kWidth, .outputs = kCandidates, .output_scale = 0}, noise) {}

  [[nodiscard]] Index best(std::span<const float> state) const override {
    const at::NoGradGuard no_gradients;
    return values_.online(nn::to_tensor(state, {1, -1}, device_)).argmax().item<Index>();
  }

  double update(std::span<const Transition> batch, double discount) override {
    std::vector<float> rows;
    for (const Transition& transition : batch) {
      rows.insert(rows.end(), transition.state.begin(), transition.state.end());
      rows.insert(rows.end(), {static_cast<float>(transition.action), transition.reward});
      rows.insert(rows.end(), transition.next_state.begin(), transition.next_state.end());
    }
    const auto parts =
        nn::to_tensor(rows, {std::ssize(batch), -1}, device_).split_with_sizes({kStateSize, 1, 1, kStateSize}, 1);
    const Tensor targets = parts[2].add(values_.target(parts[3]).amax(1, true), discount);
    const Tensor loss = at::mse_loss(values_.online(parts[0]).gather(1, parts[1].to(at::kLong)), targets);
    nn::adam_step(loss, {&values_.online}, learning_rate_);
    values_.update_target(target_rate_);
    return loss.item<double>();
  }

  void save(Checkpoint& checkpoint, bool resumable) const override {
    values_.online.save(checkpoint, resumable);
    values_.target.save(checkpoint, resumable);
  }

  void load(const Checkpoint& checkpoint) override {
    values_.online.load(checkpoint);
    values_.target.load(checkpoint);
  }

 private:
  double learning_rate_;
  double target_rate_;
  at::Device device_;
  NetworkWithTarget values_;
};

std::unique_ptr<ActionValues> make_dqn(const ParsedSettings& settings, std::uint64_t seed, const std::string& device) {
  return std::make_unique<Dqn>(settings, nn::Noise(seed, 0, device));
}

}  // namespace
}  // namespace model_free

Learner dqn() {
  return selection::selection_learner(model_free::make_dqn);
}

}  // namespace ballast::learn

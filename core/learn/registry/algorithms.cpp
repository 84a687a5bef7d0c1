#include "core/learn/registry/algorithms.h"

#include <map>

#include "core/learn/learner.h"
#include "core/settings/learners.h"
#include "core/settings/lookup.h"

namespace ballast::learn {
namespace {

/// Besides the replay and the batches: the networks, their optimisers and the validation data.
constexpr double kFixedTrainingBytes = 5e7;

const Learner& learner_of(const std::string& algorithm) {
  static const std::map<std::string, Learner> learners = {
      {kNsrdmm, nsrdmm_any_size()},
      {"nsrdmm-paper", nsrdmm_paper()},
      {"ddpg", ddpg()},
      {"sac", sac()},
      {"reinforce", reinforce()},
      {"actor-critic", actor_critic()},
      {"dqn", dqn()},
      {"q-learning", tabular_q_learning()},
      {"emv", emv()},
  };
  return learners.at(learner_declaration(algorithm).name);
}

ParsedSettings checked_settings(const std::string& algorithm, const SettingMap& given) {
  ParsedSettings settings = parse(algorithm, learner_declaration(algorithm).options, given);
  if (const auto& check = learner_of(algorithm).check) check(settings);
  return settings;
}

/// An algorithm whose checkpoints also carry its name and settings, which `load_model` needs.
class SelfDescribingAlgorithm final : public Algorithm {
 public:
  SelfDescribingAlgorithm(std::unique_ptr<Algorithm> inner, std::string name, SettingMap settings)
      : inner_(std::move(inner)), name_(std::move(name)), settings_(std::move(settings)) {}

  [[nodiscard]] Schedule schedule() const override { return inner_->schedule(); }
  Losses step(int step, Replay& replay) override { return inner_->step(step, replay); }
  Validation validate(int steps_done) override { return inner_->validate(steps_done); }
  void load(const Checkpoint& checkpoint) override { inner_->load(checkpoint); }
  [[nodiscard]] Checkpoint save(bool resumable) const override {
    Checkpoint checkpoint = inner_->save(resumable);
    checkpoint.algorithm = name_;
    checkpoint.settings = settings_;
    return checkpoint;
  }

 private:
  std::unique_ptr<Algorithm> inner_;
  std::string name_;
  SettingMap settings_;
};

}  // namespace

std::vector<std::string> algorithm_names() {
  return names_of(learner_declarations());
}

SettingMap complete_settings(const std::string& algorithm, const SettingMap& given) {
  return checked_settings(algorithm, given).texts();
}

double training_bytes(const std::string& algorithm, const SettingMap& settings) {
  return kFixedTrainingBytes + learner_of(algorithm).training_bytes(checked_settings(algorithm, settings));
}

std::vector<Range> default_ranges(const std::string& algorithm) {
  return learner_of(algorithm).default_ranges;
}

std::string training_device(const std::string& algorithm, const std::string& device) {
  const std::string& name = learner_declaration(algorithm).name;
  const bool has_networks = name != "emv" && name != "q-learning";
  // Its steps are the longest on a CPU. The gain is expected, not measured; bench/time_training.cpp would show it.
  const bool should_gain = name == "nsrdmm-paper";
  return (device == "cuda" && has_networks) || (device == "auto" && should_gain) ? "cuda" : "cpu";
}

std::unique_ptr<Algorithm> start_algorithm(const std::string& algorithm, const SettingMap& settings,
                                           const TrainingTask& task) {
  const ParsedSettings parsed = checked_settings(algorithm, settings);
  return std::make_unique<SelfDescribingAlgorithm>(learner_of(algorithm).start(parsed, task), algorithm,
                                                   parsed.texts());
}

std::shared_ptr<const Model> load_model(const Checkpoint& checkpoint) {
  return learner_of(checkpoint.algorithm).load(checked_settings(checkpoint.algorithm, checkpoint.settings), checkpoint);
}

}  // namespace ballast::learn

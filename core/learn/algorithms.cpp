#include "core/learn/algorithms.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/learners.h"

namespace ballast::learn {
namespace {

const std::vector<std::pair<std::string, Learner>>& table() {
  static const std::vector<std::pair<std::string, Learner>> rows = {
      {"nsrdmm", nsrdmm_any_size()},
      {"nsrdmm-paper", nsrdmm_paper()},
      {"ddpg", ddpg()},
      {"sac", sac()},
      {"reinforce", reinforce()},
      {"actor-critic", actor_critic()},
      {"dqn", dqn()},
      {"q-learning", tabular_q_learning()},
      {"emv", emv()},
  };
  return rows;
}

const Learner& learner(const std::string& algorithm) {
  for (const auto& [name, row] : table()) {
    if (name == algorithm) return row;
  }
  throw InvalidInput("UNKNOWN_ALGORITHM", "there is no algorithm {}; choose from {}", quote(algorithm),
                     listed(algorithm_names(), 20));
}

/// Stamps each checkpoint with what is needed to load it.
class Labelled final : public Algorithm {
 public:
  Labelled(std::unique_ptr<Algorithm> inner, std::string name, SettingMap settings)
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
  std::vector<std::string> names;
  for (const auto& row : table()) names.push_back(row.first);
  return names;
}

SettingMap complete_settings(const std::string& algorithm, const SettingMap& given) {
  Settings settings(algorithm, given);
  learner(algorithm).read_settings(settings);
  return settings.finish();
}

double training_bytes(const std::string& algorithm, const SettingMap& settings) {
  Settings reader(algorithm, settings);
  return 5e7 + learner(algorithm).read_settings(reader);
}

std::vector<Range> default_ranges(const std::string& algorithm) {
  return learner(algorithm).ranges;
}

std::unique_ptr<Algorithm> start_algorithm(const std::string& algorithm, const SettingMap& settings,
                                           const TrainingTask& task) {
  const SettingMap complete = complete_settings(algorithm, settings);
  Settings reader(algorithm, complete);
  return std::make_unique<Labelled>(learner(algorithm).start(reader, task), algorithm, complete);
}

std::shared_ptr<const Model> load_model(const Checkpoint& checkpoint) {
  Settings reader(checkpoint.algorithm, checkpoint.settings);
  return learner(checkpoint.algorithm).load(reader, checkpoint);
}

}  // namespace ballast::learn

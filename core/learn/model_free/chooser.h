#pragma once

#include <span>

#include "core/learn/algorithms.h"
#include "core/learn/model_free/choices.h"

namespace ballast::learn::model_free {

/// docs/learners.md describes each setting.
struct ChooserSettings {
  explicit ChooserSettings(Settings& settings);

  Schedule schedule;
  int assets;
  double cost;
  double risk_aversion;
  double exploration;
  int batch;
  int prefill;
  double discount;
};

/// One month from the replay.
struct Chosen {
  std::span<const float> state;
  Index choice;
  float reward;
  std::span<const float> next_state;
};

/// An update rule for the values of the month's choices.
class Chooser {
 public:
  virtual ~Chooser() = default;

  [[nodiscard]] virtual Index best(std::span<const float> state) const = 0;
  /// Returns the mean squared error before the update.
  virtual double update(std::span<const Chosen> batch, double discount) = 0;
  virtual void save(Checkpoint& checkpoint, bool resumable) const = 0;
  virtual void load(const Checkpoint& checkpoint) = 0;
};

/// Reads any settings of its own.
using MakeChooser = std::unique_ptr<Chooser> (*)(Settings&, std::uint64_t seed, const std::string& device);

[[nodiscard]] std::unique_ptr<Algorithm> start_chooser(MakeChooser make, Settings& settings, const TrainingTask& task);
[[nodiscard]] std::shared_ptr<const Model> load_chooser(MakeChooser make, Settings& settings,
                                                        const Checkpoint& checkpoint);

/// The row of the algorithms' table for one kind of chooser.
template <MakeChooser kMake>
[[nodiscard]] Learner chooser_learner() {
  return {[](Settings& settings) {
            const ChooserSettings read(settings);
            kMake(settings, 0, "cpu");
            return 8.0 * kChoiceFeatures * (read.schedule.steps + read.prefill);
          },
          [](Settings& settings, const TrainingTask& task) { return start_chooser(kMake, settings, task); },
          [](Settings& settings, const Checkpoint& checkpoint) { return load_chooser(kMake, settings, checkpoint); },
          {{"discount", 0, 0.95}, {"risk_aversion", 0, 5}}};
}

}  // namespace ballast::learn::model_free

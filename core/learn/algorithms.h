#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/learn/model.h"
#include "core/learn/periods.h"
#include "core/learn/search.h"
#include "core/learn/training.h"

namespace ballast::learn {

/// What each learner provides to the table in algorithms.cpp.
struct Learner {
  /// Reads and checks every setting, and returns about how many bytes a run's replay and batches take.
  double (*read_settings)(Settings&);
  std::unique_ptr<Algorithm> (*start)(Settings&, const TrainingTask&);
  std::shared_ptr<const Model> (*load)(Settings&, const Checkpoint&);
  std::vector<Range> ranges;  ///< What tuning searches by default.
};

/// The first is the default.
[[nodiscard]] std::vector<std::string> algorithm_names();

/// `given` with the defaults filled in. Throws InvalidInput for an unknown algorithm or a bad setting.
[[nodiscard]] SettingMap complete_settings(const std::string& algorithm, const SettingMap& given);

/// About how many bytes a run takes, besides the prices and LibTorch itself.
[[nodiscard]] double training_bytes(const std::string& algorithm, const SettingMap& settings);

[[nodiscard]] std::vector<Range> default_ranges(const std::string& algorithm);

/// A new run. Throws Refused if the task has too few assets or too little history.
[[nodiscard]] std::unique_ptr<Algorithm> start_algorithm(const std::string& algorithm, const SettingMap& settings,
                                                         const TrainingTask& task);

/// A trained model, on the CPU whatever it was trained on.
[[nodiscard]] std::shared_ptr<const Model> load_model(const Checkpoint& checkpoint);

/// Sets up LibTorch for the whole process, before any other use of it, and returns the device that `wanted` (auto,
/// cpu or cuda) means here. Throws Refused for cuda without a GPU.
std::string prepare_runtime(const std::string& wanted, int threads);

/// Readies the calling thread to train on that device, beside other threads that do.
void prepare_thread(const std::string& device);

}  // namespace ballast::learn

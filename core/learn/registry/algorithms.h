#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/learn/model.h"
#include "core/learn/periods.h"
#include "core/learn/search.h"
#include "core/learn/training.h"

// The learners by name. Every function that takes a name throws InvalidInput if there is no such algorithm, and every
// one that takes settings throws if they are not allowed.
namespace ballast::learn {

[[nodiscard]] std::vector<std::string> algorithm_names();

/// `given` with the defaults filled in.
[[nodiscard]] SettingMap complete_settings(const std::string& algorithm, const SettingMap& given);

/// About how many bytes a run takes, besides the prices and LibTorch itself.
[[nodiscard]] double training_bytes(const std::string& algorithm, const SettingMap& settings);

/// What tuning searches unless it is told otherwise.
[[nodiscard]] std::vector<Range> default_ranges(const std::string& algorithm);

/// Where a trainer with that `device` runs the algorithm: cpu or cuda. With cuda that is the GPU for every algorithm
/// that has networks. With auto, which here means that there is a GPU, it is only for those that should gain by it.
[[nodiscard]] std::string training_device(const std::string& algorithm, const std::string& device);

/// A new run. Throws Refused if the task has too few assets or too little history.
[[nodiscard]] std::unique_ptr<Algorithm> start_algorithm(const std::string& algorithm, const SettingMap& settings,
                                                         const TrainingTask& task);

/// A trained model, on the CPU whatever it was trained on.
[[nodiscard]] std::shared_ptr<const Model> load_model(const Checkpoint& checkpoint);

}  // namespace ballast::learn

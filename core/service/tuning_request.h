#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/service/training_request.h"

namespace ballast::service {

/// The SettingRange message documents each field.
struct SettingRange {
  std::string key;
  double min = 0;
  double max = 0;
  bool whole = false;
};

/// The StartTuningRequest message documents each field.
struct TuningRequest {
  TrainingRequest training;
  std::vector<SettingRange> ranges;
  int trials = 20;
  int parallel = 4;
};

/// The request with its defaults filled in. Throws if a trial at either end of the ranges could not be trained.
[[nodiscard]] TuningRequest complete(TuningRequest request, const market::PriceHistory& prices);

/// The request of the trial that takes `values`, one for each range. They are rounded to four significant digits, or
/// to whole numbers, so that a person can type the best settings again.
[[nodiscard]] TrainingRequest trial_request(const TuningRequest& tuning, const std::vector<double>& values);

/// The rounded values with which a trial was trained, one for each range.
[[nodiscard]] std::vector<double> trial_values(const TuningRequest& tuning, const TrainingRequest& trial);

}  // namespace ballast::service

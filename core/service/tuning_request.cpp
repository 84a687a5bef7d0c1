#include "core/service/tuning_request.h"

#include <cmath>
#include <format>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"

namespace ballast::service {
namespace {

constexpr int kMostTrials = 200;
/// Wider than any setting's range. The comparison with it also refuses infinite ends.
constexpr double kWidestRange = 1e12;

void check_ranges(const TuningRequest& request, const market::PriceHistory& prices) {
  if (request.ranges.empty()) throw InvalidInput("INVALID_ARGUMENT", "no setting is left to search; give a range");
  std::vector<double> lowest;
  std::vector<double> highest;
  std::set<std::string> keys;
  for (const SettingRange& range : request.ranges) {
    if (!(range.min < range.max && range.max - range.min < kWidestRange) || !keys.insert(range.key).second) {
      throw InvalidInput("INVALID_ARGUMENT", "the range of {} must be given once, with its min below its max",
                         quote(range.key));
    }
    lowest.push_back(range.min);
    highest.push_back(range.max);
  }
  for (const auto& corner : {lowest, highest}) std::ignore = complete(trial_request(request, corner), prices);
}

}  // namespace

TuningRequest complete(TuningRequest request, const market::PriceHistory& prices) {
  const SettingMap fixed = request.training.settings;
  request.training = complete(std::move(request.training), prices);
  request.training.promote = false;
  if (request.trials < 2 || request.trials > kMostTrials || request.parallel < 1 || request.parallel > kMostTrials)
    throw InvalidInput("INVALID_ARGUMENT", "trials must be from 2 to {0}, and parallel from 1 to {0}", kMostTrials);
  if (request.ranges.empty()) {
    for (const auto& [key, min, max] : learn::default_ranges(request.training.algorithm)) {
      if (!fixed.contains(key)) request.ranges.push_back({key, min, max});
    }
  }
  check_ranges(request, prices);
  return request;
}

TrainingRequest trial_request(const TuningRequest& tuning, const std::vector<double>& values) {
  TrainingRequest trial = tuning.training;
  for (std::size_t i = 0; i < tuning.ranges.size(); ++i) {
    const SettingRange& range = tuning.ranges[i];
    trial.settings[range.key] =
        range.whole ? std::to_string(std::lround(values.at(i))) : std::format("{:.4g}", values.at(i));
  }
  return trial;
}

std::vector<double> trial_values(const TuningRequest& tuning, const TrainingRequest& trial) {
  std::vector<double> values;
  values.reserve(tuning.ranges.size());
  for (const SettingRange& range : tuning.ranges) values.push_back(to_number(trial.settings.at(range.key)).value());
  return values;
}

}  // namespace ballast::service

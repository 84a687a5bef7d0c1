#include "server/common/training_request.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/settings/learners.h"
#include "server/common/catalog.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

std::vector<market::SeriesPtr> assets_of(const v1::StartTrainingRequest& request, const market::PriceHistory& prices) {
  if (request.assets().empty()) return prices.all_assets(market::Frequency::daily);
  std::vector<std::string> names = to_vector(request.assets());
  std::ranges::sort(names);
  std::vector<market::SeriesPtr> assets = prices.assets(names);
  if (const market::Frequency frequency = assets.front()->info().frequency; frequency != market::Frequency::daily) {
    throw Refused("NEEDS_DAILY_PRICES", "learners need daily prices, and those of {} are {}", names.front(),
                  to_string(frequency));
  }
  return assets;
}

void check_model_name(const std::string& name) {
  const auto allowed = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (name.size() > 64 || is_id(name) || !std::ranges::all_of(name, allowed)) {
    throw InvalidInput("INVALID_NAME",
                       "name is {}; use up to 64 letters, digits, '-', '_' and '.', and not digits alone", quote(name));
  }
}

}  // namespace

std::optional<Date> last_daily_price(const std::vector<market::SeriesPtr>& assets) {
  std::optional<Date> last;
  for (const market::SeriesPtr& series : assets)
    last = std::max(last.value_or(Date::min()), series->rows().back().date);
  return last;
}

v1::StartTrainingRequest complete(v1::StartTrainingRequest request, const market::PriceHistory& prices) {
  const std::vector<std::string> algorithms = learn::algorithm_names();
  request.set_algorithm(request.algorithm().empty() ? learn::kDefaultAlgorithm : lowercase(request.algorithm()));
  const SettingMap settings = learn::complete_settings(request.algorithm(), to_map(request.settings()));
  *request.mutable_settings() = {settings.begin(), settings.end()};
  if (request.name().empty()) request.set_name(request.algorithm());
  check_model_name(request.name());
  if (request.name() != request.algorithm() && std::ranges::count(algorithms, request.name()) > 0) {
    throw InvalidInput("INVALID_NAME", "the name {} is kept for models of that algorithm", request.name());
  }
  const auto last = last_daily_price(assets_of(request, prices));
  if (!last)
    throw Refused("NEEDS_DAILY_PRICES",
                  "learners need daily prices, and none are stored; import some with `ballast prices import`");
  request.set_until(to_string(request.until().empty() ? *last : std::min(parse_date("until", request.until()), *last)));
  request.clear_request_id();
  return request;
}

learn::TrainingTask task_of(const v1::StartTrainingRequest& request, const market::PriceHistory& prices) {
  return {.assets = assets_of(request, prices),
          .indicators = prices.indicators(),
          .until = parse_date("until", request.until()),
          .seed = request.seed()};
}

v1::StartTrainingRequest trial_of(const v1::StartTuningRequest& tuning, const std::vector<double>& values) {
  v1::StartTrainingRequest trial = tuning.training();
  for (int i = 0; i < tuning.ranges_size(); ++i) {
    const v1::SettingRange& range = tuning.ranges(i);
    (*trial.mutable_settings())[range.key()] =
        range.whole() ? std::to_string(std::lround(values.at(i))) : std::format("{:.4g}", values.at(i));
  }
  return trial;
}

v1::StartTuningRequest complete(v1::StartTuningRequest request, const market::PriceHistory& prices) {
  const SettingMap fixed = to_map(request.training().settings());
  *request.mutable_training() = complete(request.training(), prices);
  request.mutable_training()->set_promote(false);
  if (request.trials() == 0) request.set_trials(20);
  if (request.parallel() == 0) request.set_parallel(4);
  if (request.trials() < 2 || request.trials() > 200 || request.parallel() < 1 || request.parallel() > 200) {
    throw InvalidInput("INVALID_ARGUMENT", "trials must be from 2 to 200, and parallel from 1 to 200");
  }
  for (const learn::Range& range :
       request.ranges().empty() ? learn::default_ranges(request.training().algorithm()) : std::vector<learn::Range>()) {
    if (fixed.contains(range.key)) continue;
    v1::SettingRange& added = *request.add_ranges();
    added.set_key(range.key);
    added.set_min(range.least);
    added.set_max(range.most);
  }
  std::vector<double> least;
  std::vector<double> most;
  std::set<std::string> keys;
  for (const v1::SettingRange& range : request.ranges()) {
    if (!(range.min() < range.max() && range.max() - range.min() < 1e12) || !keys.insert(range.key()).second) {
      throw InvalidInput("INVALID_ARGUMENT", "the range of {} must be given once, with its min below its max",
                         quote(range.key()));
    }
    least.push_back(range.min());
    most.push_back(range.max());
  }
  if (keys.empty()) throw InvalidInput("INVALID_ARGUMENT", "no setting is left to search; give a range");
  for (const auto& corner : {least, most}) std::ignore = complete(trial_of(request, corner), prices);
  request.clear_request_id();
  return request;
}

}  // namespace ballast::server

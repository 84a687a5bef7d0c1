#include "core/service/training_request.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/service/ids.h"
#include "core/settings/learners.h"

namespace ballast::service {
namespace {

std::vector<market::SeriesPtr> training_assets(const TrainingRequest& request, const market::PriceHistory& prices) {
  if (request.assets.empty()) return prices.all_assets(market::Frequency::daily);
  std::vector<std::string> names = request.assets;
  std::ranges::sort(names);
  std::vector<market::SeriesPtr> assets = prices.assets(names);
  if (const market::Frequency frequency = assets.front()->info().frequency; frequency != market::Frequency::daily) {
    throw Refused("NEEDS_DAILY_PRICES", "learners need daily prices, and those of {} are {}", names.front(),
                  to_string(frequency))
        .with("asset", names.front());
  }
  return assets;
}

void check_model_name(const std::string& name, const std::string& algorithm) {
  const auto allowed = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_' || c == '.';
  };
  if (name.size() > 64 || is_id(name) || !std::ranges::all_of(name, allowed)) {
    throw InvalidInput("INVALID_NAME",
                       "name is {}; use up to 64 letters, digits, '-', '_' and '.', and not digits alone", quote(name));
  }
  if (name != algorithm && std::ranges::count(learn::algorithm_names(), name) > 0)
    throw InvalidInput("INVALID_NAME", "the name {} is kept for models of that algorithm", name);
}

}  // namespace

TrainingRequest complete(TrainingRequest request, const market::PriceHistory& prices) {
  request.algorithm = request.algorithm.empty() ? learn::kDefaultAlgorithm : lowercase(request.algorithm);
  request.settings = learn::complete_settings(request.algorithm, request.settings);
  if (request.name.empty()) request.name = request.algorithm;
  check_model_name(request.name, request.algorithm);
  const auto last = last_price_date(training_assets(request, prices));
  if (!last)
    throw Refused("NEEDS_DAILY_PRICES", "learners need daily prices, and none are stored").with("stored", "none");
  request.until = std::min(request.until.value_or(*last), *last);
  return request;
}

learn::TrainingTask training_task(const TrainingRequest& request, const market::PriceHistory& prices,
                                  const std::string& device) {
  return {.assets = training_assets(request, prices),
          .indicators = prices.indicators(),
          .until = request.until.value(),
          .seed = request.seed,
          .device = device};
}

std::optional<Date> last_price_date(const std::vector<market::SeriesPtr>& series) {
  std::optional<Date> last;
  for (const market::SeriesPtr& one : series) last = std::max(last, std::optional(one->rows().back().date));
  return last;
}

}  // namespace ballast::service

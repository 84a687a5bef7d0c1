#include "core/service/training_request.h"

#include <algorithm>
#include <iterator>
#include <map>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/learn/registry/algorithms.h"
#include "core/learn/shared_months.h"
#include "core/market/conversion.h"
#include "core/service/ids.h"
#include "core/settings/learners.h"

namespace ballast::service {
namespace {

std::vector<market::SeriesPtr> listed_assets(const TrainingRequest& request, const market::PriceHistory& prices) {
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

/// Assets of one group can share a portfolio without a rate: whether they declare a currency, and which they declare or
/// else imply. A name with no suffix goes with the American ones.
std::pair<bool, std::string> currency_group(const market::SeriesPtr& series) {
  if (const auto unit = market::declared_unit(series->info())) return {true, unit->currency};
  const std::string_view implied = currency_of_suffix(series->name());
  return {false, std::string(implied.empty() ? "USD" : implied)};
}

TrainingAssets whole_market(const std::vector<market::SeriesPtr>& listed, const std::string& currency,
                            const market::PriceHistory& prices) {
  if (listed.empty()) return {};
  std::map<std::pair<bool, std::string>, int> counts;
  for (const market::SeriesPtr& series : listed) ++counts[currency_group(series)];
  const auto commonest = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  TrainingAssets assets{.currency = currency.empty() && commonest.first ? commonest.second : currency};
  if (assets.currency.empty()) {
    std::ranges::copy_if(listed, std::back_inserter(assets.series),
                         [&](const market::SeriesPtr& series) { return currency_group(series) == commonest; });
  } else {
    assets.series = market::Converter(prices, assets.currency, market::Frequency::daily).convert_declared(listed);
  }
  for (const market::SeriesPtr& series : listed) {
    if (!std::ranges::binary_search(assets.series, series->name(), {}, &market::Series::name))
      assets.left_out.push_back(series->name());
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

/// The date of the latest price of any of the series, if there are any.
std::optional<Date> last_price_date(const std::vector<market::SeriesPtr>& series) {
  std::optional<Date> last;
  for (const market::SeriesPtr& one : series) last = std::max(last, std::optional(one->rows().back().date));
  return last;
}

}  // namespace

TrainingAssets training_assets(const TrainingRequest& request, const market::PriceHistory& prices) {
  std::vector<market::SeriesPtr> listed = listed_assets(request, prices);
  if (request.assets.empty()) return whole_market(listed, market::parse_base_currency(request.currency), prices);
  const market::Currencies currencies = market::settle_currencies(listed, request.currency);
  market::Converter converter(prices, currencies.base, market::Frequency::daily);
  for (market::SeriesPtr& series : listed)
    series = converter.convert_covering(series, currencies.of(series->name()), request.until.value_or(Date::max()));
  return {std::move(listed), currencies.base};
}

TrainingRequest complete(TrainingRequest request, const market::PriceHistory& prices) {
  request.algorithm = request.algorithm.empty() ? learn::kDefaultAlgorithm : lowercase(request.algorithm);
  request.settings = learn::complete_settings(request.algorithm, request.settings);
  if (request.name.empty()) request.name = request.algorithm;
  check_model_name(request.name, request.algorithm);
  const auto last = last_price_date(training_assets(request, prices).series);
  if (!last)
    throw Refused("NEEDS_DAILY_PRICES", "learners need daily prices, and none are stored").with("stored", "none");
  request.until = std::min(request.until.value_or(*last), *last);
  return request;
}

learn::TrainingTask training_task(const TrainingRequest& request, const TrainingAssets& assets,
                                  const market::PriceHistory& prices, const std::string& device) {
  return {.assets = assets.series,
          .indicators = prices.indicators(),
          .until = learn::shared_until(assets.series, request.until.value()),
          .seed = request.seed,
          .device = learn::training_device(request.algorithm, device)};
}

}  // namespace ballast::service

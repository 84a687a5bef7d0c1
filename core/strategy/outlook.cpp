#include "core/strategy/outlook.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/strategy/decide.h"
#include "core/strategy/universe.h"

namespace ballast::strategy {
namespace {

constexpr std::size_t kMarketSample = 200;
constexpr double kMostPathMonths = 4e5;

const learn::WorldModel& world_of(const ModelHandle& handle) {
  return dynamic_cast<const learn::WorldModel&>(*handle.model);
}

/// The usable assets, thinned evenly to at most `most`.
std::vector<market::SeriesPtr> usable_sample(const std::vector<market::SeriesPtr>& assets, Date date,
                                             std::size_t most) {
  std::vector<market::SeriesPtr> usable;
  std::ranges::copy_if(assets, std::back_inserter(usable),
                       [&](const market::SeriesPtr& series) { return market::usable(*series, date); });
  std::vector<market::SeriesPtr> sample(std::min(most, usable.size()));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = usable[i * usable.size() / sample.size()];
  return sample;
}

}  // namespace

ModelHandle world_model(const std::string& name_or_id, const ModelLookup& lookup) {
  ModelHandle handle = lookup(name_or_id.empty() ? learn::kNsrdmm : name_or_id, learn::kNsrdmm);
  if (handle.algorithm != learn::kNsrdmm) {
    throw Refused("WRONG_ALGORITHM", "model {} was trained by {}, and this needs one of nsrdmm", quote(name_or_id),
                  handle.algorithm);
  }
  return handle;
}

std::vector<std::pair<Date, forecast::Regime>> regime_history(const ModelHandle& model,
                                                              const market::PriceHistory& history,
                                                              const std::vector<std::string>& assets,
                                                              std::optional<Date> from, std::optional<Date> to,
                                                              int threads) {
  const auto pool = assets.empty() ? history.all_assets(market::Frequency::daily) : universe(history, assets);
  Date first = Date::max();
  Date last = Date::min();
  for (const market::SeriesPtr& series : pool) {
    first = std::min(first, series->rows().front().date + Days(180));
    last = std::max(last, last_completed_month(series->rows().back().date));
  }
  std::vector<std::pair<Date, forecast::Regime>> months;
  if (pool.empty()) return months;
  for (Date end = month_end(std::max(first, from.value_or(first))); end <= std::min(last, month_end(to.value_or(last)));
       end = month_end(end, 1)) {
    months.emplace_back(std::min(end, to.value_or(end)), forecast::Regime{});
  }
  parallel_for(months.size(), threads, [&](std::size_t i) {
    auto sample = usable_sample(pool, months[i].first, assets.empty() ? kMarketSample : kMostAssets);
    if (sample.empty()) return;
    const market::MarketView view(std::move(sample), months[i].first, std::nullopt, history.indicators());
    months[i].second = world_of(model).forecast(view).regime.value_or(forecast::Regime{});
  });
  std::erase_if(months, [](const auto& month) { return month.second.mean.empty(); });
  return months;
}

Outlook simulate_scenarios(const ModelHandle& model, const market::PriceHistory& history,
                           const ScenarioRequest& request) {
  const learn::ScenarioOptions& options = request.options;
  if (options.months < 1 || options.months > 36 || options.paths < 100 || options.paths > 100'000) {
    throw InvalidInput("INVALID_ARGUMENT",
                       "horizon_months must be from 1 to 36 and paths from 100 to 100,000, not {} and {}",
                       options.months, options.paths);
  }
  if (options.months * options.paths > kMostPathMonths)
    throw TooLarge("TOO_LARGE", "paths times horizon_months may be at most {:.0f}", kMostPathMonths);
  std::vector<std::string> names;
  Vector weights(std::ssize(request.weights));
  for (const auto& [asset, weight] : request.weights) {
    weights[std::ssize(names)] = weight;
    names.push_back(asset);
  }
  if (!(weights.lpNorm<1>() <= 10))
    throw InvalidInput("INVALID_ARGUMENT", "the weights' sizes add up to {}; give them as fractions",
                       weights.lpNorm<1>());
  const market::MarketView view(universe(history, names), request.as_of, std::nullopt, history.indicators());
  view.require_usable(request.max_age_days);
  const bool in_sample = is_in_sample(model, request.as_of, request.in_sample);
  learn::Scenarios scenarios = world_of(model).simulate(view, weights, options);

  const Vector losses = 1 - Eigen::Map<const Vector>(scenarios.growth.data(), options.paths).array();
  Outlook outlook{-losses.mean(),
                  std::sqrt((losses.array() - losses.mean()).square().mean()),
                  {},
                  scenarios.start.regime,
                  in_sample,
                  scenarios.start.notes};
  for (const double confidence : {0.5, 0.95, 0.99}) {
    outlook.risks.push_back({confidence, 1 - quantile(scenarios.growth, 1 - confidence),
                             conditional_value_at_risk(losses, confidence), quantile(scenarios.drawdowns, confidence)});
  }
  return outlook;
}

}  // namespace ballast::strategy

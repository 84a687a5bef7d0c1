#include "core/strategy/scenarios.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/statistics.h"
#include "core/market/conversion.h"
#include "core/strategy/decide.h"
#include "core/strategy/universe.h"

namespace ballast::strategy {
namespace {

constexpr double kMostPathMonths = 4e5;

}  // namespace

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
  const std::vector<market::SeriesPtr> assets = universe(history, names);
  const market::ConvertedAssets converted = market::in_base_currency(
      history, assets, market::settle_currencies(assets, request.currency), request.as_of, request.max_age_days);
  converted.require_rate_history();
  const market::MarketView view(converted.assets, request.as_of, std::nullopt, history.indicators());
  view.require_usable(request.max_age_days);
  const bool in_sample = is_in_sample(model, request.as_of, request.in_sample);
  learn::Scenarios scenarios = dynamic_cast<const learn::WorldModel&>(*model.model).simulate(view, weights, options);

  const Vector losses = 1 - Eigen::Map<const Vector>(scenarios.growth.data(), options.paths).array();
  Outlook outlook{-losses.mean(),
                  std::sqrt((losses.array() - losses.mean()).square().mean()),
                  {},
                  scenarios.start.regime,
                  in_sample,
                  scenarios.start.notes};
  outlook.notes.insert(outlook.notes.end(), converted.notes.begin(), converted.notes.end());
  for (const double confidence : {0.5, 0.95, 0.99}) {
    outlook.risks.push_back({confidence, 1 - quantile(scenarios.growth, 1 - confidence),
                             conditional_value_at_risk(losses, confidence), quantile(scenarios.drawdowns, confidence)});
  }
  return outlook;
}

}  // namespace ballast::strategy

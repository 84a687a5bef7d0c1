#include "core/strategy/decide.h"

#include <algorithm>

#include "core/allocate/minimise.h"
#include "core/allocate/verify.h"
#include "core/base/errors.h"

namespace ballast::strategy {
namespace {

void require_risk(const Strategy& strategy, const market::MarketView& view, const Matrix& covariance) {
  constexpr double kLeastVariance = 1e-10;
  for (Index i = 0; strategy.needs_risk && i < view.size(); ++i) {
    if (!(covariance(i, i) > kLeastVariance)) {
      throw Refused(
          "NO_RISK",
          "the price of {} does not move, so {} would put everything in it; leave it out, and hold cash with min_cash",
          view.names()[i], strategy.name);
    }
  }
}

}  // namespace

std::vector<market::SeriesPtr> universe(const market::PriceHistory& history, std::vector<std::string> names) {
  if (names.size() > kMostAssets) {
    throw TooLarge("TOO_MANY_ASSETS", "the portfolio has {} assets; the limit is {}", names.size(), kMostAssets);
  }
  std::ranges::sort(names);
  return history.assets(names);
}

Month::Month(market::MarketView view, Beliefs beliefs, int max_age_days)
    : view_(std::move(view)), beliefs_(std::move(beliefs)) {
  view_.require_usable(max_age_days);
}

const forecast::Forecast& Month::forecast(const Strategy& strategy) {
  const forecast::Forecaster* source = beliefs_.covariance ? nullptr : strategy.forecaster.get();
  for (const auto& [known, result] : forecasts_) {
    if (known == source) return result;
  }
  forecast::Forecast made =
      beliefs_.covariance ? forecast::Forecast{*beliefs_.covariance} : strategy.forecaster->forecast(view_);
  return forecasts_.emplace_back(source, std::move(made)).second;
}

bool sees_the_future(const ModelHandle& model, Date as_of, bool allowed) {
  if (model.last_seen <= as_of || allowed) return model.last_seen > as_of;
  throw Refused("LOOK_AHEAD",
                "model {} has seen prices up to {}, so it cannot decide for {}; train one on earlier prices only, or "
                "ask for an in-sample run",
                model.id, to_string(model.last_seen), to_string(as_of))
      .with("model_id", std::to_string(model.id))
      .with("as_of", to_string(as_of));
}

Decision decide(const Strategy& strategy, Month& month, const allocate::Limits& limits, const Holdings& holdings,
                bool allow_in_sample) {
  bool in_sample = false;
  for (const auto& [wanted, model] : strategy.models)
    in_sample = sees_the_future(model, month.view().as_of(), allow_in_sample) || in_sample;
  const forecast::Forecast& forecast = month.forecast(strategy);
  require_risk(strategy, month.view(), forecast.covariance);
  allocate::Problem problem(limits, holdings.weights, forecast.covariance, holdings.liquidated);
  Plan plan = strategy.plan({month.view(), forecast, problem, month.beliefs(), holdings.goal});
  Vector weights = allocate::with_no_trade_band(problem, plan.solve);
  allocate::verify(problem, {weights, weights - holdings.weights});
  return {std::move(problem), std::move(weights), plan.regime ? plan.regime : forecast.regime, std::move(plan),
          in_sample};
}

}  // namespace ballast::strategy

#include "core/strategy/rebalance.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/market/quality.h"
#include "core/strategy/account_decision.h"
#include "core/trade/validation.h"

namespace ballast::strategy {
namespace {

Vector given_weights(const RebalanceRequest& request, const std::vector<std::string>& assets) {
  Vector weights = Vector::Zero(std::ssize(assets));
  for (const auto& [asset, weight] : request.held_weights) {
    const auto i = index_of(assets, asset);
    if (!i && weight == 0) continue;
    if (!i)
      throw Refused("HOLDING_OUTSIDE_UNIVERSE", "the portfolio holds {}, which is not among the assets; add it",
                    quote(asset));
    weights[*i] = weight;
  }
  const double most = std::max(1.0, request.mandate.max_net.value_or(1));
  if (!(weights.lpNorm<1>() <= 20) || weights.sum() > 1.5 * most) {
    throw InvalidInput("INVALID_ACCOUNT", "the held weights add up to {}; give them as fractions", weights.sum());
  }
  return weights;
}

/// For the strategy `target`, which needs only a price: the assets that have one, and too little else for a forecast.
/// Empty if a forecast can be made, or if some asset lacks even a price, or if a limit on risk needs one.
std::vector<std::string> priced_without_history(const RebalanceRequest& request,
                                                const std::vector<market::SeriesPtr>& assets) {
  std::vector<std::string> names;
  const bool limits_risk = request.mandate.max_volatility || request.mandate.max_tracking_error;
  if (limits_risk && !request.beliefs.has_risk()) return names;
  for (const market::SeriesPtr& series : assets) {
    if (market::usable(*series, request.as_of, request.max_age_days)) continue;
    const bool quoted = request.account && request.account->quotes.contains(series->name());
    if (!quoted && (!market::fresh(*series, request.as_of, request.max_age_days) ||
                    market::quarantining_alert(*series, request.as_of) != nullptr))
      return {};
    names.push_back(series->name());
  }
  return names;
}

/// Stands in for a forecast. Every asset has the same risk and none is correlated, so tracking error is distance in
/// weights.
forecast::Forecast without_risk(Index size, const std::vector<std::string>& lacking) {
  return {
      .risk = forecast::RiskModel(Matrix::Identity(size, size)),
      .notes = {"No risk is forecast, and nearness is in squared weights, since these have too little price history: " +
                listed(lacking) + "."}};
}

/// The bound that keeps a tracked member from being held is not one of the caller's limits.
void drop_tracking_limits(const std::set<std::string>& only_tracked, RebalanceResult& result) {
  std::set<std::string> limits;
  for (const std::string& asset : only_tracked) limits.insert("max_weight of " + asset);
  std::erase_if(result.binding,
                [&](const std::string& limit) { return limits.contains(limit.substr(0, limit.rfind(" ("))); });
}

/// Only an asset that is frozen can have come this far without a fresh price.
void note_halts(const std::vector<market::SeriesPtr>& assets, const RebalanceRequest& request,
                RebalanceResult& result) {
  std::vector<std::string> halted;
  for (const market::SeriesPtr& series : assets) {
    const auto last = series->last_row(request.as_of);
    if (last && !market::fresh(*series, request.as_of, request.max_age_days))
      halted.push_back(std::format("{} (last price {})", series->name(), to_string(last->date)));
  }
  if (!halted.empty())
    result.notes.push_back("Frozen without a fresh price, so its value and risk may be out of date: " + listed(halted) +
                           ".");
}

/// By the request's own strategy, which if it is the default does without a model that it lacks or cannot use.
RebalanceResult as_asked(Rebalancer& rebalancer, const RebalanceRequest& request) {
  try {
    return rebalancer.by(request.strategy);
  } catch (const Refused& refusal) {
    const std::string_view reason = refusal.reason();
    if (!request.by_default || (reason != "NO_MODEL" && reason != "NEEDS_DAILY_PRICES")) throw;
    RebalanceResult result = rebalancer.by(kDefaultWithoutLearning);
    result.learning_turned_off = true;
    result.notes.insert(result.notes.begin() + (result.large_trade ? 1 : 0), learning_off_note(reason != "NO_MODEL"));
    return result;
  }
}

}  // namespace

std::string learning_off_note(bool for_want_of_daily_prices) {
  return std::string(for_want_of_daily_prices ? "The prices are not daily" : "No model is serving") +
         ", so this is the default strategy with learning off.";
}

Rebalancer::Rebalancer(const RebalanceRequest& request, const market::PriceHistory& history, ModelLookup lookup)
    : request_(request), history_(history), lookup_(std::move(lookup)), universe_(resolve_universe(request, history)) {}

RebalanceResult Rebalancer::by(const std::string& strategy_text) {
  Strategy strategy = make_strategy(strategy_text, lookup_);
  adopt_limits_of(request_.target, strategy);
  const std::vector<market::SeriesPtr> active = active_assets(universe_, request_, strategy.default_limits);
  try {
    return decide_on(active, strategy);
  } catch (const Refused& refusal) {
    // A policy for a fixed number of assets may need the idle ones to make up its count.
    if (active.size() == universe_.assets.size() || refusal.reason() != std::string_view("WRONG_ASSET_COUNT")) throw;
    return decide_on(universe_.assets, strategy);
  }
}

Rebalancer::Market Rebalancer::market_of(const std::vector<market::SeriesPtr>& assets) const {
  market::Currencies currencies = currencies_of(assets, request_, history_);
  market::ConvertedAssets converted =
      market::in_base_currency(history_, assets, currencies, request_.as_of, request_.max_age_days);
  forecast::ForecastCache forecasts({converted.assets, request_.as_of, std::nullopt, history_.indicators()});
  Beliefs beliefs = match_beliefs(request_.beliefs, names_of(assets));
  return {std::move(currencies), std::move(converted), std::move(forecasts), std::move(beliefs)};
}

RebalanceResult Rebalancer::decide_on(const std::vector<market::SeriesPtr>& assets, const Strategy& strategy) {
  RebalanceResult result{.strategy = strategy, .assets = names_of(assets)};
  if (!market_ || market_->forecasts.view().names() != result.assets) market_.emplace(market_of(assets));
  result.currencies = market_->currencies;
  const market::ConvertedAssets& converted = market_->converted;
  const std::vector<std::string> lacking = strategy.name == kTargetStrategy
                                               ? priced_without_history(request_, converted.assets)
                                               : std::vector<std::string>();
  if (lacking.empty()) {
    converted.require_rate_history();
    market_->forecasts.view().require_usable(request_.max_age_days, universe_.mandate.frozen);
  }
  std::optional<Beliefs> riskless;
  if (!lacking.empty() && !market_->beliefs.forecast) {
    riskless = market_->beliefs;
    riskless->forecast = without_risk(std::ssize(assets), lacking);
    result.has_risk = false;
  }

  if (request_.account) {
    if (!request_.replay) trade::check_open_sales(*request_.account, universe_.mandate, strategy.default_limits);
    result.account = trade::price_account(*request_.account, result.assets, universe_.mandate,
                                          {history_, request_.as_of, request_.max_age_days, result.currencies,
                                           assets.front()->info().frequency, request_.replay});
  }
  result.before = result.account ? result.account->weights() : given_weights(request_, result.assets);
  if (strategy.default_goal) {
    result.goal = resolve_goal(request_.goal.value_or(GoalRequest()), *strategy.default_goal, request_.as_of,
                               result.account ? std::optional(result.account->value) : std::nullopt);
  }
  decide_for_account(request_, universe_.mandate, history_, market_->forecasts, riskless ? *riskless : market_->beliefs,
                     result);
  if (lacking.empty()) note_halts(assets, request_, result);
  if (const auto note = price_only_note(assets, request_.as_of)) result.notes.push_back(*note);
  if (result.has_risk) result.notes.insert(result.notes.end(), converted.notes.begin(), converted.notes.end());
  drop_tracking_limits(universe_.only_tracked, result);
  widen(universe_.assets, request_.as_of, result);
  return result;
}

RebalanceResult rebalance(const RebalanceRequest& request, const market::PriceHistory& history,
                          const ModelLookup& lookup) {
  Rebalancer rebalancer(request, history, lookup);
  try {
    return as_asked(rebalancer, request);
  } catch (const Refused& refusal) {
    if (request.fallback.empty()) throw;
    RebalanceResult result = rebalancer.by(request.fallback);
    result.fallback_cause = refusal;
    return result;
  }
}

}  // namespace ballast::strategy

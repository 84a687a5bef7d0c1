#include "core/evaluate/backtest_account.h"

#include <cmath>

#include "core/strategy/account_decision.h"
#include "core/trade/valuation.h"

namespace ballast::evaluate {
namespace {

/// A count of shares that is worked out from a value is this near a whole number, as a share of itself, by rounding
/// error alone.
constexpr double kWholeShares = 1e-9;

}  // namespace

strategy::RebalanceResult decide_in_lots(const BacktestPlan& plan, std::size_t portfolio,
                                         const strategy::Strategy& strategy, forecast::ForecastCache& forecasts,
                                         const strategy::DecisionRequest& asked, const strategy::ModelPortfolio& target,
                                         double value) {
  const market::MarketView& view = forecasts.view();
  strategy::RebalanceResult result{
      .strategy = strategy, .currencies = plan.listed[portfolio].currencies, .assets = view.names()};
  // The share counts are the backtest's own, so nothing about them is in doubt.
  const trade::Pricing pricing{plan.history,      view.as_of(),   market::kDefaultMaxAgeDays,
                               result.currencies, plan.frequency, true};
  trade::Account account = plan.request.dealing_rules;
  account.cash = value;
  const trade::PricedAccount prices = trade::price_account(account, result.assets, asked.mandate, pricing);
  for (Index i = 0; i < asked.held.size(); ++i) {
    if (asked.held[i] == 0) continue;
    const double shares = asked.held[i] * value / prices.positions[i].share_value;
    const bool whole = std::abs(shares - std::round(shares)) <= kWholeShares * std::abs(shares);
    account.holdings.push_back({result.assets[i], whole ? std::round(shares) : shares});
    account.cash -= asked.held[i] * value;
  }
  result.account = trade::price_account(account, result.assets, asked.mandate, pricing);
  result.before = result.account->weights();
  if (asked.goal) result.goal = {*asked.goal, value / asked.goal->growth};
  strategy::decide_for_account({.as_of = view.as_of(),
                                .account = std::move(account),
                                .in_sample = asked.allow_in_sample,
                                .target = target,
                                .explained = false},
                               asked.mandate, plan.history, forecasts, asked.beliefs, result);
  return result;
}

Vector filled_weights(const strategy::RebalanceResult& result, const Vector& held) {
  const trade::PricedAccount& account = result.account.value();
  return Vector::NullaryExpr(held.size(), [&](Index i) {
    const double shares = result.shares_after[i];
    return shares == result.shares_before[i] ? held[i] : shares * account.positions[i].share_value / account.value;
  });
}

}  // namespace ballast::evaluate

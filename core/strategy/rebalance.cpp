#include "core/strategy/rebalance.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/mandate/final_check.h"
#include "core/strategy/decide.h"
#include "core/trade/order_check.h"

namespace ballast::strategy {
namespace {

std::vector<std::string> held_assets(const RebalanceRequest& request) {
  std::set<std::string> held;
  for (const auto& entry : request.held_weights) held.insert(entry.first);
  if (request.account) {
    for (const trade::Holding& holding : request.account->holdings) held.insert(holding.asset);
    for (const trade::Holding& order : request.account->open_orders) held.insert(order.asset);
  }
  return {held.begin(), held.end()};
}

Vector given_weights(const RebalanceRequest& request, const std::vector<std::string>& assets) {
  Vector weights = Vector::Zero(std::ssize(assets));
  for (const auto& [asset, weight] : request.held_weights) {
    const auto i = index_of(assets, asset);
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

/// Checks what needs no prices, and then finds the request's assets.
std::vector<market::SeriesPtr> checked_universe(const RebalanceRequest& request, const market::PriceHistory& history) {
  if (request.account && !request.held_weights.empty()) {
    throw InvalidInput("INVALID_ACCOUNT", "give the holdings as an account or as held_weights, not both");
  }
  if (request.max_age_days < 0 || request.max_age_days > 366) {
    throw InvalidInput("INVALID_ARGUMENT", "max_price_age_days is {}; it must be from 0 to 366", request.max_age_days);
  }
  const std::vector<std::string> held = held_assets(request);
  std::vector<market::SeriesPtr> assets = universe(history, request.assets.empty() ? held : request.assets);
  check_mandate(request.mandate, history, held);
  return assets;
}

/// Everything of the result but its orders.
void report_target(const RebalanceRequest& request, const Decision& decision, const Beliefs& beliefs,
                   RebalanceResult& result) {
  const mandate::Problem& problem = decision.problem;
  const Vector& weights = decision.weights;
  const Vector trades = weights - problem.held;
  result.weights = weights;
  result.regime = decision.regime();
  result.in_sample = decision.in_sample;
  result.risk_contributions = problem.risk.risk_contributions(weights);
  result.volatility_before = problem.risk.annual_volatility(problem.held);
  result.volatility = result.volatility_after = problem.risk.annual_volatility(weights);
  if (problem.mandate.benchmark.size() > 0)
    result.tracking_error = problem.risk.annual_volatility(weights - problem.mandate.benchmark);
  result.traded = trades.lpNorm<1>();
  result.cost = problem.mandate.costs.total(trades);
  result.binding = binding_limits(problem, weights);
  result.notes = decision.forecast.notes;
  if (result.goal) {
    result.goal->outlook = decision.plan.goal.value().outlook(weights, problem.risk);
  } else if (request.goal) {
    result.notes.emplace_back("Only emv pursues a goal, so the one given had no effect.");
  }
  if (const std::optional<Vector>& means = decision.plan.expected_returns) {
    result.expected_returns = 12 * *means;
    result.expected_return = 12 * (means->dot(weights) + beliefs.cash_rate * (1 - weights.sum()));
  } else if (beliefs.expected_returns || !beliefs.views.empty()) {
    result.notes.push_back(result.strategy.name +
                           " does not use expected returns or views, so those given had no effect.");
  }
  if (problem.mandate.risk_budgets.size() > 0 && result.strategy.name != "equal-risk") {
    result.notes.emplace_back("Only equal-risk uses risk budgets, so those given had no effect.");
  }
  if (!decision.plan.note.empty()) result.notes.push_back(decision.plan.note);
  if (decision.in_sample) result.notes.emplace_back("In sample: the model has seen prices after this date.");
}

void add_orders(const RebalanceRequest& request, const Decision& decision, double cash_reserve,
                RebalanceResult& result) {
  const trade::PricedAccount& account = result.account.value();
  trade::Execution execution = trade::make_orders(decision.problem, account, decision.weights);
  std::vector<trade::Holding> orders;
  result.traded = 0;
  for (const trade::Order& order : execution.orders) {
    orders.push_back({order.asset, order.shares});
    result.traded += std::abs(order.shares) * order.price / account.value;
  }
  mandate::require_none(trade::breaches({request.account.value(), request.mandate, result.strategy.default_limits,
                                         result.assets, account.prices, decision.problem.risk, cash_reserve},
                                        orders));
  result.volatility_after = decision.problem.risk.annual_volatility(execution.weights);
  result.cost = execution.cost / account.value;
  result.notes.insert(result.notes.end(), account.notes.begin(), account.notes.end());
  result.notes.insert(result.notes.end(), execution.notes.begin(), execution.notes.end());
  result.execution = std::move(execution);
}

/// Decides, and fills in the result, whose strategy, holdings and goal are set.
///
/// A cash buffer is an amount, and limits are shares of what is left after costs, which depend on the decision. So the
/// costs are bounded first, at the dearest rate, by selling everything and buying twice the account. A target that is
/// levered so far that it comes near that bound is decided again under a higher one.
void decide_and_order(const RebalanceRequest& request, forecast::ForecastCache& market, const Beliefs& beliefs,
                      RebalanceResult& result) {
  const double buffer = result.account ? request.account.value().cash_buffer / result.account->value : 0;
  double cost_bound = 0;
  if (buffer > 0) {
    const mandate::CostModel costs(request.mandate, result.assets);
    cost_bound = costs.proportional_rates().maxCoeff() * (2 + result.before.lpNorm<1>());
  }
  for (;;) {
    if (cost_bound >= 1) throw Refused("INFEASIBLE", "costs could take the whole account, and with it cash_buffer");
    const double reserve = buffer / (1 - cost_bound);
    const mandate::CompiledMandate compiled =
        mandate::compile(request.mandate, result.assets, result.strategy.default_limits, reserve);
    const Decision decision = decide(result.strategy, market,
                                     {.mandate = request.mandate,
                                      .compiled = compiled,
                                      .beliefs = beliefs,
                                      .held = result.before,
                                      .liquidated = result.account ? result.account->liquidated_weight() : 0,
                                      .cash_reserve = reserve,
                                      .goal = result.goal ? std::optional(result.goal->goal) : std::nullopt,
                                      .allow_in_sample = request.in_sample});
    if (const double cost = compiled.costs.total(decision.weights - result.before);
        buffer > 0 && cost > 0.9 * cost_bound) {
      cost_bound = 1.25 * cost;
      continue;
    }
    report_target(request, decision, beliefs, result);
    if (result.account) add_orders(request, decision, reserve, result);
    return;
  }
}

}  // namespace

Rebalancer::Rebalancer(const RebalanceRequest& request, const market::PriceHistory& history, ModelLookup lookup)
    : request_(request),
      history_(history),
      lookup_(std::move(lookup)),
      assets_(checked_universe(request, history)),
      beliefs_(match_beliefs(request.beliefs, names_of(assets_))),
      market_({assets_, request.as_of, std::nullopt, history.indicators()}, request.max_age_days) {}

RebalanceResult Rebalancer::by(const std::string& strategy_text) {
  RebalanceResult result{.strategy = make_strategy(strategy_text, lookup_), .assets = market_.view().names()};
  for (const market::SeriesPtr& series : assets_)
    result.price_dates.push_back(series->last_row(request_.as_of).value_or(market::Row{}).date);
  if (request_.account) {
    result.account = trade::price_account(*request_.account, result.assets, request_.mandate,
                                          {history_, request_.as_of, request_.max_age_days});
  }
  result.before = result.account ? result.account->weights() : given_weights(request_, result.assets);
  if (result.strategy.default_goal) {
    result.goal = resolve_goal(request_.goal.value_or(GoalRequest()), *result.strategy.default_goal, request_.as_of,
                               result.account ? std::optional(result.account->value) : std::nullopt);
  }
  decide_and_order(request_, market_, beliefs_, result);
  if (const auto note = price_only_note(assets_)) result.notes.push_back(*note);
  return result;
}

RebalanceResult rebalance(const RebalanceRequest& request, const market::PriceHistory& history,
                          const ModelLookup& lookup) {
  Rebalancer rebalancer(request, history, lookup);
  try {
    return rebalancer.by(request.strategy);
  } catch (const Refused& refusal) {
    if (request.fallback.empty()) throw;
    RebalanceResult result = rebalancer.by(request.fallback);
    result.fallback_reason = refusal.what();
    return result;
  }
}

}  // namespace ballast::strategy

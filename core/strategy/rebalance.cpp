#include "core/strategy/rebalance.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/allocate/risk_budget.h"
#include "core/allocate/verify.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::strategy {
namespace {

std::vector<std::string> held_assets(const Request& request) {
  std::set<std::string> held;
  for (const auto& entry : request.held_weights) held.insert(entry.first);
  if (request.account) {
    for (const allocate::Holding& holding : request.account->holdings) held.insert(holding.asset);
    for (const allocate::Holding& order : request.account->open_orders) held.insert(order.asset);
  }
  return {held.begin(), held.end()};
}

Vector given_weights(const Request& request, const std::vector<std::string>& assets) {
  Vector weights = Vector::Zero(std::ssize(assets));
  for (const auto& [asset, weight] : request.held_weights) {
    const auto i = allocate::position_of(assets, asset);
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

/// The request's goal, with what it leaves out taken from the strategy and the account.
GoalReport settle_goal(const Request& request, Goal goal, const std::optional<allocate::Book>& book) {
  const GoalRequest asked = request.goal.value_or(GoalRequest());
  goal.start = asked.start.value_or(request.as_of);
  goal.months = asked.months.value_or(goal.months);
  goal.annual_return = asked.annual_return.value_or(goal.annual_return);
  if (goal.months < 1 || goal.months > kLongestGoalMonths)
    throw InvalidInput("INVALID_GOAL", "the goal's horizon is {} months; it must be from 1 to {}", goal.months,
                       kLongestGoalMonths);
  if (!(goal.annual_return >= -0.5 && goal.annual_return <= 1)) {
    throw InvalidInput(
        "INVALID_GOAL",
        "the goal's target return is {}; give a year's as a fraction from -0.5 to 1, such as 0.07 for 7%",
        goal.annual_return);
  }
  if (request.as_of < goal.start || request.as_of >= goal.end()) {
    throw InvalidInput("INVALID_GOAL", "the goal runs from {} to {}, so it has no decision for {}; set a new goal",
                       to_string(goal.start), to_string(goal.end()), to_string(request.as_of));
  }
  if (book && asked.wealth)
    throw InvalidInput("INVALID_GOAL", "the account gives the present wealth; leave it out of the goal");
  const std::optional<double> wealth = book ? book->value : asked.wealth;
  if (goal.start < request.as_of && (!asked.start_wealth || !wealth)) {
    throw InvalidInput("INVALID_GOAL",
                       "a goal that has begun needs its starting wealth, and an account or the present wealth");
  }
  const double start_wealth = asked.start_wealth.value_or(wealth.value_or(1));
  goal.growth = wealth.value_or(start_wealth) / start_wealth;
  if (!(start_wealth > 0 && goal.growth >= 1e-3 && goal.growth <= 1e6)) {
    throw InvalidInput("INVALID_GOAL",
                       "the goal's wealth goes from {} to {}; both must be positive amounts of the same money",
                       start_wealth, wealth.value_or(start_wealth));
  }
  return {goal, start_wealth, {}};
}

void explain(const Decision& decision, const Beliefs& beliefs, Rebalanced& result) {
  const allocate::Problem& problem = decision.problem;
  const Vector& weights = decision.weights;
  result.weights = weights;
  result.regime = decision.regime;
  result.in_sample = decision.in_sample;
  result.risk_contributions = allocate::risk_contributions(problem.covariance, weights);
  result.volatility_before = allocate::annual_volatility(problem.covariance, problem.held);
  result.volatility = result.volatility_after = allocate::annual_volatility(problem.covariance, weights);
  if (problem.limits.benchmark.size() > 0) {
    result.tracking_error = allocate::annual_volatility(problem.covariance, weights - problem.limits.benchmark);
  }
  result.traded = (weights - problem.held).lpNorm<1>();
  result.cost = problem.limits.cost.dot((weights - problem.held).cwiseAbs());
  result.binding = allocate::binding_limits(problem, weights);
  if (result.goal) result.goal->outlook = decision.plan.pursuer.value().outlook(weights, problem.covariance);
  if (const std::optional<Vector>& means = decision.plan.expected_returns) {
    result.expected_returns = 12 * *means;
    result.expected_return = 12 * (means->dot(weights) + beliefs.cash_rate * (1 - weights.sum()));
  } else if (beliefs.expected_returns || !beliefs.views.empty()) {
    result.notes.push_back(result.strategy.name +
                           " does not use expected returns or views, so those given had no effect.");
  }
  if (problem.limits.risk_budgets.size() > 0 && result.strategy.name != "equal-risk") {
    result.notes.emplace_back("Only equal-risk uses risk budgets, so those given had no effect.");
  }
  if (!decision.plan.note.empty()) result.notes.push_back(decision.plan.note);
  if (decision.in_sample) result.notes.emplace_back("In sample: the model has seen prices after this date.");
}

void add_orders(const Request& request, const Decision& decision, const allocate::Book& book, Rebalanced& result) {
  allocate::Execution execution = allocate::make_orders(decision.problem, book, request.mandate, decision.weights);
  result.volatility_after = allocate::annual_volatility(decision.problem.covariance, execution.weights);
  result.cost = execution.cost / book.value;
  result.traded = 0;
  for (const allocate::Order& order : execution.orders)
    result.traded += std::abs(order.shares) * order.price / book.value;
  result.notes.insert(result.notes.end(), book.notes.begin(), book.notes.end());
  result.notes.insert(result.notes.end(), execution.notes.begin(), execution.notes.end());
  result.execution = std::move(execution);
}

Rebalanced rebalance_by(const std::string& text, const Request& request, const market::PriceHistory& history,
                        const std::vector<market::SeriesPtr>& assets, const ModelLookup& lookup) {
  market::MarketView view(assets, request.as_of, std::nullopt, history.indicators());
  Rebalanced result{.assets = view.names()};
  Month month(std::move(view), match_beliefs(request.beliefs, result.assets), request.max_age_days);
  result.strategy = make_strategy(text, lookup);
  for (const market::SeriesPtr& series : assets)
    result.price_dates.push_back(series->last_row(request.as_of).value_or(market::Row{}).date);

  double reserve = 0;
  double liquidated = 0;
  if (request.account) {
    result.book = allocate::open_book(*request.account, result.assets, request.mandate,
                                      {history, request.as_of, request.max_age_days});
    result.before = result.book->weights();
    liquidated = result.book->liquidated_weight();
    // The floor is a share of what is left after costs, which may be a little less than the account is worth now.
    double rate = 0;
    for (const std::string& asset : result.assets) rate = std::max(rate, allocate::cost_rate(request.mandate, asset));
    reserve = request.account->cash_buffer / (result.book->value * (1 - rate * (2 + result.before.lpNorm<1>())));
  } else {
    result.before = given_weights(request, result.assets);
  }
  const allocate::Limits limits = allocate::resolve(request.mandate, result.assets, result.strategy.stance, reserve);
  Holdings holdings{result.before, liquidated};
  if (result.strategy.usual_goal) {
    result.goal = settle_goal(request, *result.strategy.usual_goal, result.book);
    holdings.goal = result.goal->goal;
  }
  const Decision decision = decide(result.strategy, month, limits, holdings, request.in_sample);
  result.notes = month.forecast(result.strategy).notes;
  if (request.goal && !result.goal)
    result.notes.emplace_back("Only emv pursues a goal, so the one given had no effect.");
  explain(decision, month.beliefs(), result);
  if (result.book) add_orders(request, decision, *result.book, result);
  if (const auto note = price_only_note(assets)) result.notes.push_back(*note);
  return result;
}

}  // namespace

void check_mandate(const allocate::Mandate& mandate, const market::PriceHistory& history,
                   const std::vector<std::string>& also_known) {
  allocate::validate(mandate);
  for (const std::string& name : allocate::named_assets(mandate)) {
    if (history.find(name) || std::ranges::find(also_known, name) != also_known.end()) continue;
    try {
      std::ignore = history.get(name);
    } catch (const NotFound& error) {  // a misspelt name would otherwise lift its limit
      throw NotFound(error.reason(), "mandate: {}", error.what());
    }
  }
}

std::optional<std::string> price_only_note(const std::vector<market::SeriesPtr>& assets) {
  std::vector<std::string> names;
  for (const market::SeriesPtr& series : assets) {
    if (series->info().price_only) names.push_back(series->name());
  }
  if (names.empty()) return std::nullopt;
  return "Price-only, so their returns lack dividends: " + listed(names, names.size()) + ".";
}

Rebalanced rebalance(const Request& request, const market::PriceHistory& history, const ModelLookup& lookup) {
  if (request.account && !request.held_weights.empty()) {
    throw InvalidInput("INVALID_ACCOUNT", "give the holdings as an account or as held_weights, not both");
  }
  if (request.max_age_days < 0 || request.max_age_days > 366) {
    throw InvalidInput("INVALID_ARGUMENT", "max_price_age_days is {}; it must be from 0 to 366", request.max_age_days);
  }
  const std::vector<std::string> held = held_assets(request);
  const std::vector<market::SeriesPtr> assets = universe(history, request.assets.empty() ? held : request.assets);
  check_mandate(request.mandate, history, held);
  try {
    return rebalance_by(request.strategy, request, history, assets, lookup);
  } catch (const Refused& refusal) {
    if (request.fallback.empty()) throw;
    Rebalanced result = rebalance_by(request.fallback, request, history, assets, lookup);
    result.fallback_reason = refusal.what();
    return result;
  }
}

}  // namespace ballast::strategy

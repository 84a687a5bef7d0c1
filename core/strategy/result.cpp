#include "core/strategy/result.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/allocate/bands.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/strategy/universe.h"

namespace ballast::strategy {
namespace {

void explain_risk(const mandate::Problem& problem, RebalanceResult& result) {
  const forecast::RiskModel& risk = problem.risk;
  result.risk_contributions = risk.risk_contributions(result.after);
  result.volatility_before = risk.annual_volatility(result.before);
  result.volatility = risk.annual_volatility(result.weights);
  result.volatility_after = result.execution ? risk.annual_volatility(result.after) : result.volatility;
  const forecast::RiskAttribution attribution(risk);
  result.risk_split = attribution.split(result.after);
  if (result.execution) result.tracking_error_to_target = risk.annual_volatility(result.after - result.weights);
  if (const Vector& benchmark = problem.mandate.benchmark; benchmark.size() > 0) {
    result.tracking_error = risk.annual_volatility(result.weights - benchmark);
    result.tracking_error_after = risk.annual_volatility(result.after - benchmark);
    result.tracking_error_split = attribution.split(result.after - benchmark);
  }
}

void explain_trading(const mandate::Problem& problem, RebalanceResult& result) {
  result.shares_before = result.shares_after = Vector::Zero(problem.size());
  if (!result.execution) {
    const Vector trades = result.weights - result.before;
    result.traded = trades.lpNorm<1>();
    result.cost = problem.costs.total(trades);
    result.binding = binding_limits(problem, result.weights, trades);
    return;
  }
  const trade::PricedAccount& account = result.account.value();
  for (Index i = 0; i < problem.size(); ++i) result.shares_before[i] = account.positions[i].shares;
  result.shares_after = result.execution->shares;
  for (const trade::Order& order : result.execution->orders) result.traded += std::abs(order.value) / account.value;
  result.cost = result.execution->cost / account.value;
  result.binding = result.execution->binding;
}

/// The weights before are shares of the account once money has moved, so that they can be compared with the target. Its
/// risk before is that of the account as it stood.
void explain_flow(const RebalanceRequest& request, RebalanceResult& result) {
  if (!result.account || request.account.value().deposit == 0) return;
  const double deposit = request.account.value().deposit;
  const double value = result.account->value;
  result.volatility_before *= value > deposit ? value / (value - deposit) : 0;
  result.notes.push_back(std::format("The weights before are shares of the account after the {} of {:.2f}.",
                                     deposit > 0 ? "deposit" : "withdrawal", std::abs(deposit)));
}

void note_outside_bands(const mandate::CompiledMandate& mandate, RebalanceResult& result) {
  std::vector<std::string> outside;
  for (Index i = 0; i < result.after.size(); ++i) {
    if (allocate::is_outside_band(mandate, result.ideal[i], result.after[i])) outside.push_back(result.assets[i]);
  }
  if (!outside.empty()) result.notes.push_back("Still outside their bands: " + listed(outside) + ".");
}

/// Says which of the caller's inputs were used, and which had no effect.
void explain_inputs(const RebalanceRequest& request, const Beliefs& beliefs, RebalanceResult& result) {
  const std::string& name = result.strategy.name;
  if (!request.beliefs.covariance.empty()) result.own_estimates.emplace_back("covariance");
  if (!request.beliefs.factor_model.empty()) result.own_estimates.emplace_back("factor_model");
  if (result.expected_returns) {
    if (beliefs.expected_returns) result.own_estimates.emplace_back("expected_returns");
    if (!beliefs.views.empty()) result.own_estimates.emplace_back("views");
  } else if (beliefs.expected_returns || !beliefs.views.empty()) {
    result.notes.push_back(name + " does not use expected returns or views, so those given had no effect.");
  }
  if (!result.own_estimates.empty()) {
    std::string used = listed(result.own_estimates);
    std::ranges::replace(used, '_', ' ');
    result.notes.push_back("This rests on your own estimates: " + used + ".");
  }
  if (request.goal && !result.goal)
    result.notes.emplace_back("Only emv pursues a goal, so the one given had no effect.");
  const bool shares_risk = name == "equal-risk" || (name == kDefaultStrategy && request.target.empty());
  if (!request.mandate.risk_budgets.empty() && !shares_risk) {
    result.notes.emplace_back(
        "Only equal-risk, and nsrdmm without a target, use risk budgets, so those given had no effect.");
  }
  if (!request.target.empty() && !result.strategy.takes_target)
    result.notes.push_back("Only the strategies target and nsrdmm follow target weights, so " + name +
                           " did not follow those given.");
}

}  // namespace

void add_figures(const RebalanceRequest& request, const Beliefs& beliefs, const Decision& decision,
                 const mandate::Problem& problem, RebalanceResult& result) {
  result.ideal = decision.ideal ? *decision.ideal : decision.plan.solve(decision.problem.without_frictions());
  result.weights = decision.weights;
  result.after = result.execution ? result.execution->weights : result.weights;
  result.regime = decision.regime();
  result.in_sample = decision.in_sample;
  result.notes = decision.forecast.notes;
  result.risk_contributions = Vector::Zero(problem.size());
  if (result.has_risk) explain_risk(problem, result);
  explain_trading(problem, result);
  if (result.goal) result.goal->outlook = decision.plan.goal.value().outlook(result.weights, problem.risk);
  if (const std::optional<Vector>& means = decision.plan.expected_returns) {
    result.expected_returns = 12 * *means;
    result.expected_return = 12 * (means->dot(result.after) + beliefs.cash_rate * (1 - result.after.sum()));
  }
  explain_inputs(request, beliefs, result);
  explain_flow(request, result);
  note_outside_bands(problem.mandate, result);
  result.notes.insert(result.notes.end(), decision.plan.notes.begin(), decision.plan.notes.end());
  if (decision.in_sample) result.notes.emplace_back("In sample: the model has seen prices after this date.");
  if (!result.execution) return;
  for (const auto* notes : {&result.account.value().notes, &result.execution->notes})
    result.notes.insert(result.notes.end(), notes->begin(), notes->end());
}

void widen(const std::vector<market::SeriesPtr>& assets, Date as_of, RebalanceResult& result) {
  std::vector<std::string> names = names_of(assets);
  std::vector<Index> places;
  places.reserve(result.assets.size());
  for (const std::string& asset : result.assets) places.push_back(index_of(names, asset).value());
  // An asset that played no part does not move the decision's price date.
  Date latest = Date::min();
  for (const Index i : places) latest = std::max(latest, assets[i]->last_row(as_of).value_or(market::Row{}).date);
  for (const market::SeriesPtr& series : assets)
    result.price_dates.push_back(std::min(latest, series->last_row(as_of).value_or(market::Row{latest}).date));
  if (names.size() == places.size()) return;

  const auto spread = [&](Vector& values) {
    Vector wide = Vector::Zero(std::ssize(names));
    wide(places) = values;
    values = std::move(wide);
  };
  for (Vector* values : {&result.before, &result.ideal, &result.weights, &result.after, &result.shares_before,
                         &result.shares_after, &result.risk_contributions}) {
    spread(*values);
  }
  if (result.expected_returns) spread(*result.expected_returns);
  if (result.explanation) {
    for (Vector* part : result.explanation->changes.parts()) spread(*part);
    if (result.explanation->learning_effect) spread(*result.explanation->learning_effect);
  }
  if (result.account) {
    std::vector<trade::Position> positions;
    positions.reserve(names.size());
    for (const std::string& name : names) positions.push_back({.asset = name});
    for (std::size_t i = 0; i < places.size(); ++i) positions[places[i]] = std::move(result.account->positions[i]);
    result.account->positions = std::move(positions);
    spread(result.execution.value().shares);
    spread(result.execution.value().weights);
  }
  result.assets = std::move(names);
}

}  // namespace ballast::strategy

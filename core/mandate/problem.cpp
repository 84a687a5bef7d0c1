#include "core/mandate/problem.h"

#include <algorithm>
#include <cmath>

#include "core/base/text.h"

namespace ballast::mandate {
namespace {

/// A holding that may not be traded, and passes a bound by less than this, is there by rounding error and may stay.
constexpr double kDriftTolerance = 1e-10;
/// The error of summing weights.
constexpr double kRoundingError = 1e-12;

std::string limit_name(const char* key, const std::string& owner, double limit) {
  return key + (owner.empty() ? "" : " of " + owner) + " (" + percent(limit) + ")";
}

/// Calls `visit(excess, routine, name)` for every limit. `excess` is how far the limit is passed; `routine` marks one
/// that is not worth reporting when it is merely reached; and `name` makes its name on demand.
template <class Visit>
void visit_limits(const Problem& problem, const Vector& weights, const Vector& trades, const Visit& visit) {
  const CompiledMandate& mandate = problem.mandate;
  const auto bound = [&](const char* key, const std::string& owner, double excess, double limit, bool routine = false) {
    if (std::isfinite(limit)) visit(excess, routine, [&] { return limit_name(key, owner, limit); });
  };
  for (Index i = 0; i < weights.size(); ++i) {
    const std::string& asset = mandate.assets[i];
    bound("min_weight", asset, mandate.min_weights[i] - weights[i], mandate.min_weights[i],
          mandate.min_weights[i] == 0);
    bound("max_weight", asset, weights[i] - mandate.max_weights[i], mandate.max_weights[i]);
    const bool frozen = !mandate.may_buy[i] && !mandate.may_sell[i];
    if (frozen) visit(std::abs(trades[i]), false, [&] { return "frozen " + asset; });
    if (!frozen && !mandate.may_buy[i]) visit(trades[i], false, [&] { return "do_not_buy " + asset; });
    if (!frozen && !mandate.may_sell[i]) visit(-trades[i], false, [&] { return "do_not_sell " + asset; });
  }
  for (const Constraint& constraint : problem.constraints) {
    const double value = evaluate(constraint, problem.risk, weights, trades);
    const double lower = constraint.lower;
    const double upper = constraint.upper;
    if (&constraint == &problem.constraints.front()) {
      bound("min_net", {}, lower - value, lower, lower == upper || !mandate.states_min_net);
      visit(value - upper, upper == 1 || upper == 0, [&] {
        return upper > 1 ? limit_name(constraint.key, {}, upper) : limit_name("the cash floor", {}, 1 - upper);
      });
    } else if (constraint.measure == Measure::weighted_sum) {
      bound("min_weight", constraint.subject, lower - value, lower);
      bound(constraint.key, constraint.subject, value - upper, upper);
    } else {
      bound(constraint.key, {}, value - upper, constraint.stated_limit());
    }
  }
}

}  // namespace

Problem::Problem(const CompiledMandate& compiled, const Vector& holdings, const forecast::RiskModel& risk_model,
                 double liquidated, double value_after_costs)
    : mandate(compiled),
      held(holdings),
      risk(risk_model),
      lower(compiled.min_weights),
      upper(compiled.max_weights),
      constraints(compiled.constraints),
      costs(compiled.costs),
      liquidated_(liquidated),
      value_after_costs_(value_after_costs) {
  for (Index i = 0; i < size(); ++i) {
    if (!mandate.may_buy[i]) upper[i] = std::min(upper[i], held[i]);
    if (!mandate.may_sell[i]) lower[i] = std::max(lower[i], held[i]);
    if (lower[i] > upper[i] && lower[i] - upper[i] < kDriftTolerance) lower[i] = upper[i] = held[i];
  }
  set_trading_cap();
}

void Problem::set_trading_cap() {
  const auto cap = std::ranges::find(constraints, Measure::traded, &Constraint::measure);
  if (cap == constraints.end()) return;
  const Constraint& net = constraints.front();
  const double stated = cap_on(mandate.constraints, Measure::traded);
  const double invested = value_after_costs_ * held.sum() + liquidated_;
  const double to_invest = std::max(0.0, net.lower - invested);
  const double to_raise = std::max(0.0, invested - net.upper);
  // However low the cap is, cash can be raised, and with it the cost of raising it.
  const double tradable = std::max(stated + to_invest + to_raise, to_raise / (1 - costs.highest_rate()));
  cap->upper = (tradable - std::abs(liquidated_)) / value_after_costs_;
  cap->allowance = cap->upper - stated;
}

void Problem::lower_net_floor(double floor) {
  if (mandate.states_min_net || floor >= constraints.front().lower) return;
  constraints.front().lower = floor;
  set_trading_cap();
}

Problem Problem::for_rounding() const {
  Problem rounding = *this;
  if (Constraint& net = rounding.constraints.front(); net.lower == net.upper || !mandate.states_min_net)
    net.lower = -kInfinity;
  return rounding;
}

Problem Problem::without_frictions() const {
  Problem frictionless = *this;
  frictionless.costs = CostModel(size(), 0);
  std::erase_if(frictionless.constraints,
                [](const Constraint& constraint) { return constraint.measure == Measure::traded; });
  return frictionless;
}

double evaluate(const Constraint& constraint, const forecast::RiskModel& risk, const Vector& weights,
                const Vector& trades) {
  switch (constraint.measure) {
    case Measure::weighted_sum:
      return constraint.vector.dot(weights);
    case Measure::gross:
      return weights.lpNorm<1>();
    case Measure::traded:
      return trades.lpNorm<1>();
    case Measure::volatility:
      return risk.annual_volatility(weights - constraint.vector);
  }
  return NAN;
}

bool is_feasible(const Problem& problem, const Vector& weights) {
  if (!(weights.array() >= problem.lower.array() && weights.array() <= problem.upper.array()).all()) return false;
  const Vector trades = weights - problem.held;
  return std::ranges::all_of(problem.constraints, [&](const Constraint& constraint) {
    const double value = evaluate(constraint, problem.risk, weights, trades);
    return constraint.lower - value <= kRoundingError && value - constraint.upper <= kRoundingError;
  });
}

std::vector<std::string> violated_limits(const Problem& problem, const Vector& weights, const Vector& trades) {
  std::vector<std::string> violated;
  visit_limits(problem, weights, trades, [&](double excess, bool, const auto& name) {
    if (!(excess <= kLimitTolerance)) violated.push_back(name());
  });
  return violated;
}

std::vector<std::string> binding_limits(const Problem& problem, const Vector& weights, const Vector& trades,
                                        double room) {
  std::vector<std::string> binding;
  visit_limits(problem, weights, trades, [&](double excess, bool routine, const auto& name) {
    if (excess > -room && !routine) binding.push_back(name());
  });
  return binding;
}

}  // namespace ballast::mandate

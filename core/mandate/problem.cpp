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
/// A limit with less room than this is reached. It is well above the error that the solvers leave.
constexpr double kBindingRoom = 1e-7;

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
      bound("min_net", {}, lower - value, lower, lower == upper);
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
                 double liquidated)
    : mandate(compiled),
      held(holdings),
      risk(risk_model),
      lower(compiled.min_weights),
      upper(compiled.max_weights),
      constraints(compiled.constraints) {
  for (Index i = 0; i < size(); ++i) {
    if (!mandate.may_buy[i]) upper[i] = std::min(upper[i], held[i]);
    if (!mandate.may_sell[i]) lower[i] = std::max(lower[i], held[i]);
    if (lower[i] > upper[i] && lower[i] - upper[i] < kDriftTolerance) lower[i] = upper[i] = held[i];
  }
  const double invested = held.sum() + liquidated;
  const double cash_to_move = std::abs(invested - std::clamp(invested, mandate.net().lower, mandate.net().upper));
  for (Constraint& constraint : constraints) {
    if (constraint.measure != Measure::traded) continue;
    constraint.allowance = cash_to_move - std::abs(liquidated);
    constraint.upper = constraint.upper + cash_to_move - std::abs(liquidated);
  }
}

Problem Problem::for_rounding() const {
  Problem rounding = *this;
  if (Constraint& net = rounding.constraints.front(); net.lower == net.upper) net.lower = -kInfinity;
  return rounding;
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

std::vector<std::string> binding_limits(const Problem& problem, const Vector& weights) {
  std::vector<std::string> binding;
  visit_limits(problem, weights, weights - problem.held, [&](double excess, bool routine, const auto& name) {
    if (excess > -kBindingRoom && !routine) binding.push_back(name());
  });
  return binding;
}

}  // namespace ballast::mandate

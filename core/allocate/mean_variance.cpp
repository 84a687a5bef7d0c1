#include "core/allocate/mean_variance.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/minimise.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/solve/root.h"

namespace ballast::allocate {
namespace {

using mandate::Measure;
using mandate::Problem;

/// With costs or a cap most weights stay where they are; without, most end on their lower bound, or none has one.
Vector likely_start(const Problem& problem) {
  if (std::isfinite(problem.cap(Measure::traded)) || !problem.costs.is_free()) return problem.held;
  return Vector::Zero(problem.size());
}

bool has_bounded_leverage(const Problem& problem) {
  return problem.lower.allFinite() || std::isfinite(problem.cap(Measure::gross));
}

/// The weights with the highest expected return. A risk term of a ten-millionth of the returns' size makes them unique.
Vector max_return(const Problem& problem, const Vector& mean, double cost_weight) {
  const double risk_weight = 1e-7 * mean.cwiseAbs().maxCoeff() / std::max(problem.risk.variances().maxCoeff(), 1e-12);
  return minimise(problem, {risk_weight, -mean, cost_weight}, likely_start(problem));
}

}  // namespace

Vector mean_variance(const Problem& problem, const Vector& mean, double risk_aversion) {
  return minimise(problem, {2 * risk_aversion, -mean}, likely_start(problem));
}

Vector for_target_return(const Problem& problem, const Vector& excess, double cash_rate, double target,
                         double risk_aversion) {
  const Vector none = Vector::Zero(problem.size());
  Vector safest = mean_variance(problem, none, risk_aversion);
  if (cash_rate + excess.dot(safest) >= target) return safest;
  if (has_bounded_leverage(problem)) {
    const double most = cash_rate + excess.dot(max_return(problem, excess, 0));
    if (most < target) {
      throw Refused("INFEASIBLE", "the highest attainable expected return is {} a year, but target_return is {}",
                    percent(12 * most), percent(12 * target));
    }
  }
  // The row is scaled to coefficients of order one, like the others, since the solver's tolerances are absolute.
  const double scale = 1 / std::max(excess.cwiseAbs().maxCoeff(), 1e-12);
  Problem floored = problem;
  floored.constraints.push_back({Measure::weighted_sum, "the scaled expected return", "target_return", scale * excess,
                                 scale * (target - cash_rate), kInfinity});
  return minimise(floored, {2 * risk_aversion, none}, safest);
}

Vector for_target_volatility(const Problem& problem, const Vector& mean, double target) {
  Problem capped = problem;
  mandate::Constraint cap = mandate::volatility_cap(problem.size(), target);
  const auto first = std::ranges::find(capped.constraints, Measure::volatility, &mandate::Constraint::measure);
  if (first != capped.constraints.end() && first->vector == cap.vector) {
    first->upper = std::min(first->upper, target);
  } else {
    capped.constraints.insert(first, std::move(cap));
  }
  // Without a bound on leverage the search needs a minimum to start from, which the least risk aversion gives it.
  return has_bounded_leverage(capped) ? max_return(capped, mean, 1) : mean_variance(capped, mean, 1e-3);
}

// The best ratio lies on the mean-variance frontier, at the risk aversion g for which 2 g variance = gain. The ratio
// rises with g before that point and falls after it. The search is over ln g, from where a typical asset would balance
// the two, in steps that start by doubling g and reach a factor of e^16 either way.
Vector max_sharpe(const Problem& problem, const Vector& excess) {
  Vector weights = likely_start(problem);
  const auto gain = [&] { return excess.dot(weights); };
  const auto overshoot = [&](double log_aversion) {
    const double aversion = std::exp(log_aversion);
    weights = minimise(problem, {2 * aversion, -excess, 0}, weights);
    const double penalty = 2 * aversion * problem.risk.variance(weights);
    // Where the weights merely scale with g, every point is a root. A bias of three tolerances picks the one that is
    // most invested.
    return (penalty - gain() + 1e-18) / (penalty + std::abs(gain()) + 1e-18) + 3e-9;
  };
  const double first = std::log(std::max(excess.cwiseAbs().maxCoeff(), 1e-9) / problem.risk.variances().mean());
  overshoot(solve::find_root(overshoot, first, 0.7, 16, 1e-9).at);
  if (gain() > 0) return weights;
  throw Refused("NO_POSITIVE_RETURN",
                "no portfolio inside the mandate is expected to earn more than the cash rate, so the best Sharpe "
                "ratio would reward risk; use min-variance, or other expected returns");
}

Vector max_diversification(const Problem& problem) {
  constexpr double kMonthlySharpe = 0.1;  // Any positive figure gives the same weights.
  return max_sharpe(problem, kMonthlySharpe * problem.risk.variances().cwiseSqrt());
}

}  // namespace ballast::allocate

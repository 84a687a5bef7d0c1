#include "core/allocate/frictions.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/minimise.h"
#include "core/base/errors.h"

namespace ballast::allocate {

Vector between_holdings_and(const Vector& ideal, const mandate::Problem& problem, const Allocator& allocator) {
  const Vector trades = ideal - problem.held;
  mandate::Problem narrowed = problem;
  narrowed.lower = problem.lower.cwiseMax(problem.held.cwiseMin(ideal)).cwiseMin(ideal);
  narrowed.upper = problem.upper.cwiseMin(problem.held.cwiseMax(ideal)).cwiseMax(ideal);
  // The ideal may be the only point left, and meets the constraints only to a solver's tolerance.
  for (mandate::Constraint& constraint : narrowed.constraints) {
    if (constraint.measure == mandate::Measure::traded) continue;
    const double value = evaluate(constraint, problem.risk, ideal, trades);
    constraint.lower = std::min(constraint.lower, value);
    constraint.upper = std::max(constraint.upper, value);
  }
  // If the ideal only buys or only sells, and the net weight is fixed, there is nothing to choose.
  const mandate::Constraint& net = problem.constraints.front();
  const bool one_way = trades.minCoeff() >= 0 || trades.maxCoeff() <= 0;
  const double cap = problem.cap(mandate::Measure::traded);
  if (one_way && net.lower == net.upper && trades.lpNorm<1>() <= cap + 1e-12) return ideal;
  try {
    return allocator(narrowed);
  } catch (const Refused&) {
    if (!std::isfinite(cap)) throw;
    return allocator(problem);
  }
}

Vector track_at_least_cost(const mandate::Problem& problem, const Vector& ideal, double risk_aversion) {
  return minimise(problem, {2 * risk_aversion, -2 * risk_aversion * problem.risk.times(ideal)}, problem.held);
}

}  // namespace ballast::allocate

#include "core/allocate/minimise.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/diagnosis.h"
#include "core/allocate/verify.h"
#include "core/base/errors.h"
#include "core/base/root.h"
#include "core/base/text.h"

namespace ballast::allocate {
namespace {

using Solver = std::function<Vector(const Objective&)>;

/// A cap on the volatility of weights - centre.
struct Cap {
  const char* what;
  const char* field;
  double limit;
  const Vector& centre;
};

/// Meets the cap by blending the objective with the capped variance. Each blend is the Lagrangian for some
/// multiplier, and the volatility falls as the variance's share rises, to its least at a share of one.
Vector solve_within(const Cap& cap, const Matrix& covariance, const Objective& objective, const Solver& solve) {
  Vector best = solve(objective);
  if (!std::isfinite(cap.limit)) return best;
  const auto excess_of = [&](const Vector& weights) {
    return annual_volatility(covariance, weights - cap.centre) - cap.limit;
  };
  const double unconstrained = excess_of(best);
  if (unconstrained <= 0) return best;

  const Vector pull = covariance * cap.centre;
  const double size = objective.quadratic.trace() + objective.linear.lpNorm<1>() + objective.cost.sum();
  const double scale = std::max(size, 1e-12) / covariance.trace();
  const auto excess_at = [&](double share) {
    Vector weights = solve({(1 - share) * objective.quadratic + share * scale * covariance,
                            (1 - share) * objective.linear - share * scale * pull, (1 - share) * objective.cost});
    const double excess = excess_of(weights);
    if (excess <= 0 || share == 1) best = std::move(weights);
    return excess;
  };
  const double least = excess_at(1);
  if (least > kLimitTolerance / 2) {
    throw Refused("INFEASIBLE", "the lowest attainable {} is {}, but {} is {}", cap.what, percent(least + cap.limit),
                  cap.field, percent(cap.limit));
  }
  if (least < 0) narrow_root(excess_at, {0, unconstrained}, {1, least}, 1e-9);
  return best;
}

}  // namespace

Vector minimise(const Problem& problem, std::span<const Row> rows, const Objective& objective, const Vector& start) {
  const Limits& limits = problem.limits;
  Vector last = start;
  const auto within_rows = [&](const Objective& blend) {
    auto weights = solve_quadratic(problem, rows, blend, last);
    if (!weights) explain_infeasibility(problem);
    return last = std::move(*weights);
  };
  if (!std::isfinite(limits.max_volatility) && !std::isfinite(limits.max_tracking_error)) return within_rows(objective);
  const Vector cash = Vector::Zero(problem.size());
  const auto within_volatility = [&](const Objective& blend) {
    return solve_within({"volatility", "max_volatility", limits.max_volatility, cash}, problem.covariance, blend,
                        within_rows);
  };
  return solve_within({"tracking error", "max_tracking_error", limits.max_tracking_error, limits.benchmark},
                      problem.covariance, objective, within_volatility);
}

Vector minimise(const Problem& problem, const Objective& objective, const Vector& start) {
  return minimise(problem, problem.limits.rows, objective, start);
}

Vector nearest(const Problem& problem, const Vector& proposal) {
  if (!proposal.allFinite()) throw InternalError("CHECK_FAILED", "the strategy proposed weights that are not numbers");
  // A cash floor scales a proposal; it is no reason to tilt it toward volatile assets that would track it better.
  const Row& net = problem.limits.net();
  const double total = proposal.sum();
  const double allowed = std::clamp(total, net.lower, net.upper);
  const bool scaled = total > 1e-6 && allowed >= 0 && std::abs(allowed - total) > 1e-12;
  Vector target = scaled ? Vector(proposal * (allowed / total)) : proposal;
  if (satisfies(problem, target)) return target;

  Objective distance{problem.covariance, {}, Vector::Zero(problem.size())};
  distance.quadratic.diagonal().array() += 1e-8 * problem.covariance.diagonal().mean() + 1e-14;  // one nearest point
  distance.linear = -distance.quadratic * target;
  return minimise(problem, distance,
                  std::isfinite(problem.tradable) && !problem.held.isZero(0) ? problem.held : target);
}

Vector with_no_trade_band(const Problem& problem, const std::function<Vector(const Problem&)>& allocator) {
  Vector weights = allocator(problem);
  if (problem.limits.no_trade_band == 0) return weights;
  Problem narrowed = problem;
  std::vector<bool> settled(problem.size(), false);
  int failures = 0;
  for (Index most = problem.size(); failures < 40;) {
    std::vector<std::pair<double, Index>> small;
    for (Index i = 0; i < problem.size(); ++i) {
      const double trade = std::abs(weights[i] - problem.held[i]);
      const bool may_stay = problem.held[i] >= problem.lower[i] && problem.held[i] <= problem.upper[i];
      if (!settled[i] && may_stay && trade > 0 && trade < problem.limits.no_trade_band) small.emplace_back(trade, i);
    }
    if (small.empty()) break;
    std::ranges::sort(small);
    small.resize(std::min(std::ssize(small), most));
    Problem trial = narrowed;
    for (const auto& [trade, i] : small) trial.lower[i] = trial.upper[i] = problem.held[i];
    try {
      weights = allocator(trial);
      narrowed.lower = trial.lower;
      narrowed.upper = trial.upper;
    } catch (const Refused&) {  // some of these trades are needed: try the smaller half
      ++failures;
      settled[small.front().second] = small.size() == 1;
      most = std::max<Index>(1, std::ssize(small) / 2);
    }
  }
  return weights;
}

}  // namespace ballast::allocate

#include "core/allocate/minimise.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/mandate/infeasibility.h"
#include "core/solve/quadratic.h"
#include "core/solve/root.h"

namespace ballast::allocate {
namespace {

using mandate::Constraint;
using mandate::Measure;

/// How near its cap a volatility is brought: a tenth of what the final check would let it pass the cap by.
constexpr double kCapTolerance = mandate::kLimitTolerance / 10;

/// Solves for the caps on volatility, which a quadratic program cannot hold, by a search over their multipliers. Each
/// trial is an ordinary quadratic program, started from the last one's solution.
class Minimiser {
 public:
  Minimiser(const mandate::Problem& problem, Vector start) : problem_(problem), last_(std::move(start)) {
    for (const Constraint& constraint : problem.constraints) {
      if (constraint.measure == Measure::weighted_sum)
        rows_.push_back({constraint.vector, constraint.lower, constraint.upper});
      if (constraint.measure == Measure::volatility) caps_.push_back(&constraint);
    }
  }

  Vector solve(const Objective& objective) { return within_caps(caps_, objective); }

 private:
  Vector without_caps(const Objective& objective) {
    const Vector cost_rates = objective.cost_weight * problem_.costs.proportional_rates();
    solve::QuadraticSummary summary =
        solve::solve_quadratic({.hessian = {problem_.risk.dense(), objective.risk_weight, objective.curvature},
                                .linear = objective.linear,
                                .l1_weights = cost_rates,
                                .centre = problem_.held,
                                .lower = problem_.lower,
                                .upper = problem_.upper,
                                .rows = rows_,
                                .max_distance = problem_.cap(Measure::traded),
                                .max_norm = problem_.cap(Measure::gross)},
                               last_);
    switch (summary.status) {
      case solve::QuadraticStatus::optimal:
        return last_ = std::move(summary.solution);
      case solve::QuadraticStatus::infeasible:
        mandate::explain_infeasibility(problem_);
      case solve::QuadraticStatus::unbounded:
        throw Refused("UNBOUNDED", "the positions can grow without limit; set max_gross or min_weight in the mandate");
      case solve::QuadraticStatus::not_converged:
        break;
    }
    throw InternalError("SOLVER_FAILED", "the optimiser did not converge on {} assets", problem_.size());
  }

  /// Meets the last cap, on the volatility of w - c, by minimising (1 - s) objective + s k (w - c)'C(w - c) / 2 within
  /// the other caps. That is the Lagrangian for the multiplier k s / (1 - s), so the volatility falls as s rises from
  /// 0, to its least at 1. The factor k only makes the two terms alike in size.
  Vector within_caps(std::span<const Constraint* const> caps, const Objective& objective) {
    if (caps.empty()) return without_caps(objective);
    const Constraint& cap = *caps.back();
    const auto others = caps.first(caps.size() - 1);
    const auto excess_of = [&](const Vector& weights) {
      return problem_.risk.annual_volatility(weights - cap.vector) - cap.upper;
    };
    Vector best = within_caps(others, objective);
    const double unconstrained = excess_of(best);
    if (unconstrained <= 0) return best;

    const Vector pull = problem_.risk.times(cap.vector);
    const double trace = problem_.risk.variances().sum();
    const double size = objective.risk_weight * trace + objective.curvature.sum() + objective.linear.lpNorm<1>() +
                        objective.cost_weight * problem_.costs.proportional_rates().sum();
    const double scale = std::max(size, 1e-12) / trace;
    const auto excess_at = [&](double share) {
      Vector weights = within_caps(others, {(1 - share) * objective.risk_weight + share * scale,
                                            (1 - share) * objective.linear - share * scale * pull,
                                            (1 - share) * objective.cost_weight, (1 - share) * objective.curvature});
      const double excess = excess_of(weights);
      if (excess <= 0 || share == 1) best = std::move(weights);
      return excess;
    };
    const double least = excess_at(1);
    if (least > mandate::kLimitTolerance / 2) {
      throw Refused("INFEASIBLE", "the lowest attainable {} is {}, but {} is {}", cap.subject,
                    percent(least + cap.upper), cap.key, percent(cap.upper));
    }
    if (least < 0) solve::narrow_root(excess_at, {0, unconstrained}, {1, least}, kCapTolerance);
    return best;
  }

  const mandate::Problem& problem_;
  std::vector<solve::LinearRow> rows_;
  std::vector<const Constraint*> caps_;
  Vector last_;
};

}  // namespace

Vector minimise(const mandate::Problem& problem, const Objective& objective, const Vector& start) {
  return Minimiser(problem, start).solve(objective);
}

Vector nearest(const mandate::Problem& problem, const Vector& proposal) {
  if (!proposal.allFinite()) throw InternalError("CHECK_FAILED", "the strategy proposed weights that are not numbers");
  // A cash floor scales a proposal; it is no reason to tilt it toward volatile assets that would track it better.
  const Constraint& net = problem.constraints.front();
  const double total = proposal.sum();
  const double allowed = std::clamp(total, net.lower, net.upper);
  const bool scaled = total > 1e-6 && allowed >= 0 && std::abs(allowed - total) > 1e-12;
  Vector target = scaled ? Vector(proposal * (allowed / total)) : proposal;
  if (is_feasible(problem, target)) return target;

  // A trace of squared distance makes the nearest point unique where the covariance is singular, or zero.
  const double ridge = 1e-8 * problem.risk.variances().mean() + 1e-14;
  const Objective distance{.risk_weight = 1,
                           .linear = -(problem.risk.times(target) + ridge * target),
                           .cost_weight = 0,
                           .curvature = Vector::Constant(problem.size(), ridge)};
  const bool stays_near = std::isfinite(problem.cap(Measure::traded)) && !problem.held.isZero(0);
  return minimise(problem, distance, stays_near ? problem.held : target);
}

}  // namespace ballast::allocate

#include "core/allocate/risk_budget.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/allocate/minimise.h"
#include "core/base/errors.h"
#include "core/solve/root.h"

namespace ballast::allocate {
namespace {

using mandate::Problem;

/// Sequential quadratic programming for the logarithmic barrier. At a point p, each step replaces -ln w_i by its
/// second-order model, -2 w_i / p_i + w_i^2 / (2 p_i^2) plus a constant, and solves that exactly within the limits.
class BarrierSolver {
 public:
  BarrierSolver(const Problem& problem, const Vector& budgets, const Vector& start)
      : budgets_((problem.upper.array() > problem.lower.array().max(0)).select(budgets, 0)),
        least_((budgets.array() > 0).select(1e-3 * start, 1)),
        point_(start.cwiseMax(least_)),
        weights_(start) {}

  /// Stops when no entry of the point changes by the share `tolerance`.
  const Vector& solve(const Problem& problem, double barrier, double tolerance) {
    constexpr int kMaxSteps = 60;
    for (int step = 0; step < kMaxSteps; ++step) {
      const Vector pull = barrier * budgets_.cwiseQuotient(point_);
      weights_ = minimise(problem, {1, -2 * pull, 0, pull.cwiseQuotient(point_)}, weights_);
      // The model has no pole at zero and may overshoot to it, so the point falls by at most four fifths in a step.
      const Vector next = weights_.cwiseMax(0.2 * point_).cwiseMax(least_);
      const double change =
          (budgets_.array() > 0).select((next - point_).cwiseQuotient(point_), 0).cwiseAbs().maxCoeff();
      point_ = next;
      if (change < tolerance) break;
    }
    return weights_;
  }

 private:
  Vector budgets_;  // Zero for an asset that has no room to move.
  Vector least_;    // A floor on the point, which keeps the curvature finite for a weight that the limits push to zero.
  Vector point_;
  Vector weights_;
};

}  // namespace

// Newton's method, from the solution for uncorrelated assets. The gradient is Cx - b / x, and the Hessian
// C + diag(b / x^2). A step that would change an entry by over half is damped, which keeps every entry positive.
Vector risk_budget(const forecast::RiskModel& risk, const Vector& budgets) {
  constexpr int kMaxIterations = 200;
  if (budgets.minCoeff() == 0) {
    std::vector<Index> budgeted;
    for (Index i = 0; i < budgets.size(); ++i) {
      if (budgets[i] > 0) budgeted.push_back(i);
    }
    Vector weights = Vector::Zero(budgets.size());
    weights(budgeted) = risk_budget(risk.restricted_to(budgeted), budgets(budgeted));
    return weights;
  }
  Vector x = budgets.cwiseQuotient(risk.variances()).cwiseSqrt();
  x /= std::sqrt(risk.variance(x));
  for (int iteration = 0; iteration < kMaxIterations && x.allFinite(); ++iteration) {
    Vector gradient = risk.times(x);
    gradient -= budgets.cwiseQuotient(x);
    const Vector step = risk.solve(std::move(gradient), budgets.cwiseQuotient(x.cwiseAbs2()));
    const double change = step.cwiseQuotient(x).cwiseAbs().maxCoeff();
    x -= step / (change > 0.5 ? 1 + change : 1);
    if (change < 1e-6) return x / x.sum();  // Convergence is quadratic, so the error is now about 1e-12.
  }
  throw Refused("NO_RISK", "some mix of these assets has no risk under this covariance, so risk cannot be shared out");
}

Vector risk_budget(const Problem& whole, const Vector& budgets) {
  Problem problem = whole;
  for (Index i = 0; i < budgets.size(); ++i) {
    if (budgets[i] == 0 && whole.lower[i] <= whole.upper[i])
      problem.lower[i] = problem.upper[i] = std::clamp(0.0, whole.lower[i], whole.upper[i]);
  }
  const double invested = problem.mandate.net().upper;
  Vector ideal = invested * risk_budget(problem.risk, budgets);
  if (invested <= 0) return nearest(problem, ideal);
  if (is_feasible(problem, ideal)) return ideal;

  // An infeasible mandate is refused in its own terms, before the net weight is set aside.
  std::ignore = minimise(problem, {0, Vector::Zero(ideal.size()), 0}, problem.held);
  Problem any_net = problem;
  any_net.constraints.erase(any_net.constraints.begin());

  // Without limits the barrier's weight l equals the ideal's variance, so the search starts there. It solves loosely,
  // and only the last solve, with the net weight imposed again, is tight.
  BarrierSolver solver(problem, budgets, ideal);
  const auto surplus = [&](double log_barrier) {
    return solver.solve(any_net, std::exp(log_barrier), 1e-3).sum() - invested;
  };
  const double barrier = std::exp(solve::find_root(surplus, std::log(problem.risk.variance(ideal)), 0.2, 8, 1e-6).at);
  return solver.solve(problem, barrier, 1e-5);
}

}  // namespace ballast::allocate

#include "core/allocate/risk_budget.h"

#include <cmath>

#include "core/allocate/minimise.h"
#include "core/allocate/verify.h"
#include "core/base/cholesky.h"
#include "core/base/errors.h"
#include "core/base/root.h"

namespace ballast::allocate {
namespace {

/// Newton's method under limits: each step replaces the logarithms by their quadratic model and solves that exactly.
class BarrierSteps {
 public:
  BarrierSteps(const Problem& problem, const Vector& budgets, double risk_aversion, const Vector& start)
      : problem_(problem),
        budgets_((problem.upper.array() > problem.lower.array().max(0)).select(budgets, 0)),
        least_(1e-3 * start),
        point_(start),
        weights_(start),
        aversion_(2 * risk_aversion) {}

  const Vector& solve(std::span<const Row> rows, double barrier, double tolerance) {
    for (int step = 0; step < 60; ++step) {
      const Vector pull = barrier * budgets_.cwiseQuotient(point_);
      Objective model{aversion_ * problem_.covariance, -2 * aversion_ * pull, problem_.limits.cost};
      model.quadratic.diagonal() += aversion_ * pull.cwiseQuotient(point_);
      weights_ = minimise(problem_, rows, model, weights_);
      // The model knows no pole at zero, so the point approaches zero only by degrees.
      const Vector next = weights_.cwiseMax(0.2 * point_).cwiseMax(least_);
      const double change =
          (budgets_.array() > 0).select((next - point_).cwiseQuotient(point_), 0).cwiseAbs().maxCoeff();
      point_ = next;
      if (change < tolerance) break;
    }
    return weights_;
  }

 private:
  const Problem& problem_;
  Vector budgets_;  // zero for an asset that has no room to move
  Vector least_;
  Vector point_;
  Vector weights_;
  double aversion_;
};

}  // namespace

Vector risk_budget(const Matrix& covariance, const Vector& budgets) {
  const Index n = budgets.size();
  Vector x = budgets.cwiseQuotient(covariance.diagonal()).cwiseSqrt();
  x /= std::sqrt(x.dot(covariance * x));
  Cholesky hessian(n);
  Vector step(n);
  for (int iteration = 0; iteration < 200 && x.allFinite(); ++iteration) {
    step.noalias() = covariance * x;
    step -= budgets.cwiseQuotient(x);
    hessian.clear();
    hessian.append(n, [&](Index i, Index j) { return covariance(i, j) + (i == j ? budgets[i] / (x[i] * x[i]) : 0); });
    hessian.solve(step);
    const double change = step.cwiseQuotient(x).cwiseAbs().maxCoeff();
    x -= step / (change > 0.5 ? 1 + change : 1);
    if (change < 1e-6) return x / x.sum();  // convergence is quadratic, so the error is now about 1e-12
  }
  throw Refused("NO_RISK", "some mix of these assets has no risk under this covariance, so risk cannot be shared out");
}

Vector risk_budget(const Problem& problem, const Vector& budgets, double risk_aversion) {
  const Limits& limits = problem.limits;
  const double invested = limits.net().upper;
  Vector ideal = invested * risk_budget(problem.covariance, budgets);
  if (invested <= 0) return nearest(problem, ideal);
  if (limits.cost.isZero(0) && satisfies(problem, ideal)) return ideal;

  // Refuses an infeasible mandate by its own terms, before the budget is set aside.
  std::ignore = minimise(problem, {Matrix::Zero(ideal.size(), ideal.size()), Vector::Zero(ideal.size()), limits.cost},
                         problem.held);
  BarrierSteps steps(problem, budgets, risk_aversion, ideal);
  const auto surplus = [&](double log_barrier) {
    return steps.solve(std::span(limits.rows).subspan(1), std::exp(log_barrier), 1e-3).sum() - invested;
  };
  const double first = std::log(ideal.dot(problem.covariance * ideal));
  const double barrier = std::exp(find_root(surplus, first, 0.2, 8, 1e-6).at);
  return steps.solve(limits.rows, barrier, 1e-5);
}

Vector risk_contributions(const Matrix& covariance, const Vector& weights) {
  const Vector parts = weights.cwiseProduct(covariance * weights);
  const double variance = parts.sum();
  return variance > 0 ? Vector(parts / variance) : Vector::Zero(weights.size());
}

}  // namespace ballast::allocate

#include "core/allocate/cvar.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/allocate/linear.h"
#include "core/allocate/minimise.h"
#include "core/base/errors.h"

namespace ballast::allocate {
namespace {

/// If the weights break a cap on the volatility of weights - centre, adds its tangent there and returns true.
bool add_tangent(LinearProgram& program, const Matrix& covariance, const Vector& weights, const Vector& centre,
                 double cap) {
  if (!std::isfinite(cap)) return false;
  const double volatility = annual_volatility(covariance, weights - centre);
  if (volatility <= cap * (1 + 1e-4) + 1e-9) return false;
  const Vector gradient = 12 * covariance * (weights - centre) / volatility;
  program.add_row(to_terms(gradient), -kInfinity, cap + gradient.dot(centre));
  return true;
}

}  // namespace

// Only the scenarios in the tail matter, so they are added as the weights find them.
Vector min_cvar(const Problem& problem, const RowMatrix& scenarios, double confidence) {
  constexpr int kMostTangents = 200;
  const Limits& limits = problem.limits;
  const Index n = problem.size();
  const double tail = (1 - confidence) * static_cast<double>(scenarios.rows());
  Vector weights = nearest(problem, Vector::Constant(n, 1.0 / static_cast<double>(n)));  // refuses what is infeasible

  LinearProgram program;
  add_limits(program, problem, true);
  const int threshold = program.add_variable(-kInfinity, kInfinity, 1);
  std::vector<Index> waiting(scenarios.rows());
  std::iota(waiting.begin(), waiting.end(), 0);
  double value_at_risk = -kInfinity;
  for (int round = 0;; ++round) {
    const Vector losses = -scenarios * weights;
    std::ranges::stable_sort(waiting, {}, [&](Index t) { return losses[t]; });
    int added = 0;
    for (; !waiting.empty() && added < 2 * tail + 1 && losses[waiting.back()] > value_at_risk + 1e-10; ++added) {
      Terms terms = to_terms(scenarios.row(waiting.back()));
      terms.emplace_back(threshold, 1);
      terms.emplace_back(program.add_variable(0, kInfinity, 1 / tail), 1);
      program.add_row(terms, 0, kInfinity);
      waiting.pop_back();
    }
    if (round < kMostTangents) {
      added += add_tangent(program, problem.covariance, weights, Vector::Zero(n), limits.max_volatility) ? 1 : 0;
      added += add_tangent(program, problem.covariance, weights, limits.benchmark, limits.max_tracking_error) ? 1 : 0;
    }
    if (added == 0) break;
    const auto solution = program.solve();
    if (!solution) throw InternalError("SOLVER_FAILED", "the linear program for min-cvar has no solution");
    weights = solution->head(n);
    value_at_risk = (*solution)[threshold];
  }
  return nearest(problem, weights);  // removes what the tangents and the solver's tolerance leave
}

double conditional_value_at_risk(Vector losses, double confidence) {
  std::sort(losses.begin(), losses.end(), std::greater<>());
  const double tail = (1 - confidence) * static_cast<double>(losses.size());
  double total = 0;
  for (Index t = 0; static_cast<double>(t) < tail; ++t)
    total += losses[t] * std::min(1.0, tail - static_cast<double>(t));
  return total / tail;
}

}  // namespace ballast::allocate

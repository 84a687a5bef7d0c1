#include "core/allocate/cvar.h"

#include <algorithm>
#include <numeric>

#include "core/allocate/minimise.h"
#include "core/base/errors.h"
#include "core/mandate/linear_form.h"

namespace ballast::allocate {
namespace {

/// Tangents close in on a volatility cap slowly. So they stop within this share of it, or after this many rounds, and a
/// projection covers the rest.
constexpr double kCapShare = 1e-4;
constexpr int kMaxTangentRounds = 200;

/// Adds a tangent for each cap on volatility that the weights pass, and returns how many that is.
int add_tangents(solve::LinearProgram& program, const mandate::Problem& problem, const Vector& weights) {
  int added = 0;
  for (const mandate::Constraint& cap : problem.constraints) {
    if (cap.measure != mandate::Measure::volatility) continue;
    const double volatility = problem.risk.annual_volatility(weights - cap.vector);
    if (volatility <= cap.upper * (1 + kCapShare) + 1e-9) continue;
    const mandate::Tangent cut = tangent(cap, problem.risk, weights, volatility);
    program.add_row(cut.terms, -kInfinity, cap.upper + cut.offset);
    ++added;
  }
  return added;
}

}  // namespace

// With T scenarios r_t, the program minimises v + sum(u_t) / ((1 - confidence) T) + costs, subject to u_t >= 0 and
// u_t >= -r_t . w - v. At the optimum v is the value at risk. Only scenarios that lose more than v matter, so each
// round adds the worst of those that the last weights found, up to twice the size of the tail, until there are none.
Vector min_cvar(const mandate::Problem& problem, const RowMatrix& scenarios, double confidence) {
  const Index n = problem.size();
  const double tail = (1 - confidence) * static_cast<double>(scenarios.rows());
  Vector weights = nearest(problem, Vector::Constant(n, 1.0 / static_cast<double>(n)));  // refuses what is infeasible

  solve::LinearProgram program;
  add_problem(program, problem, problem.costs.proportional_rates());
  const int threshold = program.add_variable(-kInfinity, kInfinity, 1);
  std::vector<Index> waiting(scenarios.rows());
  std::iota(waiting.begin(), waiting.end(), 0);
  double value_at_risk = -kInfinity;
  for (int round = 0;; ++round) {
    const Vector losses = -scenarios * weights;
    std::ranges::stable_sort(waiting, {}, [&](Index t) { return losses[t]; });
    int added = 0;
    for (; !waiting.empty() && added < 2 * tail + 1 && losses[waiting.back()] > value_at_risk + 1e-10; ++added) {
      solve::Terms terms = solve::to_terms(scenarios.row(waiting.back()));
      terms.emplace_back(threshold, 1);
      terms.emplace_back(program.add_variable(0, kInfinity, 1 / tail), 1);
      program.add_row(terms, 0, kInfinity);
      waiting.pop_back();
    }
    if (round < kMaxTangentRounds) added += add_tangents(program, problem, weights);
    if (added == 0) break;
    const auto solution = program.solve();
    if (!solution) throw InternalError("SOLVER_FAILED", "the linear program for min-cvar has no solution");
    weights = solution->head(n);
    value_at_risk = (*solution)[threshold];
  }
  return nearest(problem, weights);  // removes what the tangents and the solver's tolerance leave
}

}  // namespace ballast::allocate

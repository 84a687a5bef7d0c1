#include "core/mandate/linear_form.h"

#include <cmath>

namespace ballast::mandate {

LinearForm add_problem(solve::LinearProgram& program, const Problem& problem, const Vector& cost_rates) {
  const auto n = static_cast<int>(problem.size());
  const std::vector<Constraint>& constraints = problem.constraints;
  for (int i = 0; i < n; ++i) program.add_variable(problem.lower[i], problem.upper[i]);
  LinearForm form{.rows = std::vector(constraints.size(), -1)};
  for (std::size_t j = 0; j < constraints.size(); ++j) {
    if (const Constraint& sum = constraints[j]; sum.measure == Measure::weighted_sum)
      form.rows[j] = program.add_row(solve::to_terms(sum.vector), sum.lower, sum.upper);
  }

  const bool caps_trading = std::isfinite(problem.cap(Measure::traded));
  const bool caps_gross = std::isfinite(problem.cap(Measure::gross));
  solve::Terms traded;
  solve::Terms gross;
  for (int i = 0; i < n; ++i) {
    if (caps_trading || cost_rates[i] > 0) {
      form.trades.push_back(program.add_distance(i, problem.held[i], cost_rates[i]));
      traded.emplace_back(form.trades.back(), 1);
    }
    if (caps_gross) gross.emplace_back(program.add_distance(i, 0), 1);
  }
  const int traded_row = program.add_row(traded, -kInfinity, problem.cap(Measure::traded));
  const int gross_row = program.add_row(gross, -kInfinity, problem.cap(Measure::gross));
  for (std::size_t j = 0; j < constraints.size(); ++j) {
    if (constraints[j].measure == Measure::traded) form.rows[j] = traded_row;
    if (constraints[j].measure == Measure::gross) form.rows[j] = gross_row;
  }
  return form;
}

// The measure is s(w) = sqrt(12 (w - c)'C(w - c)), whose gradient is g = 12 C (w - c) / s. It scales with w - c, so
// g . (v - c) <= s(v) for every v, with equality at w.
Tangent tangent(const Constraint& cap, const forecast::RiskModel& risk, const Vector& weights, double volatility) {
  const Vector gradient = 12 * risk.times(weights - cap.vector) / volatility;
  return {solve::to_terms(gradient), gradient.dot(cap.vector)};
}

}  // namespace ballast::mandate

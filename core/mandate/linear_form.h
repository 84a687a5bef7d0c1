#pragma once

#include <vector>

#include "core/mandate/problem.h"
#include "core/solve/linear.h"

// A problem's constraints as the rows of a linear program.
namespace ballast::mandate {

struct LinearForm {
  std::vector<int> rows;    ///< For each constraint; -1 for a cap on volatility, which has no linear form.
  std::vector<int> trades;  ///< Variables that are at least the weights traded, where a cap or a cost needs them.
};

/// Adds to an empty program the weights, as its first variables, and every constraint that has a linear form. Each unit
/// of weight traded adds its `cost_rates` entry to the objective.
LinearForm add_problem(solve::LinearProgram& program, const Problem& problem, const Vector& cost_rates);

/// The plane that touches a volatility cap's measure at some weights. The measure is convex, so every w inside the cap
/// has terms . w <= cap + offset. Solving again with such a row added is Kelley's cutting-plane method.
struct Tangent {
  solve::Terms terms;
  double offset;
};

/// `volatility` is the cap's measure of `weights`, and must be positive.
[[nodiscard]] Tangent tangent(const Constraint& cap, const forecast::RiskModel& risk, const Vector& weights,
                              double volatility);

}  // namespace ballast::mandate

#pragma once

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"

namespace ballast::solve {

/// The positive semi-definite matrix scale x base + diag(added_diagonal), which is never formed.
struct Hessian {
  const Matrix& base;
  double scale;
  const Vector& added_diagonal;
};

/// lower <= coefficients . x <= upper
struct LinearRow {
  const Vector& coefficients;
  double lower;
  double upper;
};

/// Minimise x'Hx/2 + linear . x + sum(l1_weights_i |x_i - centre_i|), subject to lower <= x <= upper, the rows,
/// sum |x_i - centre_i| <= max_distance and sum |x_i| <= max_norm. Any bound may be infinite.
///
/// The program refers to its vectors, which must outlive it.
struct QuadraticProgram {
  Hessian hessian;
  const Vector& linear;
  const Vector& l1_weights;
  const Vector& centre;
  const Vector& lower;
  const Vector& upper;
  std::vector<LinearRow> rows;
  double max_distance = kInfinity;
  double max_norm = kInfinity;
};

/// The tolerances are absolute, and suit an x whose entries add up to about one.
struct QuadraticOptions {
  /// The largest violation of a row that ends the search.
  double feasibility_tolerance = 1e-12;
  /// The violation that is accepted once rounding error stops it from falling.
  double stalled_tolerance = 1e-9;
  /// A sum |x_i| beyond this is taken to grow without limit.
  double unbounded_norm = 1e6;
  int max_multiplier_updates = 300;
};

enum class QuadraticStatus : std::uint8_t { optimal, infeasible, unbounded, not_converged };

struct QuadraticSummary {
  QuadraticStatus status;
  /// Set if the status is `optimal`. An entry that lies on a bound, on its centre or on zero does so exactly.
  Vector solution;
};

/// `start` need not be feasible; the nearer it is to the solution, the fewer steps are taken.
[[nodiscard]] QuadraticSummary solve_quadratic(const QuadraticProgram& program, const Vector& start,
                                               const QuadraticOptions& options = {});

}  // namespace ballast::solve

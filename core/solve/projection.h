#pragma once

#include <span>

#include "core/solve/quadratic.h"

namespace ballast::solve {

struct ProjectionOptions {
  double tolerance = 1e-13;  ///< On each row.
  int max_sweeps = 60;
};

struct ProjectionSummary {
  bool converged;
  Vector solution;  ///< Always within the bounds. Unless it converged, it may pass some rows.
};

/// The x nearest to `point` in Euclidean distance, with lower <= x <= upper and within the rows. A sweep takes time in
/// proportion to the size of x times the number of rows.
[[nodiscard]] ProjectionSummary project(const Vector& point, const Vector& lower, const Vector& upper,
                                        std::span<const LinearRow> rows, const ProjectionOptions& options = {});

}  // namespace ballast::solve

// Hildreth's method: coordinate ascent on the dual. For multipliers y, one for each row, the nearest x is
// clamp(point - sum(y_j row_j)). Each step sets one y_j so that its row holds, and is zero unless the row is on a
// bound.

#include "core/solve/projection.h"

#include <algorithm>
#include <cmath>

#include "core/solve/root.h"

namespace ballast::solve {

ProjectionSummary project(const Vector& point, const Vector& lower, const Vector& upper,
                          std::span<const LinearRow> rows, const ProjectionOptions& options) {
  // No x of order one needs a larger multiplier. A row that would is out of reach.
  constexpr double kReach = 10;
  Vector unclamped = point;
  std::vector<double> multipliers(rows.size(), 0);
  bool converged = false;
  for (int sweep = 0; sweep < options.max_sweeps && !converged; ++sweep) {
    converged = true;
    for (std::size_t j = 0; j < rows.size(); ++j) {
      const LinearRow& row = rows[j];
      double& multiplier = multipliers[j];
      const auto value_at = [&](double other) {
        return row.coefficients.dot(
            (unclamped + (multiplier - other) * row.coefficients).cwiseMax(lower).cwiseMin(upper));
      };
      const double present = value_at(multiplier);
      const double bound = multiplier == 0  ? std::clamp(present, row.lower, row.upper)
                           : multiplier > 0 ? row.upper
                                            : row.lower;
      if (std::abs(present - bound) <= options.tolerance) continue;
      converged = false;
      const double released = value_at(0);
      const double wanted = std::clamp(released, row.lower, row.upper);
      double next = 0;
      if (wanted != released) {
        // The first step would be exact if no entry met a bound.
        const double step = std::abs(present - wanted) / std::max(row.coefficients.squaredNorm(), 1e-12);
        next = find_root([&](double other) { return wanted - value_at(other); }, multiplier, step, kReach,
                         options.tolerance / 2)
                   .at;
        if (std::abs(value_at(next) - wanted) > 2 * options.tolerance) {
          return {false, unclamped.cwiseMax(lower).cwiseMin(upper)};
        }
      }
      unclamped += (multiplier - next) * row.coefficients;
      multiplier = next;
    }
  }
  return {converged, unclamped.cwiseMax(lower).cwiseMin(upper)};
}

}  // namespace ballast::solve

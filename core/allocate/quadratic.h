#pragma once

#include <optional>
#include <span>

#include "core/allocate/limits.h"

namespace ballast::allocate {

/// w'Qw/2 + linear . w + sum(cost_i |w_i - held_i|), with Q positive semi-definite.
struct Objective {
  Matrix quadratic;
  Vector linear;
  Vector cost;
};

/// The weights that minimise `objective` within the problem's bounds, `rows`, gross limit and trading cap; nothing if
/// there are none. The volatility and tracking-error caps are left to `minimise`.
///
/// `start` need not be feasible. Weights on a bound or at their holding are exact, and rows hold to 1e-9.
/// Throws Refused if the objective has no minimum.
[[nodiscard]] std::optional<Vector> solve_quadratic(const Problem& problem, std::span<const Row> rows,
                                                    const Objective& objective, const Vector& start);

}  // namespace ballast::allocate

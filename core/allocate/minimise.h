#pragma once

#include "core/mandate/problem.h"

namespace ballast::allocate {

/// The convex function of the weights w
///
///     w'(risk_weight C + diag(curvature))w / 2 + linear . w + cost_weight x costs(w - held),
///
/// where C is a problem's risk model and the costs are the problem's too. Every optimiser but CVaR's reduces to it.
struct Objective {
  double risk_weight;
  Vector linear;
  double cost_weight = 1;
  Vector curvature = Vector::Zero(linear.size());
};

/// The weights that minimise `objective` within the problem's bounds and constraints. `start` is a guess at them.
/// Throws Refused, saying why, if no weights meet the limits or there is no minimum.
[[nodiscard]] Vector minimise(const mandate::Problem& problem, const Objective& objective, const Vector& start);

/// The weights inside the limits that are nearest to `proposal` in tracking error.
[[nodiscard]] Vector nearest(const mandate::Problem& problem, const Vector& proposal);

}  // namespace ballast::allocate

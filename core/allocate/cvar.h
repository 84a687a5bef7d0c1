#pragma once

#include "core/allocate/limits.h"

namespace ballast::allocate {

/// Minimises costs plus the mean loss over the worst `1 - confidence` of the equally likely `scenarios`, which has a
/// row of simple returns for each (Rockafellar and Uryasev's linear program).
[[nodiscard]] Vector min_cvar(const Problem& problem, const RowMatrix& scenarios, double confidence);

/// The mean of the largest `1 - confidence` share of `losses`.
[[nodiscard]] double conditional_value_at_risk(Vector losses, double confidence);

}  // namespace ballast::allocate

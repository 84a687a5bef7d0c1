#pragma once

#include "core/mandate/problem.h"

namespace ballast::allocate {

/// Minimises costs plus the mean loss over the worst `1 - confidence` of the equally likely `scenarios`, which has a
/// row of simple returns for each (Rockafellar and Uryasev's linear program).
[[nodiscard]] Vector min_cvar(const mandate::Problem& problem, const RowMatrix& scenarios, double confidence);

}  // namespace ballast::allocate

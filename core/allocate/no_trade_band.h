#pragma once

#include <functional>

#include "core/mandate/problem.h"

namespace ballast::allocate {

/// Gives the weights that a strategy wants within a problem's limits, or throws Refused.
using Allocator = std::function<Vector(const mandate::Problem&)>;

/// Runs `allocator`, and again with each asset whose trade is inside the mandate's no-trade band fixed at its holding.
/// A small trade that the limits require is kept.
[[nodiscard]] Vector with_no_trade_band(const mandate::Problem& problem, const Allocator& allocator);

}  // namespace ballast::allocate

#pragma once

#include <functional>

#include "core/mandate/problem.h"

// From the ideal, which a strategy wants if trading is free, to the target that is worth trading to.
namespace ballast::allocate {

/// Gives the weights that a strategy wants within a problem's limits, or throws Refused.
using Allocator = std::function<Vector(const mandate::Problem&)>;

/// Runs `allocator` with each weight kept between its holding and its ideal, so that a friction can hold a portfolio
/// back but not push it elsewhere. Where the cap on trading allows no such weights, it runs on the problem as it is.
[[nodiscard]] Vector between_holdings_and(const Vector& ideal, const mandate::Problem& problem,
                                          const Allocator& allocator);

/// Minimises risk_aversion (w - ideal)'C(w - ideal) + costs: the trade-off for a strategy whose own objective is not in
/// units of return.
[[nodiscard]] Vector track_at_least_cost(const mandate::Problem& problem, const Vector& ideal, double risk_aversion);

}  // namespace ballast::allocate

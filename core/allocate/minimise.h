#pragma once

#include <functional>
#include <span>

#include "core/allocate/quadratic.h"

namespace ballast::allocate {

/// The weights that minimise `objective` within all the problem's limits, with `rows` in place of its own.
/// Throws Refused, saying why, if no weights meet the limits.
[[nodiscard]] Vector minimise(const Problem& problem, std::span<const Row> rows, const Objective& objective,
                              const Vector& start);

/// The same, with the problem's own rows.
[[nodiscard]] Vector minimise(const Problem& problem, const Objective& objective, const Vector& start);

/// The weights inside the limits that are nearest to `proposal` in tracking error.
[[nodiscard]] Vector nearest(const Problem& problem, const Vector& proposal);

/// Runs `allocator`, and again with each asset whose trade is inside the no-trade band held still. A small trade
/// that the limits require is kept.
[[nodiscard]] Vector with_no_trade_band(const Problem& problem, const std::function<Vector(const Problem&)>& allocator);

}  // namespace ballast::allocate

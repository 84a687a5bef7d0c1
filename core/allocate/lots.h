#pragma once

#include <optional>

#include "core/allocate/account.h"
#include "core/allocate/limits.h"

namespace ballast::allocate {

// Both searches look for the shares to trade, in each line's lots, whose weights after costs lie near `target` and
// inside the limits. Neither promises success: their callers check the result.

/// Rounds each of `start`'s trades, and then repeats the move that mends the limits most cheaply. It is quick, and
/// nearly always enough. `start` is in shares; without it the search begins at the target.
[[nodiscard]] Vector round_greedily(const Problem& problem, const Book& book, const Vector& target,
                                    const std::optional<Vector>& start = std::nullopt);

/// Branch and bound, for limits so tight that only several moves together can meet them.
[[nodiscard]] std::optional<Vector> round_by_search(const Problem& problem, const Book& book, const Vector& target);

}  // namespace ballast::allocate

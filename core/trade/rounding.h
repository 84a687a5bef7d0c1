#pragma once

#include <optional>

#include "core/mandate/problem.h"
#include "core/trade/valuation.h"

// From target weights to shares to trade.
//
// Asset i may trade a whole number of board lots worth at least the minimum trade, or nothing, or its whole position.
// Let a_i be what it then holds, and V = 1 - costs what is left of the account, both as shares of the account's value
// before costs. The weights afterwards are a / V. Every measure but the traded weight scales with its argument, so
// lower <= measure(a / V) <= upper becomes lower V <= measure(a) <= upper V, which is convex in a and V.
//
// Both searches look for such trades with a / V near the target. Their `problem` comes from Problem::for_rounding.
// Neither promises success, so their caller checks the result.
namespace ballast::trade {

/// Rounds each trade to its nearer choice, and then repeats the single move that removes violation at the least
/// distance from the target. It is quick, and nearly always enough. `start` is in shares; without it the search begins
/// at the target.
[[nodiscard]] Vector round_greedily(const mandate::Problem& problem, const PricedAccount& account, const Vector& target,
                                    const std::optional<Vector>& start = std::nullopt);

/// Branch and bound, for limits so tight that only several moves together can meet them.
[[nodiscard]] std::optional<Vector> round_by_integer_program(const mandate::Problem& problem,
                                                             const PricedAccount& account, const Vector& target);

}  // namespace ballast::trade

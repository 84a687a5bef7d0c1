#pragma once

#include "core/trade/trade_grid.h"

// Trades for a search to start from. None need keep the limits.
namespace ballast::trade {

/// Each trade rounded to the nearest that can be placed.
[[nodiscard]] Vector round_to_nearest(const TradeGrid& grid);

/// Each trade rounded down; then, while the cash lasts, up again in order of the largest remainder.
[[nodiscard]] Vector round_by_largest_remainder(const TradeGrid& grid);

/// Moves the target as little as possible to where each asset's own bounds can be met in lots and every constraint has
/// `margin` of its largest lot to spare, and rounds that. Assets whose target is exact move only if `moves_all`.
[[nodiscard]] Vector round_with_margin(const TradeGrid& grid, double margin, bool moves_all);

}  // namespace ballast::trade

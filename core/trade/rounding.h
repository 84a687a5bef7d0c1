#pragma once

#include <optional>

#include "core/trade/trade_grid.h"

namespace ballast::trade {

/// The shares to trade. They keep every limit; break the one-lot rule only as far as the limits force; and within that
/// have as little tracking error to the target as the search can find, which for a few assets is the least there is.
/// Nothing if no trades were found that keep the limits.
///
/// Holdings that are about as good as that are left as they are, so that orders once filled are not followed by more.
[[nodiscard]] std::optional<Vector> round_to_lots(const TradeGrid& grid);

/// Some trades near the target that keep the limits, if the first and cheapest search finds any.
[[nodiscard]] std::optional<Vector> round_quickly(const TradeGrid& grid);

}  // namespace ballast::trade

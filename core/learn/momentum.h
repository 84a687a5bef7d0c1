#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::learn {

/// A row for each asset: two crossovers of its log price's exponential moving averages, the 21-day less the 42-day and
/// the 63-day less the 126-day.
[[nodiscard]] RowMatrix momentum(const market::MarketView& view);

}  // namespace ballast::learn

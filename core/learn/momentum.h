#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::learn {

/// A row for each asset: its log price's moving averages of spans 21 less 42 days, and 63 less 126 days.
[[nodiscard]] RowMatrix momentum(const market::MarketView& view);

}  // namespace ballast::learn

#pragma once

#include "core/forecast/moments.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// The view's last `periods` rows of returns as they would be if every asset had been quoted on every row, at the same
/// hour. There is a column for each asset, whose mean square under `decay` is that asset's own for one period.
///
/// Any estimator for complete returns can take these, and its matrix stays positive semi-definite. The returns of
/// assets that share one exchange's calendar, and have no lead over each other, are unchanged.
[[nodiscard]] Matrix aligned_returns(const market::MarketView& view, Index periods, const Decay& decay);

/// Whether the assets have a return on each of the last `periods` rows, and each row is one period.
[[nodiscard]] bool shares_one_calendar(const market::MarketView& view, Index periods);

}  // namespace ballast::forecast

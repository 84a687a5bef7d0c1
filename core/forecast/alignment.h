#pragma once

#include <vector>

#include "core/forecast/moments.h"
#include "core/market/view.h"

namespace ballast::forecast {

struct AlignedReturns {
  /// An asset that had to be rebuilt, and turned out to be all but a multiple of another.
  struct Twin {
    Index asset;
    Index sibling;
  };

  Matrix values;
  std::vector<Twin> twins;  ///< A sibling comes before its twin.
};

/// The view's last `periods` rows of returns as they would be if every asset had been quoted on every row, at the same
/// hour. There is a column for each asset, whose mean square under `decay` is that asset's own for one period.
///
/// Any estimator for complete returns can take these, and its matrix stays positive semi-definite. The returns of
/// assets that share one exchange's calendar, and have no lead over each other, are unchanged.
[[nodiscard]] AlignedReturns aligned_returns(const market::MarketView& view, Index periods, const Decay& decay);

/// `own_variances`, except that a rebuilt twin's follows its sibling's. Their own would differ only because they rest
/// on different days, and an optimiser would take that for a hedge.
[[nodiscard]] Vector forecast_variances(const market::MarketView& view, const AlignedReturns& aligned);

/// Whether the assets have a return on each of the last `periods` rows, and each row is one period.
[[nodiscard]] bool shares_one_calendar(const market::MarketView& view, Index periods);

}  // namespace ballast::forecast

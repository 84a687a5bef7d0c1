#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::evaluate {

/// The degrees of freedom of the Student-t by which every risk forecast is judged.
inline constexpr double kJudgingDegrees = 6;

struct Fit {
  double log_likelihood = 0;  ///< Summed over the periods.
  double asset_days = 0;      ///< Periods times assets.
};

/// How well a monthly covariance describes the log returns of `later` after the date `since`. Only periods in which
/// every asset has a return count.
[[nodiscard]] Fit forecast_fit(const Matrix& monthly_covariance, const market::MarketView& later, Date since);

}  // namespace ballast::evaluate

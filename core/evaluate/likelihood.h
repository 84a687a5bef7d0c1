#pragma once

#include "core/forecast/risk_model.h"
#include "core/market/view.h"

namespace ballast::evaluate {

/// The degrees of freedom of the Student-t by which every risk forecast is judged. Six gives the
/// fat tails of daily returns, so that one wild day does not decide a comparison.
inline constexpr double kLikelihoodDegrees = 6;

struct ForecastFit {
  double log_likelihood = 0;  ///< Summed over the periods.
  double asset_days = 0;      ///< Periods times assets.
};

/// How well a Student-t with the model's covariance, scaled to one period, describes the log returns of `later` after
/// the date `since`. Only periods in which every asset has a return count.
[[nodiscard]] ForecastFit forecast_fit(const forecast::RiskModel& risk, const market::MarketView& later, Date since);

}  // namespace ballast::evaluate

#pragma once

#include "core/forecast/cache.h"
#include "core/forecast/estimators.h"

namespace ballast::learn {

/// The estimator that stored models were trained with, whatever the default is.
inline constexpr const char* kTrainingEstimator = "two-speed";

/// That estimator's monthly covariance plus 1e-10 on the diagonal. A random training portfolio may hold a price
/// that never moved, and the allocators divide by each volatility; the addition is a volatility of 0.001% a month.
[[nodiscard]] inline forecast::RiskModel training_risk(const forecast::Forecast& two_speed) {
  return two_speed.risk.with_added_variance(1e-10);
}

[[nodiscard]] inline forecast::RiskModel training_risk(const market::MarketView& view) {
  return training_risk(forecast::estimator(kTrainingEstimator)->forecast(view));
}

/// The same, without forecasting again if a decision already has.
[[nodiscard]] inline forecast::RiskModel training_risk(forecast::ForecastCache& market) {
  return training_risk(market.forecast(forecast::estimator(kTrainingEstimator)));
}

}  // namespace ballast::learn

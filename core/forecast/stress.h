#pragma once

#include "core/forecast/alignment.h"
#include "core/forecast/risk_model.h"

namespace ballast::forecast {

/// A portfolio's annual volatility: as forecast, and as it usually was over the view's look-back.
struct RiskLevel {
  double forecast;
  double usual;

  [[nodiscard]] double ratio() const { return forecast / usual; }
};

/// `aligned` are the view's aligned returns.
[[nodiscard]] RiskLevel risk_level(const market::MarketView& view, const AlignedReturns& aligned, const RiskModel& risk,
                                   const Vector& weights);

/// The stress level at a ratio of forecast to usual volatility: from 0 to 1, and one half at a ratio of one.
[[nodiscard]] double stress_at(double ratio);

/// The inverse of `stress_at`.
[[nodiscard]] double ratio_at(double stress);

/// The stress level of equal weights.
[[nodiscard]] double stress_level(const market::MarketView& view, const AlignedReturns& aligned, const RiskModel& risk);

/// Each asset's annual volatility over its own look-back. It does not depend on the other assets.
[[nodiscard]] Vector long_run_volatilities(const market::MarketView& view);

}  // namespace ballast::forecast

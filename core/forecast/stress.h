#pragma once

#include "core/forecast/alignment.h"
#include "core/forecast/risk_model.h"

namespace ballast::forecast {

/// How far the forecast risk of equal weights is above their usual risk: from 0 to 1, and one half where they are equal.
/// `aligned` are the view's aligned returns.
[[nodiscard]] double stress_level(const market::MarketView& view, const AlignedReturns& aligned, const RiskModel& risk);

}  // namespace ballast::forecast

#pragma once

#include "core/forecast/risk_model.h"
#include "core/market/view.h"

namespace ballast::learn::continuous {

inline constexpr Index kFunds = 3;

/// The few funds of the view's assets among which `emv` invests: a column of weights for each, with an annual
/// volatility of 20%, or of zeros where the assets offer no such fund.
///
/// The first holds equal risks. The others are uncorrelated with it, and tilt toward the last half year's and the
/// whole look-back's risk-adjusted returns. History cannot tell each asset's own mean, and a gain for each would
/// mostly fit noise.
[[nodiscard]] Matrix funds(const market::MarketView& view, const forecast::RiskModel& risk);

}  // namespace ballast::learn::continuous

#pragma once

#include "core/forecast/factor_risk.h"
#include "core/forecast/moments.h"

namespace ballast::forecast {

/// Zero for up to 30 assets, one from 100, and linear in the logarithm between. Up to 2016-03 a dense estimate did best
/// below this range, a factor model above it, and their mean within it.
[[nodiscard]] double large_universe_share(Index assets);

/// A statistical factor model of one period's returns, in time linear in the assets. `variances` are the assets' own
/// forecasts, which a small universe keeps exactly.
///
/// It allows for what an optimiser would gain from its errors, as measured on the latest half year held out.
[[nodiscard]] FactorRisk estimate_factor_risk(const Matrix& aligned, const Vector& variances, const Memory& memory);

}  // namespace ballast::forecast

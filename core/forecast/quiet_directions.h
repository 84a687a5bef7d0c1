#pragma once

#include "core/base/matrix.h"

namespace ballast::forecast {

/// `covariance`, changed so that the portfolios which are all but riskless under `reference` are as quiet in it. Such a
/// portfolio is the gap between two twins, or between a fund and its parts.
///
/// Forecasts of each asset's variance have errors of their own, and rescaling the assets by them opens those gaps. The
/// time is cubic in the assets. A matrix with no such portfolio, as of different companies' stocks, is returned
/// unchanged.
[[nodiscard]] Matrix with_quiet_directions(Matrix covariance, const Matrix& reference);

}  // namespace ballast::forecast

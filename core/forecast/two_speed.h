#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// A covariance of monthly returns: each asset's own variance, which is mostly fast, around slow correlations that are
/// shrunk toward their mean. Near twins keep theirs. It is positive definite at any size, unless two assets are the
/// same.
[[nodiscard]] Matrix two_speed_covariance(const market::MarketView& view);

}  // namespace ballast::forecast

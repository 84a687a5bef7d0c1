#pragma once

#include "core/forecast/two_speed.h"

namespace ballast::learn {

/// The default estimator's monthly covariance plus 1e-10 on the diagonal. A random training portfolio may hold a price
/// that never moved, and the allocators divide by each volatility; the addition is a volatility of 0.001% a month.
[[nodiscard]] inline Matrix positive_covariance(const market::MarketView& view) {
  Matrix covariance = forecast::two_speed_covariance(view);
  covariance.diagonal().array() += 1e-10;
  return covariance;
}

}  // namespace ballast::learn

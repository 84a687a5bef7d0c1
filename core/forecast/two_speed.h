#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::forecast {

struct TwoSpeed {
  Matrix correlation;
  Vector deviation;  ///< Of one period's return.
};

[[nodiscard]] TwoSpeed two_speed(const market::MarketView& view);

/// The default covariance of monthly returns: fast volatilities around slow, shrunk correlations.
///
/// Positive definite at any size, unless an asset's price never moves.
[[nodiscard]] Matrix two_speed_covariance(const market::MarketView& view);

/// The weighted correlations about zero. Where an asset has no returns, its response to the others' common move
/// stands in for them, so a short history does not pass for a low correlation. An asset that never moves has none.
[[nodiscard]] Matrix filled_correlation(const market::Returns& returns, const Eigen::Ref<const Vector>& weights);

/// Moves `correlation` toward the matrix whose every pair has the mean correlation, by twice the share of the pairs'
/// scatter that sampling error over `periods` would explain.
void shrink_correlation(Matrix& correlation, double periods);

}  // namespace ballast::forecast

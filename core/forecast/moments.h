#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// The thesis's daily decay of the covariance.
inline constexpr double kThesisDecay = 0.99;

/// Weights that fall by a fixed factor for each period of age, oldest first, the newest being 1.
class Decay {
 public:
  explicit Decay(double per_period);

  /// The weights of the latest `periods` rows.
  [[nodiscard]] auto last(Index periods) const { return weights_.tail(periods); }

 private:
  Vector weights_;
};

/// For each asset, the weighted count of the periods that its returns cover.
[[nodiscard]] Vector coverage(const market::Returns& returns, const Eigen::Ref<const Vector>& weights);

/// The weighted second moments about zero, per period. Each asset is scaled by its own coverage, which keeps its
/// variance unbiased and the matrix positive semi-definite when some returns are missing.
[[nodiscard]] Matrix second_moments(const market::Returns& returns, const Eigen::Ref<const Vector>& weights);

/// The diagonal of `second_moments`.
[[nodiscard]] Vector mean_squares(const market::Returns& returns, const Eigen::Ref<const Vector>& weights);

/// The thesis's covariance of monthly returns: zero-mean, with a decay of 0.99 a trading day.
[[nodiscard]] Matrix ewma_covariance(const market::MarketView& view);

}  // namespace ballast::forecast

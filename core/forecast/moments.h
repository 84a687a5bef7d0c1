#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

// Averages over time, and each asset's own variance.
namespace ballast::forecast {

/// Weights that fall by a fixed factor for each period of age, oldest first, the newest being 1.
class Decay {
 public:
  explicit Decay(double per_period);

  /// The weights of the latest `periods` rows.
  [[nodiscard]] auto last(Index periods) const { return weights_.tail(periods); }

  /// The same, scaled to add up to one.
  [[nodiscard]] Vector shares(Index periods) const { return last(periods) / last(periods).sum(); }

 private:
  Vector weights_;
};

/// The periods that the estimators with decaying weights read. In the oldest, a slow daily weight is 2% of the newest.
inline constexpr Index kWindow = 1024;

/// How quickly each sort of quantity is forgotten. The daily decays were chosen on prices up to 2016-03; sparser prices
/// need longer memories to hold enough returns.
struct Memory {
  Decay fast;     ///< 0.97 a day: the present volatility.
  Decay medium;   ///< 0.994: betas.
  Decay slow;     ///< 0.996: the volatility that the present one tends toward, and correlations.
  Decay slowest;  ///< 0.998: the correlations of what the market leaves unexplained.
  Decay none;

  /// Weights that add up to one: `fast_share` of the fast ones, and the rest of the slow ones.
  [[nodiscard]] Vector blend(double fast_share, Index periods) const {
    return fast_share * fast.shares(periods) + (1 - fast_share) * slow.shares(periods);
  }
};

[[nodiscard]] const Memory& memory_for(market::Frequency frequency);

/// The fast average's share of a forecast variance.
inline constexpr double kFastShare = 0.7;

/// For each asset, the weighted count of the rows that its returns cover.
[[nodiscard]] Vector coverage(const market::Returns& returns, const Eigen::Ref<const Vector>& weights);

/// Each asset's mean square for one period, over its own last `periods`: the weighted sum of its squared returns over
/// the weighted sum of their lengths. It does not depend on the other assets.
[[nodiscard]] Vector own_mean_squares(const market::MarketView& view, const Decay& decay, Index periods);

/// Each asset's forecast variance for one period: kFastShare of its fast mean square, and the rest of its slow one.
[[nodiscard]] Vector own_variances(const market::MarketView& view);

/// A moving average of the squares that takes up `speed` of each new one, plus a tenth of their mean, which keeps a
/// quiet spell from magnifying its returns without limit.
[[nodiscard]] Vector running_variance(Vector squares, double speed);

/// 1 / sqrt(variance), or zero for an asset that never moves.
[[nodiscard]] Vector inverse_roots(const Vector& variances);

/// Scales the rows and columns of a covariance so that it has these variances. Its correlations stay.
[[nodiscard]] Matrix with_variances(Matrix covariance, const Vector& variances);

}  // namespace ballast::forecast

#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace ballast::forecast {

/// Which assets move together, and which take up others' moves a period late.
///
/// A market that closes early learns the rest of the day's news tomorrow, and so does a fund that is priced a day late.
/// Such an asset's return is correlated with the return of a later one on the day before, and not the other way round.
class Leads {
 public:
  /// `returns` has a column for each asset, with zero where it has none.
  /// With `several_markets`, it is known from elsewhere that the assets may close at different hours.
  Leads(const Matrix& returns, bool several_markets);

  /// For each row, the inverse of the assets' common variance at the time. It keeps a crisis from dominating a fit.
  [[nodiscard]] const Vector& row_weights() const { return row_weights_; }

  /// The few assets most like this one, judged over stretches of days so that closing hours hardly matter.
  [[nodiscard]] const std::vector<Index>& neighbours(Index asset) const { return neighbours_[asset]; }

  /// The correlation of two assets' returns on the same rows, with outliers clipped.
  [[nodiscard]] double correlation(Index a, Index b) const { return clipped_.col(a).dot(clipped_.col(b)); }

  /// By how many periods the asset follows others, at most: two for a fund of an earlier market that is also priced
  /// late.
  [[nodiscard]] int lags(Index asset) const { return lags_[asset]; }

  /// Higher for an asset that closes later: how much more it leads the assets' mean than it follows it.
  [[nodiscard]] double lateness(Index asset) const { return lateness_[asset]; }

 private:
  void clip(const Matrix& returns);
  void find_lags(bool several_markets);

  Vector row_weights_;
  Eigen::MatrixXf clipped_;  // Each column has unit length.
  std::vector<std::vector<Index>> neighbours_;
  Eigen::VectorXf lateness_;
  std::vector<int> lags_;
};

}  // namespace ballast::forecast

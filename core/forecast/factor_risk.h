#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace ballast::forecast {

/// A few assets whose specific returns are correlated, such as near twins or close rivals.
struct LinkedGroup {
  std::vector<Index> assets;
  Matrix covariances;  ///< Between their specific returns. The diagonal is zero.
};

/// A covariance of the form B B' + S. The factors are independent and have unit variance. S is diagonal but for the
/// linked groups, which share no asset. Nothing here takes time or memory beyond linear in the assets, except `dense`.
struct FactorRisk {
  RowMatrix loadings;  ///< B, with a row for each asset.
  Vector specific;     ///< The diagonal of S.
  std::vector<LinkedGroup> groups;
  Index market_factors = 1;  ///< How many of the first columns of B are the market.

  [[nodiscard]] Vector variances() const { return loadings.rowwise().squaredNorm() + specific; }

  /// S w.
  [[nodiscard]] Vector specific_times(const Vector& weights) const;

  [[nodiscard]] Vector times(const Vector& weights) const;

  /// The x for which (B B' + S + diag(added_variances)) x = right. S plus that diagonal should be positive definite.
  [[nodiscard]] Vector solve(const Vector& right, const Vector& added_variances) const;

  /// Multiplies each asset's returns by its entry of `factors`.
  void scale(const Vector& factors);

  [[nodiscard]] FactorRisk restricted_to(const std::vector<Index>& assets) const;

  [[nodiscard]] Matrix dense() const;
};

}  // namespace ballast::forecast

#pragma once

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// The slow correlations of aligned returns, shrunk toward their mean. Near twins keep the correlation that they have.
/// It is positive definite at any size, unless two assets are the same.
[[nodiscard]] Matrix shrunk_correlation(const RowMatrix& aligned, market::Frequency frequency);

/// A covariance of monthly returns: each asset's own variance, which is mostly fast, around those correlations.
[[nodiscard]] Matrix two_speed_covariance(const market::MarketView& view);

/// The weighted correlations about zero. An asset that never moves has none.
[[nodiscard]] Matrix correlation(const Eigen::Ref<const RowMatrix>& returns, const Eigen::Ref<const Vector>& weights);

}  // namespace ballast::forecast

#pragma once

#include "core/forecast/moments.h"

namespace ballast::forecast {

/// The weighted second moments of `returns`, in which each principal direction has the variance that it shows on days
/// that did not shape it (Bartz, 2016).
///
/// A sample's least risky directions are partly luck, and on other days they are riskier. The difference between two
/// near twins is no luck, and stays as small as it is. The time is cubic in the assets.
[[nodiscard]] Matrix cross_validated_moments(const RowMatrix& returns, const Vector& weights);

/// A covariance for one period, for a few dozen assets at most: `variances` around cross-validated correlations.
[[nodiscard]] Matrix cross_validated_covariance(const Matrix& aligned, const Vector& variances, const Memory& memory);

}  // namespace ballast::forecast

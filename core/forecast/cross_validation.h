#pragma once

#include "core/forecast/moments.h"

namespace ballast::forecast {

/// The weighted second moments of `returns`, in which each principal direction has the variance that it shows on days
/// that did not shape it (Bartz, 2016).
///
/// A sample's least risky directions are partly luck, and on other days they are riskier. The difference between two
/// near twins is no luck, and stays as small as it is. The time is cubic in the assets.
[[nodiscard]] Matrix cross_validated_moments(const RowMatrix& returns, const Vector& weights);

/// The usual covariance of the simple returns, up to one factor, for a few dozen assets at most. `variances` are the
/// assets' present ones. Unlike log returns, the simple returns of a fund are the weighted sum of its parts'.
[[nodiscard]] Matrix cross_validated_covariance(const Matrix& aligned, const Vector& variances, const Memory& memory);

}  // namespace ballast::forecast

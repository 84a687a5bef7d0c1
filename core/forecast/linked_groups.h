#pragma once

#include <vector>

#include "core/base/matrix.h"

namespace ballast::forecast {

/// A group holds at most this many assets, which bounds the cost of estimating it for each. Groups of 12 and of 40
/// forecast about as well.
inline constexpr Index kLargestGroup = 16;

/// Gathers the assets whose `residuals` are correlated beyond doubt into small groups, the closest pairs first.
///
/// `residuals` has a column of unit length for each asset, and `periods` is their effective number of rows. Only assets
/// with like `loadings` are compared. An asset that is in no group is left out.
[[nodiscard]] std::vector<std::vector<Index>> link_assets(const Matrix& residuals, const RowMatrix& loadings,
                                                          double periods);

}  // namespace ballast::forecast

#pragma once

#include <span>
#include <vector>

#include "core/base/matrix.h"

namespace ballast::forecast {

/// An asset's log return over the rows from `first` to `last` of a table of returns.
struct Stretch {
  Index first;
  Index last;
  double value;

  [[nodiscard]] Index length() const { return last - first + 1; }
};

/// The sum of `column` over the stretch's rows, or over the rows `lag` before them.
[[nodiscard]] double sum_over(const Stretch& stretch, const Eigen::Ref<const Vector>& column, Index lag = 0);

struct StretchFit {
  Vector betas;  ///< For each regressor, the sum of its coefficients over the lags. Zero if it was left out.
  /// A column for each lag from one: that lag's part of the fit, for each row, had it been taken without the lag.
  Matrix lagged_parts;
  Vector fitted;   ///< For each stretch, as are the weights.
  Vector weights;  ///< The row weight at its end, over its length.
};

/// Regresses the stretches' returns on the sums of the columns of `regressors` over the same rows and over those up
/// to `longest_lag` rows before, as Dimson (1979) does. The first regressor is always used. The others are added one by
/// one while they explain far more than chance would.
[[nodiscard]] StretchFit regress(std::span<const Stretch> stretches, const Matrix& regressors, int longest_lag,
                                 const Vector& row_weights);

}  // namespace ballast::forecast

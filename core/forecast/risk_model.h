#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "core/base/matrix.h"
#include "core/forecast/factor_risk.h"

namespace ballast::forecast {

/// C, the covariance of some assets' returns over the next month. It is positive semi-definite.
///
/// It is a dense matrix, or factors plus specific risk. Callers ask for products, variances and solves, which the
/// second form gives without forming the matrix. It may be read from any thread.
class RiskModel {
 public:
  RiskModel() = default;
  explicit RiskModel(Matrix monthly_covariance) : covariance_(std::move(monthly_covariance)) {}
  explicit RiskModel(FactorRisk monthly_factors);

  [[nodiscard]] Index size() const { return factors_ ? factors()->specific.size() : covariance_.rows(); }
  [[nodiscard]] double covariance(Index i, Index j) const {
    return factors_ ? factor_covariance(i, j) : covariance_(i, j);
  }

  /// Null if the form is a dense matrix.
  [[nodiscard]] const FactorRisk* factors() const;

  /// Each asset's monthly variance.
  [[nodiscard]] Vector variances() const;

  /// C w: each asset's covariance with the portfolio.
  [[nodiscard]] Vector times(const Vector& weights) const;

  /// C W, where W has a column for each portfolio.
  [[nodiscard]] Matrix times_columns(const Matrix& portfolios) const;

  /// Adds `weight` times one asset's column of C to `product`, which keeps C w up to date as that weight changes.
  void add_column(Index asset, double weight, Vector& product) const;

  /// w'Cw, which is monthly.
  [[nodiscard]] double variance(const Vector& weights) const;

  /// sqrt(12 w'Cw).
  [[nodiscard]] double annual_volatility(const Vector& weights) const;

  /// Each asset's share of the portfolio's variance, w_i (Cw)_i / w'Cw; all zero if it has none.
  [[nodiscard]] Vector risk_contributions(const Vector& weights) const;

  /// The x for which (C + diag(added_variances)) x = right. That sum should be positive definite.
  [[nodiscard]] Vector solve(Vector right, const Vector& added_variances) const;

  /// The same risk, with each asset's own variance raised by `variance`.
  [[nodiscard]] RiskModel with_added_variance(double variance) const;

  /// The risk of some of the assets, in the order given.
  [[nodiscard]] RiskModel restricted_to(const std::vector<Index>& assets) const;

  /// The whole matrix, for a solver that takes no other form. Factors form it at the first call.
  [[nodiscard]] const Matrix& dense() const;

 private:
  struct Factors;

  [[nodiscard]] double factor_covariance(Index i, Index j) const;

  Matrix covariance_;  // Empty if there are factors.
  std::shared_ptr<const Factors> factors_;
};

/// The annual volatility that a monthly variance amounts to. Rounding error can make a variance slightly negative,
/// which counts as zero.
[[nodiscard]] double annualise_variance(double monthly_variance);

}  // namespace ballast::forecast

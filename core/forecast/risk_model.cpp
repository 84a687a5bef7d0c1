#include "core/forecast/risk_model.h"

#include <algorithm>
#include <cmath>

#include "core/base/cholesky.h"

namespace ballast::forecast {

Vector RiskModel::variances() const {
  return covariance_.diagonal();
}

Vector RiskModel::times(const Vector& weights) const {
  return covariance_ * weights;
}

Matrix RiskModel::times_columns(const Matrix& portfolios) const {
  return covariance_ * portfolios;
}

double RiskModel::variance(const Vector& weights) const {
  return weights.dot(times(weights));
}

double RiskModel::annual_volatility(const Vector& weights) const {
  return annualise_variance(variance(weights));
}

Vector RiskModel::risk_contributions(const Vector& weights) const {
  const Vector parts = weights.cwiseProduct(times(weights));
  const double total = parts.sum();
  return total > 0 ? Vector(parts / total) : Vector::Zero(size());
}

Vector RiskModel::solve(Vector right, const Vector& added_variances) const {
  Cholesky factor(size());
  factor.append(size(), [&](Index i, Index j) { return covariance_(i, j) + (i == j ? added_variances[i] : 0); });
  factor.solve(right);
  return right;
}

RiskModel RiskModel::with_added_variance(double variance) const {
  RiskModel raised = *this;
  raised.covariance_.diagonal().array() += variance;
  return raised;
}

RiskModel RiskModel::restricted_to(const std::vector<Index>& assets) const {
  return RiskModel(covariance_(assets, assets));
}

double annualise_variance(double monthly_variance) {
  return std::sqrt(12 * std::max(0.0, monthly_variance));
}

}  // namespace ballast::forecast

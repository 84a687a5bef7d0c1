#include "core/forecast/risk_model.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/base/cholesky.h"

namespace ballast::forecast {

struct RiskModel::Factors {
  /// Where an asset stands in its linked group.
  struct Link {
    const LinkedGroup* group = nullptr;
    Index place = 0;
  };

  explicit Factors(FactorRisk given) : risk(std::move(given)), links(risk.specific.size()) {
    for (const LinkedGroup& group : risk.groups) {
      for (Index k = 0; k < std::ssize(group.assets); ++k) links[group.assets[k]] = {&group, k};
    }
  }

  FactorRisk risk;
  std::vector<Link> links;
  mutable std::once_flag formed;
  mutable Matrix dense;
};

RiskModel::RiskModel(FactorRisk monthly_factors) : factors_(std::make_shared<Factors>(std::move(monthly_factors))) {}

const FactorRisk* RiskModel::factors() const {
  return factors_ ? &factors_->risk : nullptr;
}

double RiskModel::factor_covariance(Index i, Index j) const {
  const FactorRisk& risk = factors_->risk;
  const double common = risk.loadings.row(i).dot(risk.loadings.row(j));
  if (i == j) return common + risk.specific[i];
  const Factors::Link& first = factors_->links[i];
  const Factors::Link& second = factors_->links[j];
  const bool linked = first.group != nullptr && first.group == second.group;
  return linked ? common + first.group->covariances(first.place, second.place) : common;
}

const Matrix& RiskModel::dense() const {
  if (!factors_) return covariance_;
  std::call_once(factors_->formed, [&] { factors_->dense = factors_->risk.dense(); });
  return factors_->dense;
}

void RiskModel::add_column(Index asset, double weight, Vector& product) const {
  if (!factors_) {
    product += weight * covariance_.col(asset);
    return;
  }
  const FactorRisk& risk = factors_->risk;
  product += risk.loadings * (weight * risk.loadings.row(asset).transpose());
  product[asset] += weight * risk.specific[asset];
  const auto [group, place] = factors_->links[asset];
  if (group != nullptr) product(group->assets) += weight * group->covariances.col(place);
}

Vector RiskModel::variances() const {
  return factors_ ? factors_->risk.variances() : Vector(covariance_.diagonal());
}

Vector RiskModel::times(const Vector& weights) const {
  return factors_ ? factors_->risk.times(weights) : Vector(covariance_ * weights);
}

Matrix RiskModel::times_columns(const Matrix& portfolios) const {
  if (!factors_) return covariance_ * portfolios;
  Matrix products(size(), portfolios.cols());
  for (Index k = 0; k < products.cols(); ++k) products.col(k) = factors_->risk.times(portfolios.col(k));
  return products;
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
  if (factors_) return factors_->risk.solve(right, added_variances);
  Cholesky factor(size());
  factor.append(size(), [&](Index i, Index j) { return covariance_(i, j) + (i == j ? added_variances[i] : 0); });
  factor.solve(right);
  return right;
}

RiskModel RiskModel::with_added_variance(double variance) const {
  if (factors_) {
    FactorRisk risk = factors_->risk;
    risk.specific.array() += variance;
    return RiskModel(std::move(risk));
  }
  RiskModel raised = *this;
  raised.covariance_.diagonal().array() += variance;
  return raised;
}

RiskModel RiskModel::restricted_to(const std::vector<Index>& assets) const {
  return factors_ ? RiskModel(factors_->risk.restricted_to(assets)) : RiskModel(Matrix(covariance_(assets, assets)));
}

double annualise_variance(double monthly_variance) {
  return std::sqrt(12 * std::max(0.0, monthly_variance));
}

}  // namespace ballast::forecast

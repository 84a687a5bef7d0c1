#include "core/learn/nsrdmm/correction.h"

#include <algorithm>
#include <cmath>

#include "core/base/cholesky.h"
#include "core/forecast/moments.h"
#include "core/forecast/quiet_directions.h"

namespace ballast::learn::nsrdmm {
namespace {

using forecast::FactorRisk;
using forecast::RiskModel;

/// These keep a price that never moved, and an asset that is the market, from being divided by zero.
constexpr double kLeastDeviation = 1e-7;
constexpr double kLeastResidualVariance = 1e-4;

/// Two linked assets are corrected wholly alike above the first correlation, and each on its own below the second.
constexpr double kTwins = 0.98;
constexpr double kNotTwins = 0.92;

/// 1 / (C^-1)_ii is the variance that regressing asset i on the others leaves. The ridge lets two assets be the same.
Vector unexplained_variances(Matrix covariance) {
  covariance.diagonal() *= 1 + 1e-5;
  covariance.diagonal().array() += 1e-30;
  const Cholesky factor(covariance);
  Matrix inverse = Matrix::Identity(covariance.rows(), covariance.cols());
  for (auto column : inverse.colwise()) factor.whiten(column);
  return inverse.colwise().squaredNorm().cwiseInverse();
}

/// So many assets hedge the factors all but exactly, which leaves the specific risk that the linked group cannot hedge.
Vector unexplained_variances(const FactorRisk& risk) {
  Vector variances = risk.specific;
  for (const auto& [assets, covariances] : risk.groups)
    variances(assets) = unexplained_variances(covariances + Matrix(Vector(risk.specific(assets)).asDiagonal()));
  return variances;
}

Matrix corrected_matrix(const Matrix& statistical, const MarketSplit& split, const Correction& correction) {
  const Vector units = split.deviations.cwiseProduct(correction.scale);
  const Vector residual = correction.scale.cwiseProduct(correction.residual_scale);
  const Vector removed = residual.cwiseProduct(split.deviations).cwiseProduct(split.loadings);
  const Vector market = units.cwiseProduct(split.loadings + correction.shift);
  const Vector style = units.cwiseProduct(correction.style);
  Matrix covariance(statistical.rows(), statistical.cols());
  for (Index j = 0; j < covariance.cols(); ++j) {
    covariance.col(j) = (residual[j] * residual).cwiseProduct(statistical.col(j)) - removed[j] * removed +
                        market[j] * market + style[j] * style;
  }
  covariance.diagonal() += units.cwiseAbs2().cwiseProduct(correction.own_variance);
  return forecast::with_quiet_directions(std::move(covariance), statistical);
}

/// Gives near twins the mean of their corrections, since any difference would pass for tracking error.
Correction alike_for_twins(const RiskModel& risk, const MarketSplit& split, const Correction& correction) {
  Correction alike = correction;
  for (const forecast::LinkedGroup& group : risk.factors()->groups) {
    const std::vector<Index>& assets = group.assets;
    Matrix weights = Matrix::NullaryExpr(std::ssize(assets), std::ssize(assets), [&](Index k, Index m) {
      const double correlation =
          risk.covariance(assets[k], assets[m]) / (split.deviations[assets[k]] * split.deviations[assets[m]]);
      return k == m ? 1 : std::clamp((correlation - kNotTwins) / (kTwins - kNotTwins), 0.0, 1.0);
    });
    weights = Vector(weights.rowwise().sum().cwiseInverse()).asDiagonal() * weights;
    for (const auto part : {&Correction::scale, &Correction::shift, &Correction::residual_scale, &Correction::style})
      (alike.*part)(assets) = weights * Vector((correction.*part)(assets));
  }
  return alike;
}

// The market is the mix u of the factors, so b = B u, and the new loadings are D B + (b + shift - D b) u'.
FactorRisk corrected_factors(FactorRisk risk, const MarketSplit& split, const Correction& correction) {
  risk.scale(correction.residual_scale);
  const Vector change = split.deviations.cwiseProduct(split.loadings + correction.shift -
                                                      correction.residual_scale.cwiseProduct(split.loadings));
  RowMatrix loadings(risk.loadings.rows(), risk.loadings.cols() + 1);
  loadings << risk.loadings + change * split.direction.transpose(), split.deviations.cwiseProduct(correction.style);
  risk.loadings = std::move(loadings);
  risk.specific += split.deviations.cwiseAbs2().cwiseProduct(correction.own_variance);
  risk.scale(correction.scale);
  return risk;
}

}  // namespace

MarketSplit::MarketSplit(const RiskModel& risk) : deviations(risk.variances().cwiseSqrt().cwiseMax(kLeastDeviation)) {
  const Vector portfolio = deviations.cwiseInverse();
  const Vector sums = portfolio.cwiseProduct(risk.times(portfolio));
  // A fund and its inverse have no market between them.
  sum_deviation = std::sqrt(std::max(sums.sum(), 1e-6));
  mean_correlations = (sums.array() - 1) / std::max(static_cast<double>(risk.size()) - 1, 1.0);
  if (const FactorRisk* factors = risk.factors()) {
    direction = (factors->loadings.transpose() * portfolio).normalized();
    loadings = portfolio.cwiseProduct(factors->loadings * direction);
    unexplained = unexplained_variances(*factors);
  } else {
    loadings = sums / sum_deviation;
    unexplained = unexplained_variances(risk.dense());
  }
  unexplained.array() *= portfolio.array().square();
  residuals = (1 - loadings.array().square()).max(kLeastResidualVariance).sqrt();
}

RiskModel corrected(const RiskModel& risk, const MarketSplit& split, const Correction& correction) {
  if (risk.factors() == nullptr) return RiskModel(corrected_matrix(risk.dense(), split, correction));
  return RiskModel(corrected_factors(*risk.factors(), split, alike_for_twins(risk, split, correction)));
}

}  // namespace ballast::learn::nsrdmm

#include "core/forecast/factor_risk.h"

#include "core/base/cholesky.h"

namespace ballast::forecast {

Vector FactorRisk::specific_times(const Vector& weights) const {
  Vector product = specific.cwiseProduct(weights);
  for (const auto& [assets, covariances] : groups) {
    for (Index k = 0; k < covariances.cols(); ++k) {
      for (Index m = 0; m < covariances.rows(); ++m) product[assets[k]] += covariances(m, k) * weights[assets[m]];
    }
  }
  return product;
}

Vector FactorRisk::times(const Vector& weights) const {
  return loadings * (loadings.transpose() * weights) + specific_times(weights);
}

// By Woodbury's identity, with D = S + diag(added), x = D^-1 right - D^-1 B (I + B'D^-1 B)^-1 B'D^-1 right.
Vector FactorRisk::solve(const Vector& right, const Vector& added_variances) const {
  const Index factors = loadings.cols();
  const Vector diagonal = (specific + added_variances).cwiseMax(1e-12 * variances()).cwiseMax(1e-200);
  RowMatrix sides(right.size(), factors + 1);
  sides << loadings, right;
  RowMatrix solved = diagonal.cwiseInverse().asDiagonal() * sides;
  for (const auto& [assets, covariances] : groups) {
    const Cholesky factor(covariances + Matrix(Vector(diagonal(assets)).asDiagonal()));
    Matrix block = sides(assets, Eigen::placeholders::all);
    for (auto column : block.colwise()) factor.solve(column);
    solved(assets, Eigen::placeholders::all) = block;
  }
  const Matrix products = ballast::times(RowMatrix(loadings.transpose()), solved);
  Vector exposures = products.col(factors);
  Cholesky(Matrix::Identity(factors, factors) + products.leftCols(factors)).solve(exposures);
  return solved.col(factors) - solved.leftCols(factors) * exposures;
}

void FactorRisk::scale(const Vector& factors) {
  loadings = factors.asDiagonal() * loadings;
  specific.array() *= factors.array().square();
  for (auto& [assets, covariances] : groups) {
    const Vector own = factors(assets);
    covariances.array() *= (own * own.transpose()).array();
  }
}

FactorRisk FactorRisk::restricted_to(const std::vector<Index>& assets) const {
  FactorRisk part{loadings(assets, Eigen::placeholders::all), specific(assets), {}, market_factors};
  std::vector<Index> place(specific.size(), -1);
  for (Index k = 0; k < std::ssize(assets); ++k) place[assets[k]] = k;
  for (const LinkedGroup& group : groups) {
    std::vector<Index> kept;
    std::vector<Index> members;
    for (Index k = 0; k < std::ssize(group.assets); ++k) {
      if (place[group.assets[k]] < 0) continue;
      kept.push_back(k);
      members.push_back(place[group.assets[k]]);
    }
    if (kept.size() > 1) part.groups.push_back({std::move(members), group.covariances(kept, kept)});
  }
  return part;
}

Matrix FactorRisk::dense() const {
  Matrix covariance = weighted_gram(RowMatrix(loadings.transpose()), Vector::Ones(loadings.cols()));
  covariance.diagonal() += specific;
  for (const auto& [assets, covariances] : groups) covariance(assets, assets) += covariances;
  return covariance;
}

}  // namespace ballast::forecast

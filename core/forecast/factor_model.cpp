// The model has three layers, and each is remembered for a different time:
//
//   the market     The mean of the assets' returns, each in units of its deviation. Its variance is fast, and the betas
//                  are slower.
//   other factors  The principal components of what the market leaves, once each asset's residual is divided by its
//                  volatility at the time. They are slowest. The residuals' variances are in between.
//   specific risk  What is left. It is correlated within small linked groups, each of which is cross-validated.
//
// The constants were chosen on 374 US stocks up to 2016-03, where the results change little around them.

#include "core/forecast/factor_model.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/cancellation.h"
#include "core/base/statistics.h"
#include "core/forecast/cross_validation.h"
#include "core/forecast/linked_groups.h"
#include "core/solve/principal_components.h"

namespace ballast::forecast {
namespace {

using Returns = Eigen::Ref<const Matrix>;

constexpr Index kMostFactors = 20;
/// Up to this many assets are all one linked group, and need no other factors.
constexpr Index kMostInOneGroup = 24;

/// The fast weights' shares in the betas and in the residual variances.
constexpr double kFastBetaShare = 0.3;
constexpr double kFastResidualShare = 0.6;
/// How far each asset's recent residual variance, relative to its usual one, is moved toward the assets' mean, in
/// logarithms.
constexpr double kCommonLevelShare = 0.3;
/// Each steadied residual takes in this much of the one before, so that slow reactions to an industry's news count.
constexpr double kCarriedShare = 0.3;
/// In a beta, a day whose residual is this many deviations has half the weight. It is most often the company's own
/// news.
constexpr double kOutlierDeviations = 2;
/// In a usual residual variance, no day counts as more than this many deviations.
constexpr double kClipDeviations = 6;

/// Noise alone gives components of sizes up to (1 + sqrt(assets / periods))^2, by Marchenko and Pastur's law. This
/// share of that is taken from each component, and this share of the rest is kept.
constexpr double kFactorShrinkage = 0.7;

/// How far a large universe's variances are moved, in logarithms, from the model's toward the assets' own.
constexpr double kLeastOwnShare = 0.3;

/// The periods that are held out to measure an optimiser's gain, and the largest ratio of variances that is believed.
constexpr Index kHeldOutPeriods = 126;
constexpr double kLargestUnderstatement = 5;
/// An asset with less than this share of the median volatility, such as a bond, is less exposed to that correction.
constexpr double kStockLikeVolatility = 0.6;

struct MarketLayer {
  Vector portfolio;
  double variance;
  Vector betas;
  Vector residual_variances;
  Matrix residuals;  // Steadied, times the roots of the slowest weights, and scaled to unit length.
};

MarketLayer remove_market(const Returns& returns, const Memory& memory) {
  const Index rows = returns.rows();
  const Index count = returns.cols();
  const Vector slow = memory.slow.shares(rows);
  MarketLayer layer{.portfolio = inverse_roots(
                        Vector::NullaryExpr(count, [&](Index i) { return slow.dot(returns.col(i).cwiseAbs2()); })),
                    .betas = Vector(count),
                    .residual_variances = Vector(count),
                    .residuals = Matrix(rows, count)};
  const Eigen::ArrayXd market = returns * layer.portfolio;
  layer.variance = memory.blend(kFastShare, rows).dot(market.square().matrix());

  const Eigen::ArrayXd weighted_market =
      (kFastBetaShare * memory.fast.shares(rows) + (1 - kFastBetaShare) * memory.medium.shares(rows)).array() *
      running_variance(market.square(), 0.06).array().rsqrt() * market;
  const Eigen::ArrayXd recent = memory.blend(kFastResidualShare, rows);
  const Eigen::ArrayXd slowest = memory.slowest.shares(rows);
  const Eigen::ArrayXd roots = slowest.sqrt();
  Eigen::ArrayXd residuals(rows);
  Eigen::ArrayXd squares(rows);
  Eigen::ArrayXd robust(rows);
  Eigen::ArrayXd levels(count);
  for (Index i = 0; i < count; ++i) {
    const auto own = returns.col(i).array();
    const auto beta_by = [&](const Eigen::ArrayXd& weights) {
      return (weights * own).sum() / ((weights * market).sum() + 1e-200);
    };
    squares = (own - beta_by(weighted_market) * market).square();
    const double outlier = kOutlierDeviations * kOutlierDeviations * squares.mean() + 1e-100;
    robust = outlier * weighted_market / (outlier + squares);
    layer.betas[i] = beta_by(robust);

    residuals = own - layer.betas[i] * market;
    squares = residuals.square();
    layer.residual_variances[i] = (slowest * squares.min(kClipDeviations * kClipDeviations * squares.mean())).sum();
    // Mean sizes tell the present level better than mean squares do, which one day can dominate.
    levels[i] =
        2 * std::log(((recent * residuals.abs()).sum() + 1e-100) / ((slowest * residuals.abs()).sum() + 1e-100));

    residuals *= running_variance(squares, 0.04).array().rsqrt();
    auto steadied = layer.residuals.col(i);
    steadied = roots * residuals;
    steadied.tail(rows - 1).array() += kCarriedShare * roots.tail(rows - 1) * residuals.head(rows - 1);
    steadied *= 1 / (steadied.norm() + 1e-200);
  }
  layer.residual_variances.array() *= (levels + kCommonLevelShare * (levels.mean() - levels)).exp();
  return layer;
}

/// The correlations of the residuals, as other factors and specific risk.
FactorRisk residual_correlation(const Matrix& residuals, double periods) {
  const Index count = residuals.cols();
  const Index factors = count <= kMostInOneGroup ? 0 : std::min({kMostFactors, count / 3, residuals.rows() / 4});
  solve::PrincipalComponents components{RowMatrix(residuals.rows(), 0), RowMatrix(count, 0), Vector()};
  if (factors > 0) components = solve::principal_components(residuals, factors);
  const double noise = kFactorShrinkage * std::pow(1 + std::sqrt(static_cast<double>(count) / periods), 2);
  const Eigen::ArrayXd kept = kFactorShrinkage * (1 - noise / components.sizes.array().max(noise));
  FactorRisk risk{.loadings = components.loadings * kept.sqrt().matrix().asDiagonal()};
  risk.specific = 1 - risk.loadings.rowwise().squaredNorm().array();

  std::vector<std::vector<Index>> groups(1, std::vector<Index>(count));
  std::iota(groups.front().begin(), groups.front().end(), 0);
  if (count > kMostInOneGroup) groups = link_assets(residuals, components.loadings, periods);
  // Taking the share 1 - sqrt(1 - kept) of each component out of the residuals leaves exactly the specific variances.
  const Vector removed = 1 - (1 - kept).sqrt();
  for (std::vector<Index>& assets : groups) {
    check_cancellation();
    RowMatrix specific = residuals(Eigen::placeholders::all, assets);
    if (factors > 0) {
      specific -=
          times(components.scores,
                RowMatrix(removed.asDiagonal() * components.loadings(assets, Eigen::placeholders::all).transpose()));
    }
    Matrix covariances =
        with_variances(cross_validated_moments(specific, Vector::Ones(specific.rows())), risk.specific(assets));
    covariances.diagonal().setZero();
    risk.groups.push_back({std::move(assets), std::move(covariances)});
  }
  return risk;
}

FactorRisk fit(const Returns& returns, const Vector& own_variances, const Memory& memory) {
  const MarketLayer market = remove_market(returns, memory);
  FactorRisk risk = residual_correlation(market.residuals, 1 / memory.slowest.shares(returns.rows()).squaredNorm());
  risk.scale(market.residual_variances.cwiseSqrt());
  // The market's variance includes its members' residuals, which would otherwise count twice.
  const double variance =
      std::max(market.variance - market.portfolio.dot(risk.times(market.portfolio)), market.variance / 2);
  RowMatrix loadings(returns.cols(), risk.loadings.cols() + 2);
  loadings << std::sqrt(variance) * market.betas, Vector::Zero(returns.cols()), risk.loadings;
  risk.loadings = std::move(loadings);
  risk.market_factors = 2;  // The second is for allow_for_optimiser.

  const double own_share = std::max(kLeastOwnShare, 1 - large_universe_share(returns.cols()));
  risk.scale((own_variances.array() / risk.variances().array().max(1e-200)).pow(own_share / 2));
  return risk;
}

/// The portfolio of least variance among those with unit `exposure`.
Vector least_variance(const FactorRisk& risk, const Vector& exposure) {
  const Vector direction = risk.solve(exposure, Vector::Zero(exposure.size()));
  return direction / exposure.dot(direction);
}

/// By how much the model, fitted without the latest periods, understated that portfolio's variance in them. It is
/// relative to the same ratio for the portfolio's assets one by one, so a mere change of volatility does not count.
double understatement(const Matrix& returns, const Vector& exposure, const Memory& memory) {
  const Index held_out = std::min(kHeldOutPeriods, returns.rows() / 4);
  const Returns earlier = returns.topRows(returns.rows() - held_out);
  const Returns later = returns.bottomRows(held_out);
  const Vector weights = memory.blend(kFastShare, earlier.rows());
  const FactorRisk risk = fit(
      earlier, Vector::NullaryExpr(returns.cols(), [&](Index i) { return weights.dot(earlier.col(i).cwiseAbs2()); }),
      memory);
  const Vector portfolio = least_variance(risk, exposure);
  const Vector squares = portfolio.cwiseAbs2();
  const double ratio = (later * portfolio).squaredNorm() / portfolio.dot(risk.times(portfolio)) /
                       (later.colwise().squaredNorm().dot(squares) / risk.variances().dot(squares));
  return ratio > 1 ? std::min(ratio, kLargestUnderstatement) : 1;
}

// An optimiser believes the betas, and hedges the market away on paper. In fact some of the market's move reaches every
// stock whatever its measured beta. So variance is moved from the market to a second one, to which all stocks are alike
// exposed, until the least variance is what the held-out periods suggest. That leaves the risk of an ordinary
// portfolio, any tracking error, and the optimiser's choice all but unchanged.
void allow_for_optimiser(const Matrix& returns, const Memory& memory, FactorRisk& risk) {
  // Up to 60 assets the understatement is too small to be worth a second fit. The allowance is made in full from 120.
  const double share = std::min(std::log2(static_cast<double>(returns.cols()) / 60), 1.0);
  if (share <= 0) return;
  const Vector deviations = risk.variances().cwiseSqrt();
  const double stock_like = kStockLikeVolatility * quantile<double>({deviations.begin(), deviations.end()}, 0.5);
  if (!(stock_like > 0)) return;
  const Vector exposure = (deviations / stock_like).cwiseMin(1);
  const double ratio = std::pow(understatement(returns, exposure, memory), share);
  const Vector portfolio = least_variance(risk, exposure);
  const double market = std::pow(risk.loadings.col(0).sum() / exposure.sum(), 2);
  const double moved = std::min((ratio - 1) * portfolio.dot(risk.times(portfolio)), market / 2);
  if (!(moved > 0)) return;
  risk.loadings.col(0) *= std::sqrt(1 - moved / market);
  risk.loadings.col(1) = std::sqrt(moved) * exposure;
}

}  // namespace

double large_universe_share(Index assets) {
  return std::clamp(std::log(static_cast<double>(assets) / 30) / std::log(100.0 / 30), 0.0, 1.0);
}

FactorRisk estimate_factor_risk(const Matrix& aligned, const Vector& variances, const Memory& memory) {
  constexpr Index kFewestRows = 8;
  if (aligned.rows() < kFewestRows) return {RowMatrix::Zero(variances.size(), 1), variances};
  FactorRisk risk = fit(aligned, variances, memory);
  allow_for_optimiser(aligned, memory, risk);
  return risk;
}

}  // namespace ballast::forecast

#include "core/forecast/risk_split.h"

#include <algorithm>

#include "core/base/cholesky.h"
#include "core/forecast/moments.h"
#include "core/solve/principal_components.h"

namespace ballast::forecast {

// The components are only approximate, so each is taken as a portfolio. With those as the columns of P and
// P'C P = L L', the loadings C P L^-T are exact regressions, and never explain more variance than there is. A component
// also holds its share of the specific risk, which is about the mean of the eigenvalues that are left out. Taking that
// away is Tipping and Bishop's probabilistic PCA.
RiskAttribution::RiskAttribution(const RiskModel& risk) : risk_(risk) {
  constexpr Index kMostFactors = 8;
  if (risk.factors() != nullptr) return;
  const Vector variances = risk.variances();
  const solve::PrincipalComponents components =
      solve::principal_components(with_variances(risk.dense(), Vector::Ones(risk.size())), kMostFactors);
  const Index count = std::max<Index>(1, (components.sizes.array() > 1 + 1e-6).count());
  const RowMatrix portfolios = inverse_roots(variances).asDiagonal() * components.scores.leftCols(count);
  loadings_ = times(risk.dense().transpose(), portfolios);
  const Cholesky factor(portfolios.transpose() * loadings_ + 1e-100 * Matrix::Identity(count, count));
  for (Index i = 0; i < loadings_.rows(); ++i) factor.whiten(loadings_.row(i).transpose());
  const Eigen::ArrayXd eigenvalues = components.sizes.head(count).array().sqrt().max(1);
  const double specific = (static_cast<double>(risk.size()) - eigenvalues.sum()) /
                          static_cast<double>(std::max<Index>(risk.size() - count, 1));
  loadings_ *= (1 - specific / eigenvalues).max(0).sqrt().matrix().asDiagonal();
}

RiskSplit RiskAttribution::split(const Vector& weights) const {
  const double total = risk_.variance(weights);
  if (!(total > 0)) return {};
  const FactorRisk* factors = risk_.factors();
  const Vector shares =
      ((factors != nullptr ? factors->loadings : loadings_).transpose() * weights).cwiseAbs2() / total;
  const Index first = factors != nullptr ? factors->market_factors : 1;
  const double market = std::min(shares.head(first).sum(), 1.0);
  const double others = std::min(shares.tail(shares.size() - first).sum(), 1 - market);
  return {market, others, std::max(0.0, 1 - market - others)};
}

}  // namespace ballast::forecast

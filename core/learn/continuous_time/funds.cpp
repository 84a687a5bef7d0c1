#include "core/learn/continuous_time/funds.h"

#include "core/allocate/risk_budget.h"

namespace ballast::learn::continuous {
namespace {

/// Every fund is scaled to this annual volatility, so that one learned gain suits any assets.
constexpr double kVolatility = 0.2;
constexpr Index kHalfYear = 126;

/// Long the assets whose return for their risk was above the mean, and short the rest. The scores are clipped at two
/// standard deviations, so that no outlier dominates.
Vector tilt(const market::Returns& returns, const Vector& deviations) {
  Vector scores = returns.values.colwise().sum().transpose().cwiseQuotient(deviations);
  scores.array() -= scores.mean();
  const double limit = 2 * scores.norm() / std::sqrt(static_cast<double>(scores.size()));
  return scores.cwiseMax(-limit).cwiseMin(limit).cwiseQuotient(deviations);
}

}  // namespace

Matrix funds(const market::MarketView& view, const forecast::RiskModel& risk) {
  const Index n = view.size();
  const Vector deviations = risk.variances().cwiseSqrt();
  Matrix weights(n, kFunds);
  weights << allocate::risk_budget(risk, Vector::Constant(n, 1 / static_cast<double>(n))),
      tilt(view.returns(kHalfYear), deviations), tilt(view.returns(market::kLookback), deviations);
  const Vector exposure = risk.times(weights.col(0));
  for (Index k = kFunds - 1; k >= 0; --k) {
    if (k > 0) weights.col(k) -= weights.col(0) * (exposure.dot(weights.col(k)) / exposure.dot(weights.col(0)));
    const double volatility = risk.annual_volatility(weights.col(k));
    weights.col(k) *= volatility > 1e-9 ? kVolatility / volatility : 0;
  }
  return weights;
}

}  // namespace ballast::learn::continuous

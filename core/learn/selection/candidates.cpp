#include "core/learn/selection/candidates.h"

#include "core/allocate/hierarchical.h"
#include "core/allocate/mean_variance.h"
#include "core/allocate/risk_budget.h"

namespace ballast::learn::selection {

CandidatePortfolios::CandidatePortfolios(const market::MarketView& view, const forecast::RiskModel& risk)
    : weights_(view.size(), kCandidates), features_(Vector::Zero(kStateSize)) {
  const Vector equal = Vector::Constant(view.size(), 1 / static_cast<double>(view.size()));
  const Vector none = Vector::Zero(view.size());
  const Vector inverse = risk.variances().cwiseSqrt().cwiseInverse();
  const mandate::CompiledMandate long_only = mandate::compile({}, view.names());
  const mandate::Problem problem(long_only, none, risk);
  weights_ << equal, inverse / inverse.sum(), allocate::risk_budget(risk, equal),
      allocate::hierarchical_risk_parity(risk), allocate::mean_variance(problem, none, 1),
      allocate::max_diversification(problem);

  const Vector half_year = view.returns(126).values.colwise().sum();
  const auto volatility = [&](const Vector& weights) { return risk.annual_volatility(weights); };
  // A half year's return has the deviation volatility / sqrt(2), so this ratio has a deviation of one.
  const auto trend = [&](const Vector& weights) {
    return std::sqrt(2.0) * half_year.dot(weights) / (volatility(weights) + 1e-6);
  };
  for (Index k = 0; k < kCandidates; ++k) {
    features_[kTrendAt + k] = trend(weights_.col(k) - equal);
    // The factor 5 makes a difference in volatility of about 20% count as one.
    features_[kRiskAt + k] = 5 * std::log(volatility(weights_.col(k)) / volatility(equal));
  }
  const auto variance = [&](Index days) { return (view.returns(days).values * equal).array().square().mean() + 1e-12; };
  features_[kMarketTrendAt] = trend(equal);
  features_[kStressAt] = std::log(variance(21) / variance(252));
  features_ = features_.cwiseMax(-4).cwiseMin(4);  // No outlier may dominate a state.
}

std::vector<float> CandidatePortfolios::state(const Vector& held) const {
  Vector features = features_;
  // An account in cash pays the same to buy any candidate, so its turnover features stay at zero.
  if (const double invested = held.lpNorm<1>(); invested > 0)
    features.segment(kTradeAt, kCandidates) = 2 * (weights_.colwise() - held / invested).cwiseAbs().colwise().sum();
  return {features.begin(), features.end()};
}

}  // namespace ballast::learn::selection

#include "core/learn/model_free/choices.h"

#include "core/allocate/hierarchical.h"
#include "core/allocate/mean_variance.h"
#include "core/allocate/risk_budget.h"
#include "core/learn/years.h"

namespace ballast::learn::model_free {

Choices::Choices(const market::MarketView& view)
    : weights_(view.size(), kChoices), features_(Vector::Zero(kChoiceFeatures)) {
  const Matrix covariance = positive_covariance(view);
  const Vector equal = Vector::Constant(view.size(), 1 / static_cast<double>(view.size()));
  const Vector none = Vector::Zero(view.size());
  const Vector inverse = covariance.diagonal().cwiseSqrt().cwiseInverse();
  const allocate::Limits long_only = allocate::resolve({}, view.names());
  const allocate::Problem problem(long_only, none, covariance);
  weights_ << equal, inverse / inverse.sum(), allocate::risk_budget(covariance, equal),
      allocate::hierarchical_risk_parity(covariance), allocate::mean_variance(problem, none, 1),
      allocate::max_diversification(problem);

  const Vector half_year = view.returns(126).values.colwise().sum();
  const auto risk = [&](const Vector& weights) { return allocate::annual_volatility(covariance, weights); };
  const auto trend = [&](const Vector& weights) {
    return std::sqrt(2.0) * half_year.dot(weights) / (risk(weights) + 1e-6);
  };
  for (Index k = 0; k < kChoices; ++k) {
    features_[kTrendAt + k] = trend(weights_.col(k) - equal);
    features_[kRiskAt + k] = 5 * std::log(risk(weights_.col(k)) / risk(equal));
  }
  const auto variance = [&](Index days) { return (view.returns(days).values * equal).array().square().mean() + 1e-12; };
  features_[kMarketTrendAt] = trend(equal);
  features_[kStressAt] = std::log(variance(21) / variance(252));
  features_ = features_.cwiseMax(-4).cwiseMin(4);
}

std::vector<float> Choices::state(const Vector& held) const {
  Vector features = features_;
  // An account in cash pays the same to buy anything.
  if (const double invested = held.lpNorm<1>(); invested > 0)
    features.segment(kTradeAt, kChoices) = 2 * (weights_.colwise() - held / invested).cwiseAbs().colwise().sum();
  return {features.begin(), features.end()};
}

}  // namespace ballast::learn::model_free

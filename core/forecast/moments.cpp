#include "core/forecast/moments.h"

#include <cmath>

namespace ballast::forecast {

using market::Frequency;
using market::kLookback;
using market::MarketView;
using market::Returns;

Decay::Decay(double per_period) : weights_(kLookback) {
  double weight = 1;
  for (Index i = kLookback - 1; i >= 0; --i) {
    weights_[i] = weight;
    weight = weight < 1e-100 ? 0 : weight * per_period;  // subnormal numbers are slow
  }
}

Vector coverage(const Returns& returns, const Eigen::Ref<const Vector>& weights) {
  if (returns.complete) return Vector::Constant(returns.values.cols(), weights.sum());
  Vector total = Vector::Zero(returns.values.cols());
  for (Index t = 0; t < weights.size(); ++t) total += weights[t] * returns.spans.row(t).cast<double>().transpose();
  return total.cwiseMax(1e-300);
}

Matrix second_moments(const Returns& returns, const Eigen::Ref<const Vector>& weights) {
  const Vector scale = coverage(returns, weights).cwiseSqrt().cwiseInverse();
  Matrix moments = weighted_gram(returns.values, weights);
  for (Index j = 0; j < moments.cols(); ++j) moments.col(j).array() *= scale.array() * scale[j];
  return moments;
}

Vector mean_squares(const Returns& returns, const Eigen::Ref<const Vector>& weights) {
  Vector total = Vector::Zero(returns.values.cols());
  for (Index t = 0; t < weights.size(); ++t) total += weights[t] * returns.values.row(t).cwiseAbs2().transpose();
  return total.cwiseQuotient(coverage(returns, weights));
}

Matrix ewma_covariance(const MarketView& view) {
  static const Decay daily(kThesisDecay);
  const Returns returns = view.returns(kLookback);
  const Index rows = returns.values.rows();
  const double periods = periods_per_month(view.frequency());
  if (view.frequency() == Frequency::daily) return periods * second_moments(returns, daily.last(rows));
  return periods * second_moments(returns, Decay(std::pow(kThesisDecay, 21 / periods)).last(rows));
}

}  // namespace ballast::forecast

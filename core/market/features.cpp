#include "core/market/features.h"

#include <array>
#include <cmath>

namespace ballast::market {
namespace {

constexpr std::array<double, 4> kSpans = {21, 42, 63, 126};

/// A row for each span holding decay^(age + 1), and a last row of ones.
RowMatrix momentum_weights() {
  RowMatrix weights = RowMatrix::Ones(kSpans.size() + 1, kLookback);
  for (Index k = 0; k < std::ssize(kSpans); ++k) {
    const double decay = 1 - 2 / (kSpans[k] + 1);
    weights.row(k) = decay * Decay(decay).last(kLookback);
  }
  return weights;
}

}  // namespace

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

// Over L prices, the latest log price less its moving average is the sum over the returns, by age a, of
// r_a (d^(a+1) - d^L) / (1 - d^L).
RowMatrix momentum(const MarketView& view) {
  static const RowMatrix weights = momentum_weights();
  const Returns returns = view.returns(kLookback);
  const Index rows = returns.values.rows();
  const RowMatrix sums = times(weights.rightCols(rows), returns.values);
  RowMatrix crossovers(view.size(), 2);
  for (Index i = 0; i < view.size(); ++i) {
    Index first = 0;
    while (first < rows && returns.spans(first, i) == 0) ++first;
    const auto lead = [&](Index k) {
      const double tail = std::pow(weights(k, kLookback - 1), rows - first + 1);
      return (sums(k, i) - tail * sums(kSpans.size(), i)) / (1 - tail);
    };
    crossovers.row(i) << lead(1) - lead(0), lead(3) - lead(2);
  }
  return crossovers;
}

}  // namespace ballast::market

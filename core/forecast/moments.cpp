#include "core/forecast/moments.h"

#include <algorithm>
#include <cmath>

namespace ballast::forecast {
namespace {

using market::Frequency;
using market::kLookback;

double mean_square(const market::OwnReturns& returns, const Decay& decay, Index periods) {
  const Index count = std::min(periods, std::ssize(returns.values) - 1);
  if (count <= 0) return 0;
  if (returns.regular) {
    const Eigen::Map<const Vector> values(returns.values.last(count).data(), count);
    const double sum = decay.last(count).dot(values.cwiseAbs2());
    if (!std::isnan(sum)) return sum / decay.last(count).sum();
  }
  const auto weights = decay.last(periods);
  double sum = 0;
  double covered = 0;
  double age = 0;
  for (std::size_t k = returns.values.size() - 1; k > 0 && age < static_cast<double>(periods); --k) {
    if (!std::isnan(returns.values[k])) {
      const double weight = weights[periods - 1 - static_cast<Index>(age)];
      sum += weight * returns.values[k] * returns.values[k];
      covered += weight * returns.length(k);
    }
    age += returns.length(k);
  }
  return covered > 0 ? sum / covered : 0;
}

}  // namespace

Decay::Decay(double per_period) : weights_(kLookback) {
  double weight = 1;
  for (Index i = kLookback - 1; i >= 0; --i) {
    weights_[i] = weight;
    weight = weight < 1e-100 ? 0 : weight * per_period;  // subnormal numbers are slow
  }
}

const Memory& memory_for(Frequency frequency) {
  static const Memory daily{Decay(0.97), Decay(0.994), Decay(0.996), Decay(0.998), Decay(1)};
  static const Memory weekly{Decay(0.95), Decay(0.985), Decay(0.99), Decay(0.995), Decay(1)};
  static const Memory monthly{Decay(0.92), Decay(0.98), Decay(0.985), Decay(0.992), Decay(1)};
  if (frequency == Frequency::daily) return daily;
  return frequency == Frequency::weekly ? weekly : monthly;
}

Vector coverage(const market::Returns& returns, const Eigen::Ref<const Vector>& weights) {
  if (returns.complete) return Vector::Constant(returns.values.cols(), weights.sum());
  Vector total = Vector::Zero(returns.values.cols());
  for (Index t = 0; t < weights.size(); ++t) total += weights[t] * returns.spans.row(t).cast<double>().transpose();
  return total.cwiseMax(1e-300);
}

Vector own_mean_squares(const market::MarketView& view, const Decay& decay, Index periods) {
  return Vector::NullaryExpr(view.size(), [&](Index i) { return mean_square(view.own_returns(i), decay, periods); });
}

Vector own_variances(const market::MarketView& view) {
  constexpr Index kFastWindow = 384;  // Its oldest day weighs 0.001% of the newest.
  const Memory& memory = memory_for(view.frequency());
  return Vector::NullaryExpr(view.size(), [&](Index i) {
    const market::OwnReturns returns = view.own_returns(i);
    return kFastShare * mean_square(returns, memory.fast, kFastWindow) +
           (1 - kFastShare) * mean_square(returns, memory.slow, kWindow);
  });
}

Vector running_variance(Vector squares, double speed) {
  double level = squares.mean();
  const double floor = 0.1 * level + 1e-200;
  for (double& square : squares) {
    level = (1 - speed) * level + speed * square;
    square = level + floor;
  }
  return squares;
}

Vector inverse_roots(const Vector& variances) {
  return (variances.array() > 0).select(variances.cwiseSqrt().cwiseInverse(), 0);
}

Matrix with_variances(Matrix covariance, const Vector& variances) {
  const Vector scale = variances.cwiseSqrt().cwiseProduct(inverse_roots(covariance.diagonal()));
  for (Index j = 0; j < covariance.cols(); ++j) covariance.col(j).array() *= scale.array() * scale[j];
  covariance.diagonal() = variances;
  return covariance;
}

}  // namespace ballast::forecast

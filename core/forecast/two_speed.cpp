#include "core/forecast/two_speed.h"

#include <algorithm>
#include <cmath>

#include "core/forecast/moments.h"

namespace ballast::forecast {
namespace {

using market::Frequency;
using market::Returns;

// At the daily decays, the oldest day of the slow window weighs 2% of the newest, and that of the fast one 0.001%.
constexpr Index kWindow = 1024;
constexpr Index kFastWindow = 384;
/// The fast average's share of each variance. The rest is the slow one's, toward which volatility tends to revert.
constexpr double kFastShare = 0.7;

struct Decays {
  Decay fast;
  Decay slow;
};

/// Sparser prices need longer memories to hold enough returns.
const Decays& decays_for(Frequency frequency) {
  static const Decays daily{Decay(0.97), Decay(0.996)};
  static const Decays weekly{Decay(0.95), Decay(0.99)};
  static const Decays monthly{Decay(0.92), Decay(0.985)};
  if (frequency == Frequency::daily) return daily;
  return frequency == Frequency::weekly ? weekly : monthly;
}

Vector inverse_roots(const Vector& variances) {
  return (variances.array() > 0).select(variances.cwiseSqrt().cwiseInverse(), 0);
}

/// Second moments of standardised returns whose holes are filled from a one-factor model.
Matrix filled_moments(const Returns& returns, const Eigen::Ref<const Vector>& weights) {
  constexpr double kPriorPeriods = 10;  // how strongly each loading is drawn to the mean loading
  RowMatrix x = returns.values * inverse_roots(mean_squares(returns, weights)).asDiagonal();
  const RowMatrix observed = returns.spans.cast<double>().cwiseMin(1);
  const Vector count = observed.rowwise().sum();
  const Vector total = x.rowwise().sum();

  // Each asset is regressed on the mean of the others, so that it does not explain itself.
  const Vector others = (count.array() - 1).max(1).inverse();
  Vector cross = Vector::Zero(x.cols());
  Vector square = Vector::Zero(x.cols());
  for (Index t = 0; t < x.rows(); ++t) {
    const auto common = ((total[t] - x.row(t).array()) * others[t] * observed.row(t).array()).transpose();
    cross.array() += weights[t] * common * x.row(t).transpose().array();
    square.array() += weights[t] * common.square();
  }
  const Vector factor = total.cwiseQuotient(count.cwiseMax(1));
  const double factor_variance = std::max(weights.dot(factor.cwiseAbs2()) / weights.sum(), 1e-12);
  const double prior = kPriorPeriods * factor_variance;
  const double mean_loading = cross.sum() / std::max(square.sum(), 1e-12);
  const double largest = std::sqrt(0.98 / factor_variance);
  const Vector loading = ((cross.array() + prior * mean_loading) / (square.array() + prior)).min(largest).max(-largest);

  // A return that spans several rows already holds their common moves, which are taken out of it again.
  Vector missing = Vector::Zero(x.cols());
  for (Index t = 0; t < x.rows(); ++t) {
    for (Index i = 0; i < x.cols(); ++i) {
      const Index span = returns.spans(t, i);
      if (span == 0) {
        x(t, i) = loading[i] * factor[t];
        missing[i] += weights[t];
      }
      for (Index back = 1; back < span && back <= t; ++back) {
        x(t, i) -= x(t - back, i);
        missing[i] -= weights[t - back];
      }
    }
  }
  Matrix moments = weighted_gram(x, weights);
  moments.diagonal().array() += missing.array().max(0) * (1 - loading.array().square() * factor_variance);
  return moments;
}

}  // namespace

Matrix filled_correlation(const Returns& returns, const Eigen::Ref<const Vector>& weights) {
  Matrix moments = returns.complete ? weighted_gram(returns.values, weights) : filled_moments(returns, weights);
  const Vector scale = inverse_roots(moments.diagonal());
  for (Index j = 0; j < moments.cols(); ++j) moments.col(j).array() *= scale.array() * scale[j];
  moments.diagonal().setOnes();
  return moments;
}

void shrink_correlation(Matrix& correlation, double periods) {
  const auto n = static_cast<double>(correlation.rows());
  if (n < 2) return;
  const double mean = std::clamp((correlation.sum() - n) / (n * (n - 1)), 0.0, 0.999);
  const double noise = (1 - correlation.array().square()).square().sum() / periods;
  const double scatter = (correlation.array() - mean).square().sum() - n * (1 - mean) * (1 - mean);
  // With few pairs the scatter is too rough a guide, and with many assets some shrinkage is always needed.
  const double most = std::min(1.0, std::max(0.1 * (n - 1), 20 / periods));
  const double least = std::min(most, 0.002 + 0.1 * n / (n + periods));
  const double intensity = std::clamp(2 * noise / std::max(scatter, 1e-300), least, most);
  correlation.array() = (1 - intensity) * correlation.array() + intensity * mean;
  correlation.diagonal().setOnes();
}

TwoSpeed two_speed(const market::MarketView& view) {
  const Decays& decays = decays_for(view.frequency());
  const Returns returns = view.returns(kWindow);
  const auto slow = decays.slow.last(returns.values.rows());
  Matrix correlation = filled_correlation(returns, slow);
  shrink_correlation(correlation, slow.sum() * slow.sum() / slow.squaredNorm());

  const Returns recent = view.returns(kFastWindow);
  const Vector variance = kFastShare * mean_squares(recent, decays.fast.last(recent.values.rows())) +
                          (1 - kFastShare) * mean_squares(returns, slow);
  return {std::move(correlation), variance.cwiseSqrt()};
}

Matrix two_speed_covariance(const market::MarketView& view) {
  TwoSpeed estimate = two_speed(view);
  Matrix covariance = std::move(estimate.correlation);
  const Vector deviation = std::sqrt(periods_per_month(view.frequency())) * estimate.deviation;
  for (Index j = 0; j < covariance.cols(); ++j) covariance.col(j).array() *= deviation.array() * deviation[j];
  return covariance;
}

}  // namespace ballast::forecast

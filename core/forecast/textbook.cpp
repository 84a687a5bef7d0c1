#include "core/forecast/textbook.h"

#include <algorithm>
#include <cmath>

#include "core/forecast/alignment.h"
#include "core/forecast/moments.h"

namespace ballast::forecast {
namespace {

using market::kLookback;
using market::MarketView;

constexpr double kThesisDecay = 0.99;

/// The sample window's returns less each asset's mean.
RowMatrix centred_window(const MarketView& view) {
  const double months = view.frequency() == market::Frequency::daily ? 36 : 60;
  const Index periods = std::lround(months * periods_per_month(view.frequency()));
  RowMatrix returns = shares_one_calendar(view, periods)
                          ? RowMatrix(view.returns(periods).values)
                          : RowMatrix(aligned_returns(view, periods, memory_for(view.frequency()).none).values);
  returns.rowwise() -= returns.colwise().mean().eval();
  return returns;
}

Matrix decayed_moments(const MarketView& view, const Decay& decay) {
  const market::Returns returns = view.returns(kLookback);
  const Vector weights = periods_per_month(view.frequency()) * decay.shares(returns.values.rows());
  if (shares_one_calendar(view, kLookback)) return weighted_gram(returns.values, weights);
  return weighted_gram(RowMatrix(aligned_returns(view, kLookback, decay).values), weights);
}

}  // namespace

Matrix ewma_covariance(const MarketView& view) {
  static const Decay daily(kThesisDecay);
  if (view.frequency() == market::Frequency::daily) return decayed_moments(view, daily);
  return decayed_moments(view, Decay(std::pow(kThesisDecay, 21 / periods_per_month(view.frequency()))));
}

Matrix shrunk_covariance(const MarketView& view, ShrinkageTarget target) {
  return periods_per_month(view.frequency()) * ledoit_wolf(centred_window(view), target).covariance;
}

Matrix sample_covariance(const MarketView& view) {
  const RowMatrix centred = centred_window(view);
  const double weight = periods_per_month(view.frequency()) / static_cast<double>(centred.rows() - 1);
  return weighted_gram(centred, Vector::Constant(centred.rows(), weight));
}

// The intensity is (pi - rho) / (T gamma): pi sums the asymptotic variances of the sample's entries, rho their
// covariances with the target's, and gamma is the squared distance between the two. Each sum over pairs of assets is
// a product of sums over assets, so only the sample itself costs more than T n.
Shrinkage ledoit_wolf(const RowMatrix& returns, ShrinkageTarget target) {
  const auto periods = static_cast<double>(returns.rows());
  const auto n = static_cast<double>(returns.cols());
  const RowMatrix x = returns.rowwise() - returns.colwise().mean();
  const Matrix sample = weighted_gram(x, Vector::Constant(x.rows(), 1 / periods));
  const double pi = x.rowwise().squaredNorm().squaredNorm() / periods - sample.squaredNorm();

  Matrix prior = Matrix::Identity(x.cols(), x.cols()) * (sample.trace() / n);
  double rho = 0;
  if (target == ShrinkageTarget::constant_correlation) {
    const Vector deviation = sample.diagonal().cwiseSqrt();
    const Vector inverse = (deviation.array() > 0).select(deviation.cwiseInverse(), 0);
    const auto moving = static_cast<double>((deviation.array() > 0).count());
    const double correlation = moving < 2 ? 0 : (inverse.dot(sample * inverse) - moving) / (moving * (moving - 1));
    prior = correlation * deviation * deviation.transpose();
    prior.diagonal() = sample.diagonal();
    const double diagonal = x.array().square().square().sum() / periods - sample.diagonal().squaredNorm();
    const double all_pairs =
        (x.array().cube().matrix() * inverse).dot(x * deviation) / periods - deviation.dot(sample * deviation);
    rho = diagonal + correlation * (all_pairs - diagonal);
  }
  const double gamma = (sample - prior).squaredNorm();
  const double intensity = gamma > 0 ? std::clamp((pi - rho) / (periods * gamma), 0.0, 1.0) : 0;
  return {intensity * prior + (1 - intensity) * sample, intensity};
}

}  // namespace ballast::forecast

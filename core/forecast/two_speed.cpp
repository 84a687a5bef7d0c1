#include "core/forecast/two_speed.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/forecast/alignment.h"
#include "core/forecast/moments.h"

namespace ballast::forecast {
namespace {

/// Above this two assets are near twins: two share classes, or two funds of one index. Different companies stay below
/// it.
constexpr double kTwinCorrelation = 0.95;
/// In fewer periods than this, chance alone can give such a correlation.
constexpr double kPeriodsForTwins = 15;

/// The matrix that correlations are shrunk toward. Every pair has the mean correlation, except that a near twin is a
/// multiple of its sibling plus a part of its own. Twins are taken along a maximum spanning tree, by Prim's method, so
/// each follows the most alike of those before it.
Matrix shrinkage_target(const Matrix& sample, double mean, double periods) {
  const Index n = sample.rows();
  Matrix target = Matrix::Constant(n, n, mean);
  target.diagonal().setOnes();
  if (periods < kPeriodsForTwins || (sample.array().abs() > kTwinCorrelation).count() == n) return target;
  std::vector<Index> waiting(n);
  std::iota(waiting.begin(), waiting.end(), 0);
  std::vector<Index> sibling(n, 0);
  Vector likeness = Vector::Zero(n);
  while (!waiting.empty()) {
    const Index next = *std::ranges::max_element(waiting, {}, [&](Index i) { return likeness[i]; });
    std::erase(waiting, next);
    if (likeness[next] > kTwinCorrelation) {
      Vector column = sample(next, sibling[next]) * target.col(sibling[next]);
      column[next] = 1;
      target.col(next) = target.row(next) = column;
    }
    for (const Index i : waiting) {
      if (std::abs(sample(i, next)) <= likeness[i]) continue;
      likeness[i] = std::abs(sample(i, next));
      sibling[i] = next;
    }
  }
  return target;
}

// The intensity is twice the share of the pairs' scatter that sampling error would explain.
Matrix shrunk_correlation(const RowMatrix& aligned, market::Frequency frequency) {
  const Vector weights = memory_for(frequency).slow.shares(aligned.rows());
  Matrix sample = with_variances(weighted_gram(aligned, weights), Vector::Ones(aligned.cols()));
  const auto n = static_cast<double>(sample.rows());
  if (n < 2) return sample;
  const double periods = 1 / weights.squaredNorm();
  const double mean = std::clamp((sample.sum() - n) / (n * (n - 1)), 0.0, 0.999);
  const double noise = (1 - sample.array().square()).square().sum() / periods;
  const double scatter = (sample.array() - mean).square().sum() - n * (1 - mean) * (1 - mean);
  // With few pairs the scatter is too rough a guide, and with many assets some shrinkage is always needed.
  const double most = std::min(1.0, std::max(0.1 * (n - 1), 20 / periods));
  const double least = std::min(most, 0.002 + 0.1 * n / (n + periods));
  const double intensity = std::clamp(2 * noise / std::max(scatter, 1e-300), least, most);
  sample += intensity * (shrinkage_target(sample, mean, periods) - sample);
  return sample;
}

}  // namespace

Matrix two_speed_covariance(const market::MarketView& view) {
  const market::Frequency frequency = view.frequency();
  const AlignedReturns aligned = aligned_returns(view, kWindow, memory_for(frequency).slow);
  return with_variances(shrunk_correlation(aligned.values, frequency),
                        periods_per_month(frequency) * forecast_variances(view, aligned));
}

}  // namespace ballast::forecast

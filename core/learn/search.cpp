#include "core/learn/search.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/base/cholesky.h"
#include "core/base/random.h"

namespace ballast::learn {
namespace {

/// Trials are random until this many have scores, since fewer say little about a length scale.
constexpr Index kRandomTrials = 4;
/// Expected improvement is maximised over this many random points, which is ample in the few dimensions searched.
constexpr int kCandidates = 1000;

bool logarithmic(const Range& range) {
  return range.least > 0 && range.most >= 10 * range.least;
}

double to_unit(const Range& range, double value) {
  if (logarithmic(range)) return std::log(value / range.least) / std::log(range.most / range.least);
  return (value - range.least) / (range.most - range.least);
}

double from_unit(const Range& range, double unit) {
  return logarithmic(range) ? range.least * std::pow(range.most / range.least, unit)
                            : std::lerp(range.least, range.most, unit);
}

/// A Gaussian process over points in the unit cube and standardised scores. Its kernel is Matern 5/2,
/// (1 + r + r^2 / 3) e^(-r) with r = sqrt(5) x distance / length, and `noise` is the variance of a score's error.
class GaussianProcess {
 public:
  GaussianProcess(const Matrix& points, const Vector& scores, double length, double noise)
      : points_(points), length_(length), factor_(scores.size()), whitened_scores_(scores) {
    factor_.append(scores.size(), [&](Index i, Index j) { return kernel(points.col(i), j) + (i == j ? noise : 0); });
    factor_.whiten(whitened_scores_);
  }

  /// -(y'K^-1 y + ln det K) / 2, which leaves out a constant.
  [[nodiscard]] double log_marginal_likelihood() const {
    return -(whitened_scores_.squaredNorm() + factor_.log_determinant()) / 2;
  }

  /// s (z Phi(z) + phi(z)) with z = (m - best) / s, where m and s are the posterior mean and deviation at `point`.
  [[nodiscard]] double expected_improvement(const Vector& point, double best) const {
    Vector covariances(whitened_scores_.size());
    for (Index j = 0; j < covariances.size(); ++j) covariances[j] = kernel(point, j);
    factor_.whiten(covariances);
    const double deviation = std::sqrt(std::max(1 - covariances.squaredNorm(), 1e-12));
    const double z = (covariances.dot(whitened_scores_) - best) / deviation;
    return deviation *
           (z * std::erfc(-z / std::numbers::sqrt2) / 2 + std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi));
  }

 private:
  [[nodiscard]] double kernel(const Vector& point, Index j) const {
    const double r = std::sqrt(5.0) * (point - points_.col(j)).norm() / length_;
    return (1 + r + r * r / 3) * std::exp(-r);
  }

  const Matrix& points_;
  double length_;
  Cholesky factor_;
  Vector whitened_scores_;
};

/// The length scale and the noise are chosen from a small grid, by marginal likelihood.
Vector maximise_expected_improvement(const Matrix& points, const Vector& scores, Random& random) {
  std::vector<GaussianProcess> fits;
  for (const double length : {0.2, 0.4, 0.8, 1.6}) {
    for (const double noise : {1e-3, 0.03, 0.3}) fits.emplace_back(points, scores, length, noise);
  }
  const GaussianProcess& process = *std::ranges::max_element(fits, {}, &GaussianProcess::log_marginal_likelihood);
  Vector best;
  double most = -1;
  for (int i = 0; i < kCandidates; ++i) {
    const Vector candidate = Vector::NullaryExpr(points.rows(), [&] { return random.uniform(); });
    if (const double gain = process.expected_improvement(candidate, scores.maxCoeff()); gain > most) {
      most = gain;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

std::vector<double> propose_trial(const std::vector<Range>& ranges, const std::vector<Trial>& trials,
                                  std::uint64_t seed) {
  Random random(seed, trials.size());
  std::vector<double> known;
  for (const Trial& trial : trials) {
    if (trial.score) known.push_back(*trial.score);
  }
  Vector unit = Vector::NullaryExpr(std::ssize(ranges), [&] { return random.uniform(); });
  if (std::ssize(known) >= kRandomTrials) {
    const Eigen::Map<const Vector> finished(known.data(), std::ssize(known));
    Matrix points(std::ssize(ranges), std::ssize(trials));
    Vector scores(points.cols());
    for (Index j = 0; j < points.cols(); ++j) {
      for (Index k = 0; k < points.rows(); ++k) points(k, j) = to_unit(ranges[k], trials[j].values[k]);
      scores[j] = trials[j].score.value_or(trials[j].ended ? finished.minCoeff() : finished.mean()) - finished.mean();
    }
    unit = maximise_expected_improvement(
        points, scores / std::max(scores.norm() / std::sqrt(static_cast<double>(scores.size())), 1e-12), random);
  }
  std::vector<double> values(ranges.size());
  for (Index k = 0; k < unit.size(); ++k) values[k] = from_unit(ranges[k], unit[k]);
  return values;
}

}  // namespace ballast::learn

#include "core/forecast/leads.h"

#include <algorithm>
#include <cmath>

#include "core/forecast/moments.h"
#include "core/forecast/neighbours.h"

namespace ballast::forecast {
namespace {

constexpr int kLongestLag = 2;

using Column = Eigen::Ref<const Eigen::VectorXf>;

/// Enough for a fund's main parts, and few enough that comparing each asset with its own stays cheap.
constexpr std::size_t kNeighbours = 6;

/// The chance of finding a lead among assets that have none.
constexpr double kFalseAlarmRate = 0.002;
/// Where the markets' hours are known to differ, as when some lead is beyond doubt, this many standard errors will do.
constexpr double kLenientErrors = 2.5;
/// A correlation above this shows a lead however short the history is.
constexpr double kPlainCorrelation = 0.75;

/// The sum of follower(t) leader(t - lag).
double lagged(const Column& follower, const Column& leader, int lag) {
  const Index count = follower.size() - lag;
  return follower.tail(count).dot(leader.head(count));
}

/// The correlation with the leader's earlier return that neither the leader's own autocorrelation explains, nor a
/// correlation in the other direction. It counts only if it adds to the correlation on the same day. It is given as
/// zero where it is plainly under `least`. Both columns have unit length.
double lead(const Column& follower, const Column& leader, int lag, double least) {
  const double behind = lagged(follower, leader, lag);
  if (std::abs(behind) < least / 2) return 0;
  const double same_day = follower.dot(leader);
  const double sign = same_day + behind < 0 ? -1 : 1;
  // The difference of two correlations has sqrt(2) times the error of one, so it is asked to be only half as large.
  return std::min(sign * (behind - same_day * lagged(leader, leader, lag)),
                  2 * sign * (behind - lagged(leader, follower, lag)));
}

/// Each asset's sums over stretches that lengthen with age from a week to a month and a half, in units of their
/// deviations. The short ones describe a new listing, and over the long ones a day's lag is lost.
RowMatrix stretch_sums(const Eigen::MatrixXf& returns) {
  constexpr Index kRowsPerFirstStretch = 48;
  std::vector<Index> ends{returns.rows()};
  const Index shortest = std::clamp<Index>(returns.rows() / kRowsPerFirstStretch, 1, 5);
  while (ends.back() > 0) ends.push_back(std::max<Index>(0, ends.back() - shortest - (std::ssize(ends) - 1) / 2));
  RowMatrix sums(returns.cols(), std::ssize(ends) - 1);
  for (Index i = 0; i < sums.rows(); ++i) {
    for (Index k = 0; k < sums.cols(); ++k) {
      const Index length = ends[k] - ends[k + 1];
      sums(i, k) = returns.col(i).segment(ends[k + 1], length).sum() / std::sqrt(static_cast<double>(length));
    }
  }
  return sums;
}

}  // namespace

Leads::Leads(const Matrix& returns, bool several_markets) {
  clip(returns);
  neighbours_ = nearest_neighbours(stretch_sums(clipped_), kNeighbours);
  find_lags(several_markets);
}

// Returns are divided by the assets' common volatility at the time and clipped at three deviations, so that a
// correlation of the columns has about the standard error 1 / sqrt(rows) that normal returns would give.
void Leads::clip(const Matrix& returns) {
  clipped_.resize(returns.rows(), returns.cols());
  Eigen::VectorXf squares = Eigen::VectorXf::Zero(returns.rows());
  for (Index i = 0; i < returns.cols(); ++i) {
    clipped_.col(i) = (returns.col(i) * (1 / (returns.col(i).norm() + 1e-200))).cast<float>();
    squares += clipped_.col(i).cwiseAbs2();
  }
  row_weights_ = running_variance(squares.cast<double>().array() + 1e-20, 0.06).cwiseInverse();
  row_weights_ /= row_weights_.mean();
  const Eigen::VectorXf scale = row_weights_.cwiseSqrt().cast<float>();
  for (auto column : clipped_.colwise()) {
    column.array() *= scale.array();
    // The mean square over the mean size is 1.25 deviations of normal returns, however many rows are empty.
    const float limit = 3 / 1.25F * column.squaredNorm() / (column.lpNorm<1>() + 1e-30F);
    column = column.cwiseMax(-limit).cwiseMin(limit);
    column *= 1 / (column.norm() + 1e-30F);
  }
}

// Each asset is tested against its neighbours, and against the mean of the assets that close later than most.
void Leads::find_lags(bool several_markets) {
  const Index count = clipped_.cols();
  const Eigen::VectorXf mean = (clipped_ * Eigen::VectorXf::Ones(count)).normalized();
  Eigen::VectorXf ahead_less_behind = Eigen::VectorXf::Zero(mean.size());
  for (int lag = 1; lag <= kLongestLag; ++lag) {
    ahead_less_behind.head(mean.size() - lag) += mean.tail(mean.size() - lag);
    ahead_less_behind.tail(mean.size() - lag) -= mean.head(mean.size() - lag);
  }
  lateness_ = clipped_.transpose() * ahead_less_behind;
  const Eigen::VectorXf late_closers = (clipped_ * lateness_.cwiseMax(0)).normalized();

  // The largest of k standard normal variables passes sqrt(2 ln(k / p)) with a probability under p.
  const double error = 1 / std::sqrt(static_cast<double>(clipped_.rows()));
  const auto tests = static_cast<double>(kLongestLag * count * std::min<Index>(count - 1, kNeighbours + 1));
  const double strict =
      std::min(error * std::sqrt(2 * std::log(std::max(tests, 1.0) / kFalseAlarmRate)), kPlainCorrelation);
  const double lenient = std::min(kLenientErrors * error, strict);
  Matrix behind_market = Matrix::Zero(count, kLongestLag + 1);
  lags_.assign(count, 0);
  for (Index i = 0; i < count; ++i) {
    for (int lag = 1; lag <= kLongestLag; ++lag) {
      if (lateness_[i] <= 0) behind_market(i, lag) = lead(clipped_.col(i), late_closers, lag, lenient);
      const auto follows = [&](Index j) { return lead(clipped_.col(i), clipped_.col(j), lag, strict) > strict; };
      if (behind_market(i, lag) > strict || std::ranges::any_of(neighbours_[i], follows)) lags_[i] = lag;
    }
  }
  if (!several_markets && std::ranges::count(lags_, 0) == count) return;
  for (Index i = 0; i < count; ++i) {
    while (lags_[i] < kLongestLag && behind_market(i, lags_[i] + 1) > lenient) ++lags_[i];
  }
}

}  // namespace ballast::forecast

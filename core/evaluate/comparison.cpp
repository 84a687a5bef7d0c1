#include "core/evaluate/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/random.h"

namespace ballast::evaluate {
namespace {

constexpr Index kChunk = 60;  // resamples handled by one set of matrix products

/// The difference of Sharpe ratios and its influence function, for many weightings of the months at once.
///
/// A ratio is m / sqrt(q - m^2) in the mean m and the mean square q, so its derivatives are q / s^3 and -m / (2 s^3),
/// where s is the deviation. The bootstrap needs those, which is why it does not call `sharpe_ratio`.
class SharpeStatistic {
 public:
  SharpeStatistic(const RowMatrix& returns, const RowMatrix& baseline)
      : rows_(2 * returns.rows()), powers_(2 * rows_, returns.cols()), signs_(rows_) {
    powers_ << returns, baseline, returns.cwiseAbs2(), baseline.cwiseAbs2();
    transposed_ = powers_.transpose();
    signs_ << Eigen::RowVectorXd::Ones(returns.rows()), -Eigen::RowVectorXd::Ones(returns.rows());
    signs_ /= static_cast<double>(returns.rows());
  }

  /// `shares` has a row of months' weights for each sample. Returns each sample's difference of monthly Sharpe
  /// ratios, and sets its row of `influence` to each month's first-order effect on that, up to a constant.
  Vector evaluate(const RowMatrix& shares, RowMatrix& influence) const {
    RowMatrix moments = times(shares, transposed_);
    Vector differences(shares.rows());
    Eigen::RowVectorXd inverse(rows_);
    for (Index k = 0; k < shares.rows(); ++k) {
      auto mean = moments.row(k).head(rows_).array();
      auto square = moments.row(k).tail(rows_).array();
      inverse = (square - mean.square()).max(1e-24).rsqrt();
      differences[k] = (signs_.array() * mean * inverse.array()).sum();
      inverse = signs_.array() * inverse.array().cube();
      mean.swap(square);  // each becomes the ratio's derivative with respect to itself
      mean *= inverse.array();
      square *= -0.5 * inverse.array();
    }
    influence = times(moments, powers_);
    return differences;
  }

 private:
  Index rows_;
  RowMatrix powers_;
  RowMatrix transposed_;
  Eigen::RowVectorXd signs_;
};

/// The standard error of a mean, from the sums of blocks of `influence` that begin at `starts` and wrap around.
/// The blocks hold `total` months, so the last may be short.
double block_error(const Eigen::Ref<const Eigen::RowVectorXd>& influence, double mean, const std::vector<Index>& starts,
                   Index length, Index total) {
  const Index months = influence.size();
  double squares = 0;
  Index left = total;
  for (const Index start : starts) {
    double sum = 0;
    for (Index j = 0; j < std::min(length, left); ++j) sum += influence[(start + j) % months] - mean;
    squares += sum * sum;
    left -= length;
  }
  return std::sqrt(squares / static_cast<double>(total * months));
}

}  // namespace

SharpeDifference compare_sharpe(const RowMatrix& returns, const RowMatrix& baseline, const BootstrapOptions& options) {
  const Index months = returns.cols();
  const auto count = static_cast<double>(months);
  const Index length = std::lround(std::cbrt(count));
  const SharpeStatistic statistic(returns, baseline);
  RowMatrix influence;
  const double difference = statistic.evaluate(RowMatrix::Constant(1, months, 1 / count), influence)[0];
  std::vector<Index> every_start(months);
  std::iota(every_start.begin(), every_start.end(), 0);
  const double error = block_error(influence.row(0), influence.mean(), every_start, length, months * length);
  const double annual = std::sqrt(12 * (count - 1) / count);  // as if deviations had the divisor T - 1
  if (error < 1e-10) return {annual * difference, annual * difference, annual * difference, 1};

  Random random(options.seed);
  std::vector<double> ratios;
  std::vector<std::vector<Index>> starts(kChunk, std::vector<Index>((months + length - 1) / length));
  for (Index left = options.resamples; left > 0; left -= kChunk) {
    RowMatrix shares = RowMatrix::Zero(std::min(left, kChunk), months);
    for (Index k = 0; k < shares.rows(); ++k) {
      for (Index& start : starts[k]) start = random.below(months);
      for (Index t = 0; t < months; ++t) shares(k, (starts[k][t / length] + t % length) % months) += 1 / count;
    }
    const Vector differences = statistic.evaluate(shares, influence);
    for (Index k = 0; k < shares.rows(); ++k) {
      const double own_error =
          block_error(influence.row(k), influence.row(k).dot(shares.row(k)), starts[k], length, months);
      ratios.push_back(std::abs(differences[k] - difference) / std::max(own_error, 1e-12));
    }
  }
  std::ranges::sort(ratios);
  const auto beyond = ratios.end() - std::ranges::lower_bound(ratios, std::abs(difference) / error);
  const double margin = error * ratios[(95 * (ratios.size() + 1)) / 100 - 1];
  return {annual * difference, annual * (difference - margin), annual * (difference + margin),
          static_cast<double>(beyond + 1) / (options.resamples + 1)};
}

std::vector<double> holm(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  std::vector<double> corrected(p_values.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    corrected[order[rank]] = std::min(highest, 1.0);
  }
  return corrected;
}

}  // namespace ballast::evaluate

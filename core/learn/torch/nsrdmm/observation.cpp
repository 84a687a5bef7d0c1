#include "core/learn/torch/nsrdmm/observation.h"

#include <algorithm>
#include <cmath>

#include "core/forecast/alignment.h"
#include "core/forecast/moments.h"
#include "core/forecast/two_speed.h"
#include "core/learn/periods.h"

namespace ballast::learn::nsrdmm {
namespace {

using forecast::Decay;
using forecast::kWindow;
using market::Returns;

/// The fast correlation reads as many days as leave 0.1% of its weight out.
constexpr Index kFastWindow = 224;

/// Daily decays, with half-lives of 3, 11, 46, 173 and 1,386 days.
constexpr std::array kDecays = {0.8, 0.94, 0.985, 0.996, 0.9995};
constexpr Index kSpeeds = kDecays.size();

/// One to four quarters, in trading days.
constexpr std::array<Index, 4> kSeasonalLags = {63, 126, 189, 252};

/// A normal variable's standard deviation over its mean absolute value, sqrt(pi / 2).
constexpr double kAbsoluteToDeviation = 1.25;
/// Keeps a price that never moved from being divided by zero. The small sums added before each log do the same.
constexpr double kLeastDeviation = 1e-7;
/// A typical stock's daily volatility. It only centres the features.
constexpr double kTypicalDeviation = 0.015;

/// The weights of the days: a row for each decay, and then for each seasonal lag two rows, which select the month that
/// began that long ago and the quarter around that month.
RowMatrix make_weights() {
  RowMatrix weights = RowMatrix::Zero(kSpeeds + 2 * std::ssize(kSeasonalLags), kWindow);
  for (Index k = 0; k < kSpeeds; ++k) weights.row(k) = Decay(kDecays[k]).last(kWindow);
  for (Index k = 0; k < std::ssize(kSeasonalLags); ++k) {
    weights.row(kSpeeds + 2 * k).segment(kWindow - kSeasonalLags[k], kMonthDays).setOnes();
    weights.row(kSpeeds + 2 * k + 1).segment(kWindow - kSeasonalLags[k] - kMonthDays, 3 * kMonthDays).setOnes();
  }
  return weights;
}

/// The features and the first two descriptors, from weighted means of the returns' powers.
void describe_assets(const Returns& returns, Observation& observation) {
  static const RowMatrix all_weights = make_weights();
  const auto weights = all_weights.rightCols(returns.values.rows());
  const Index n = returns.values.cols();
  const RowMatrix standard = returns.values * observation.deviation.cwiseInverse().asDiagonal();
  const RowMatrix covered = returns.complete ? RowMatrix(weights.rowwise().sum().replicate(1, n))
                                             : times(weights, returns.spans.cast<double>());
  const auto mean_of = [&](const RowMatrix& values, Index rows) {
    return RowMatrix(times(weights.topRows(rows), values).array() / covered.topRows(rows).array().max(1e-9));
  };
  const RowMatrix squares = mean_of(standard.cwiseAbs2(), weights.rows()).array() + 0.01;
  const RowMatrix sizes = kAbsoluteToDeviation * mean_of(standard.cwiseAbs(), kSpeeds).array() + 0.02;
  const RowMatrix trends = mean_of(standard, 4);
  const RowMatrix skews = mean_of(standard.cwiseProduct(standard.cwiseAbs()), 3);

  observation.features.resize(n, kAssetFeatures);
  Index column = 0;
  const auto put = [&](const auto& values) { observation.features.col(column++) = values.transpose(); };
  for (Index k = 0; k < 4; ++k) put(squares.row(k).array().log() / 2);
  for (Index k = 0; k < kSpeeds; ++k) put(sizes.row(k).array().log());
  for (Index k = 0; k < 4; ++k) put(trends.row(k).array() * (2 * covered.row(k).array()).sqrt() / 3);
  for (Index k = 1; k < 3; ++k) put(skews.row(k).array() / squares.row(k).array());
  for (Index k = kSpeeds; k < weights.rows(); k += 2) {
    put((covered.row(k).array() > 10).select((squares.row(k).array() / squares.row(k + 1).array()).log() / 2, 0));
  }
  put((observation.deviation.transpose().array() / kTypicalDeviation).log());

  observation.descriptors.resize(n, kDescriptors);
  const Vector level = (sizes.row(kSpeeds - 1).transpose().array() * observation.deviation.array()).log();
  observation.descriptors.col(0) = (covered.row(kSpeeds - 1).transpose().array() > 120).select(level, NAN);
  observation.descriptors.col(1) = level.array() - level.mean();
}

/// The slow correlation (a half-life of 346 days) of returns that are each divided by their asset's volatility at the
/// time, so that a few volatile weeks do not dominate it. That volatility has the daily decay 0.94.
Matrix devolatilised_correlation(const RowMatrix& returns, const Vector& deviation) {
  static const Decay slow(0.998);
  constexpr double kSpeed = 0.06;
  RowMatrix devolatilised = returns * deviation.cwiseInverse().asDiagonal();
  Eigen::RowVectorXd variance = Eigen::RowVectorXd::Ones(devolatilised.cols());
  for (auto row : devolatilised.rowwise()) {
    variance += kSpeed * (row.cwiseAbs2() - variance);
    row.array() *= (variance.array() + 0.01).rsqrt();
  }
  return forecast::correlation(devolatilised, slow.last(devolatilised.rows()));
}

/// Each month's mean level of the indicator, in deviations from its mean over two years.
Vector indicator_months(std::span<const market::Row> rows) {
  Vector levels(std::ssize(rows));
  for (Index t = 0; t < levels.size(); ++t) levels[t] = rows[t].adjusted;
  levels.array() -= levels.mean();
  levels /= std::max(std::sqrt(levels.squaredNorm() / static_cast<double>(levels.size())), 1e-12);
  Vector months = Vector::Zero(kMonths);
  for (Index back = 1; back <= kMonths && back * kMonthDays <= levels.size(); ++back) {
    months[kMonths - back] = levels.segment(levels.size() - back * kMonthDays, kMonthDays).mean() / 2;
  }
  return months;
}

/// The equally weighted portfolio's daily returns, over the assets that have one each day.
Vector equal_weight_returns(const Returns& returns, const Vector& scale) {
  const Vector sums = returns.values * scale;
  if (returns.complete) return sums / static_cast<double>(scale.size());
  return sums.array() / returns.spans.cast<double>().cwiseMin(1).rowwise().sum().array().max(1);
}

}  // namespace

RowMatrix observe_months(const market::MarketView& view, const std::vector<std::string>& indicators) {
  const Returns returns = view.returns(kWindow);
  const Index rows = returns.values.rows();
  const Vector usual = kAbsoluteToDeviation * returns.values.cwiseAbs().colwise().sum().transpose().cwiseQuotient(
                                                  forecast::coverage(returns, Vector::Ones(rows)));
  const Vector scale = usual.cwiseMax(kLeastDeviation).cwiseInverse();
  const double level = std::clamp(-(kTypicalDeviation * scale).array().log().mean(), -2.0, 2.0);
  Vector common = equal_weight_returns(returns, scale);
  common /= std::max(kAbsoluteToDeviation * common.cwiseAbs().mean(), kLeastDeviation);

  RowMatrix months = RowMatrix::Zero(kMonths, kMonthFeatures + std::ssize(indicators));
  for (Index back = 1; back <= kMonths && back * kMonthDays <= rows; ++back) {
    const Index first = rows - back * kMonthDays;
    const auto days = common.segment(first, kMonthDays);
    const double squares = returns.values.middleRows(first, kMonthDays).colwise().squaredNorm().dot(scale.cwiseAbs2());
    const double count = std::max(returns.spans.middleRows(first, kMonthDays).cast<double>().sum(), 1.0);
    const double of_assets = std::log(squares / count + 0.01) / 2;
    months.row(kMonths - back).head(kMonthFeatures) << std::log(days.squaredNorm() / kMonthDays + 0.01) / 2, of_assets,
        days.sum() / std::sqrt(4.0 * kMonthDays), of_assets + level;
  }
  for (Index k = 0; k < std::ssize(indicators); ++k)
    months.col(kMonthFeatures + k) = indicator_months(view.indicator(indicators[k], 504));
  return months;
}

Observation observe(const market::MarketView& view, const std::vector<std::string>& indicators) {
  const forecast::Memory& memory = forecast::memory_for(view.frequency());
  Observation observation{.aligned = forecast::aligned_returns(view, kWindow, memory.slow),
                          .months = observe_months(view, indicators)};
  observation.deviation = forecast::forecast_variances(view, observation.aligned).cwiseSqrt().cwiseMax(kLeastDeviation);
  const RowMatrix aligned = observation.aligned.values;
  const Index recent = std::min(kFastWindow, aligned.rows());
  observation.correlations = {forecast::shrunk_correlation(aligned, view.frequency()),
                              devolatilised_correlation(aligned, observation.deviation),
                              forecast::correlation(aligned.bottomRows(recent), memory.fast.last(recent))};
  describe_assets(view.returns(kWindow), observation);
  observation.descriptors.col(2) =
      (observation.correlations[0].colwise().sum().array() - 1) / std::max(static_cast<double>(view.size()) - 1, 1.0);
  return observation;
}

TrainingRanges::TrainingRanges(const RowMatrix& descriptors) {
  for (Index k = 0; k < kDescriptors; ++k) {
    std::vector<double> values;
    std::ranges::copy_if(descriptors.col(k), std::back_inserter(values),
                         [](double value) { return std::isfinite(value); });
    if (values.empty()) continue;
    std::ranges::sort(values);
    const std::size_t tail = values.size() / 500;
    bounds[2 * k] = static_cast<float>(values[tail]);
    bounds[2 * k + 1] = static_cast<float>(values[values.size() - 1 - tail]);
  }
}

Vector TrainingRanges::novelty(const RowMatrix& descriptors) const {
  constexpr double kMargin = 0.2;  // of a range's width
  Vector novel = Vector::Zero(descriptors.rows());
  for (Index i = 0; i < descriptors.rows(); ++i) {
    for (Index k = 0; k < kDescriptors; ++k) {
      const double beyond = std::max(bounds[2 * k] - descriptors(i, k), descriptors(i, k) - bounds[2 * k + 1]);
      const double width = std::max(double{bounds[2 * k + 1] - bounds[2 * k]}, 1e-9);
      novel[i] = std::max(novel[i], std::isnan(beyond) ? 1 : std::min(beyond / (kMargin * width), 1.0));
    }
  }
  return novel;
}

}  // namespace ballast::learn::nsrdmm

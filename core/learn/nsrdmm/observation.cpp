#include "core/learn/nsrdmm/observation.h"

#include <algorithm>
#include <cmath>

#include "core/forecast/moments.h"
#include "core/forecast/two_speed.h"
#include "core/learn/periods.h"

namespace ballast::learn::nsrdmm {
namespace {

using forecast::Decay;
using market::Returns;

constexpr Index kWindow = 1024;
constexpr Index kFastWindow = 224;
constexpr Index kMonthDays = 21;
constexpr std::array kDecays = {0.8, 0.94, 0.985, 0.996, 0.9995};
constexpr std::array<Index, 4> kSeasons = {63, 126, 189, 252};
constexpr Index kSpeeds = kDecays.size();
constexpr double kAbsoluteToDeviation = 1.25;  // for a normal variable
constexpr double kLeastDeviation = 1e-7;
constexpr double kTypicalDeviation = 0.015;  // of a stock's daily return; it only centres the features

/// A row for each decay; then for each season, the month that began that long ago and the quarter around it.
RowMatrix make_weights() {
  RowMatrix weights = RowMatrix::Zero(kSpeeds + 2 * std::ssize(kSeasons), kWindow);
  for (Index k = 0; k < kSpeeds; ++k) weights.row(k) = Decay(kDecays[k]).last(kWindow);
  for (Index k = 0; k < std::ssize(kSeasons); ++k) {
    weights.row(kSpeeds + 2 * k).segment(kWindow - kSeasons[k], kMonthDays).setOnes();
    weights.row(kSpeeds + 2 * k + 1).segment(kWindow - kSeasons[k] - kMonthDays, 3 * kMonthDays).setOnes();
  }
  return weights;
}

/// The features and the traits' first column, from weighted means of the returns' powers.
void describe_assets(const Returns& returns, Observation& seen) {
  static const RowMatrix all_weights = make_weights();
  const auto weights = all_weights.rightCols(returns.values.rows());
  const Index n = returns.values.cols();
  const RowMatrix standard = returns.values * seen.deviation.cwiseInverse().asDiagonal();
  const RowMatrix covered = returns.complete ? RowMatrix(weights.rowwise().sum().replicate(1, n))
                                             : times(weights, returns.spans.cast<double>());
  const auto mean_of = [&](const RowMatrix& values, Index rows) {
    return RowMatrix(times(weights.topRows(rows), values).array() / covered.topRows(rows).array().max(1e-9));
  };
  const RowMatrix squares = mean_of(standard.cwiseAbs2(), weights.rows()).array() + 0.01;
  const RowMatrix sizes = kAbsoluteToDeviation * mean_of(standard.cwiseAbs(), kSpeeds).array() + 0.02;
  const RowMatrix trends = mean_of(standard, 4);
  const RowMatrix skews = mean_of(standard.cwiseProduct(standard.cwiseAbs()), 3);

  seen.features.resize(n, kAssetFeatures);
  Index column = 0;
  const auto put = [&](const auto& values) { seen.features.col(column++) = values.transpose(); };
  for (Index k = 0; k < 4; ++k) put(squares.row(k).array().log() / 2);
  for (Index k = 0; k < kSpeeds; ++k) put(sizes.row(k).array().log());
  for (Index k = 0; k < 4; ++k) put(trends.row(k).array() * (2 * covered.row(k).array()).sqrt() / 3);
  for (Index k = 1; k < 3; ++k) put(skews.row(k).array() / squares.row(k).array());
  for (Index k = kSpeeds; k < weights.rows(); k += 2) {
    put((covered.row(k).array() > 10).select((squares.row(k).array() / squares.row(k + 1).array()).log() / 2, 0));
  }
  put((seen.deviation.transpose().array() / kTypicalDeviation).log());

  seen.traits.resize(n, kTraits);
  const Vector level = (sizes.row(kSpeeds - 1).transpose().array() * seen.deviation.array()).log();
  seen.traits.col(0) = (covered.row(kSpeeds - 1).transpose().array() > 120).select(level, NAN);
  seen.traits.col(1) = level.array() - level.mean();
}

/// The slow correlation of returns that are each divided by their asset's volatility at the time.
Matrix steady_correlation(const Returns& returns, const Vector& deviation) {
  static const Decay slow(0.998);
  constexpr double kSpeed = 0.06;
  RowMatrix steady = returns.values * deviation.cwiseInverse().asDiagonal();
  Eigen::RowVectorXd variance = Eigen::RowVectorXd::Ones(steady.cols());
  for (Index t = 0; t < steady.rows(); ++t) {
    for (Index i = 0; i < steady.cols(); ++i)
      variance[i] += returns.spans(t, i) == 0 ? 0 : kSpeed * (steady(t, i) * steady(t, i) - variance[i]);
    steady.row(t).array() *= (variance.array() + 0.01).rsqrt();
  }
  return forecast::filled_correlation({{steady.data(), steady.rows(), steady.cols()}, returns.spans, returns.complete},
                                      slow.last(steady.rows()));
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
Vector common_returns(const Returns& returns, const Vector& scale) {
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
  Vector common = common_returns(returns, scale);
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
  static const Decay fast(0.97);
  forecast::TwoSpeed estimate = forecast::two_speed(view);
  Observation seen{.deviation = estimate.deviation.cwiseMax(kLeastDeviation),
                   .months = observe_months(view, indicators)};
  seen.correlations[0] = std::move(estimate.correlation);
  seen.correlations[1] = steady_correlation(view.returns(kWindow), seen.deviation);
  const Returns recent = view.returns(kFastWindow);
  seen.correlations[2] = forecast::filled_correlation(recent, fast.last(recent.values.rows()));
  describe_assets(view.returns(kWindow), seen);
  seen.traits.col(2) =
      (seen.correlations[0].colwise().sum().array() - 1) / std::max(static_cast<double>(view.size()) - 1, 1.0);
  const Vector common = common_returns(view.returns(market::kLookback), Vector::Ones(view.size()));
  seen.usual_deviation = std::max(kAbsoluteToDeviation * common.cwiseAbs().mean(), kLeastDeviation);
  return seen;
}

Familiarity::Familiarity(const RowMatrix& traits) {
  for (Index k = 0; k < kTraits; ++k) {
    std::vector<double> values;
    std::ranges::copy_if(traits.col(k), std::back_inserter(values), [](double value) { return std::isfinite(value); });
    if (values.empty()) continue;
    std::ranges::sort(values);
    const std::size_t tail = values.size() / 500;
    bounds[2 * k] = static_cast<float>(values[tail]);
    bounds[2 * k + 1] = static_cast<float>(values[values.size() - 1 - tail]);
  }
}

Vector Familiarity::strangeness(const RowMatrix& traits) const {
  constexpr double kMargin = 0.2;  // of a range's width
  Vector strange = Vector::Zero(traits.rows());
  for (Index i = 0; i < traits.rows(); ++i) {
    for (Index k = 0; k < kTraits; ++k) {
      const double beyond = std::max(bounds[2 * k] - traits(i, k), traits(i, k) - bounds[2 * k + 1]);
      const double width = std::max(double{bounds[2 * k + 1] - bounds[2 * k]}, 1e-9);
      strange[i] = std::max(strange[i], std::isnan(beyond) ? 1 : std::min(beyond / (kMargin * width), 1.0));
    }
  }
  return strange;
}

}  // namespace ballast::learn::nsrdmm

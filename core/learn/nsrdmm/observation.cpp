#include "core/learn/nsrdmm/observation.h"

#include <algorithm>
#include <cmath>

#include "core/forecast/estimators.h"
#include "core/forecast/moments.h"
#include "core/learn/periods.h"

namespace ballast::learn::nsrdmm {
namespace {

using forecast::kWindow;
using market::Returns;

/// Keeps a price that never moved from being divided by zero. The small sums added before each log do the same.
constexpr double kLeastDeviation = 1e-7;
constexpr double kHalfYearDays = 124;

RowMatrix descriptors_of(const market::MarketView& view, const Table& features, const MarketSplit& split) {
  const Returns returns = view.returns(kWindow);
  const Vector days = forecast::coverage(returns, Vector::Ones(returns.values.rows()));
  const Eigen::ArrayXd level = features.col(kLongRunVolatility).cast<double>() +
                               (split.deviations.array() / std::sqrt(double{kMonthDays})).log();
  RowMatrix descriptors(view.size(), kDescriptors);
  descriptors.col(0) = (days.array() > kHalfYearDays).select(level, NAN);
  descriptors.col(1) = level - level.mean();
  descriptors.col(2) = split.mean_correlations;
  return descriptors;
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
  forecast::AlignedReturns aligned = forecast::slowly_aligned(view);
  forecast::RiskModel risk = forecast::default_risk(view, aligned);
  MarketSplit split(risk);
  Table features = asset_features(view, aligned.values, split);
  Table neighbours = neighbour_features(features, risk, split);
  RowMatrix descriptors = descriptors_of(view, features, split);
  RowMatrix months = observe_months(view, indicators);
  return {std::move(aligned),    std::move(risk),   std::move(split),      std::move(features),
          std::move(neighbours), std::move(months), std::move(descriptors)};
}

void flatten(const Observation& observation, std::vector<float>& row) {
  const MarketSplit& split = observation.split;
  for (const Vector* values : {&split.deviations, &split.loadings, &split.residuals, &split.unexplained})
    append(*values, row);
  append(observation.features, row);
  append(observation.neighbours, row);
  append(observation.months, row);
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

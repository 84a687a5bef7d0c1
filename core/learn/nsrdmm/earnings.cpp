// The model: each quarter of 91 days has one report, near a day of the quarter that is the company's own. Residuals are
// Student-t with four degrees of freedom, and a report multiplies that day's variance. Bayes' rule then gives the
// posterior over the company's day from the past quarters, and over this quarter's report from the days gone by.
//
// The constants are round figures that were not tuned. The networks learn how far to believe the result.

#include "core/learn/nsrdmm/earnings.h"

#include <algorithm>
#include <cmath>

namespace ballast::learn::nsrdmm {
namespace {

/// Thirteen weeks, so that a day of the quarter is also a day of the week.
constexpr Index kQuarter = 91;
constexpr Index kMonth = 30;
/// This quarter, which begins a month before the forecast, and the sixteen before it.
constexpr Index kQuarters = 17;
/// Every fourth of them is the same quarter of the year. They come first in the tables.
constexpr Index kSameQuarters = 5;

constexpr float kReportVariance = 12;
constexpr float kTradingDayShare = 252.0F / 365;
/// The weight of a quarter's evidence falls by these factors for each quarter of age: on the day, and on the size.
constexpr float kDayDecay = 0.93F;
constexpr float kSizeDecay = 0.95F;
/// Another quarter of the year says less about this one's day.
constexpr float kOtherQuarterWeight = 0.6F;
/// A quarter with fewer returns than this may not hold its report.
constexpr float kEnoughDays = 40;

Index row_of(Index quarters_ago) {
  return quarters_ago % 4 == 0 ? quarters_ago / 4 : kSameQuarters + quarters_ago - 1 - quarters_ago / 4;
}

/// Row d is a triangular distribution around day d, which reaches zero `width` days away and wraps round the quarter.
Table triangles(float width) {
  const Table heights = Table::NullaryExpr(kQuarter, kQuarter, [width](Index i, Index j) {
    return std::max(0.0F, 1 - static_cast<float>(std::min(std::abs(i - j), kQuarter - std::abs(i - j))) / width);
  });
  return heights / heights.row(0).sum();
}

/// Where a report falls, given the company's day: within days of it in the same quarter of the year, within a week or
/// so in the others, and now and then anywhere.
struct Scatter {
  Table same = 0.85F * triangles(6) + 0.15F * triangles(11) + 0.03F / kQuarter;
  Table other = triangles(11) + 0.1F / kQuarter;
  Eigen::ArrayXf day_weights = Eigen::ArrayXf::Zero(kQuarters);
  Eigen::ArrayXf size_weights = Eigen::ArrayXf::Zero(kQuarters);

  Scatter() {
    for (Index age = 1; age < kQuarters; ++age) {
      day_weights[row_of(age)] =
          std::pow(kDayDecay, static_cast<float>(age)) * (age % 4 == 0 ? 1 : kOtherQuarterWeight);
      size_weights[row_of(age)] = std::pow(kSizeDecay, static_cast<float>(age));
    }
  }

  /// For each quarter and each day that may be the company's, the mean of `values` over the report's days.
  [[nodiscard]] Table smoothed(const Table& values) const {
    Table result(kQuarters, kQuarter);
    result << product(values.topRows(kSameQuarters), same),
        product(values.bottomRows(kQuarters - kSameQuarters), other);
    return result;
  }
};

}  // namespace

EarningsOutlook earnings_outlook(const Line& squares, std::span<const int> ages) {
  static const Scatter scatter;
  // The ratio of the two densities is [(1 + z^2 / 3) / (1 + z^2 / 3V)]^2.5 / sqrt(V), for the variance V.
  const Line quotient = (3 + squares.max(0)) / (3 + squares.max(0) / kReportVariance);
  const Line ratios = quotient.square() * (quotient / kReportVariance).sqrt();
  Table open = Table::Zero(kQuarters, kQuarter);
  Table likelihood = open;
  Table sizes = open;
  for (Index t = 0; t < squares.size(); ++t) {
    const Index ago = (ages[t] + kQuarter - 1 - kMonth) / kQuarter;
    if (squares[t] < 0 || ago >= kQuarters) continue;
    const Index day = ago * kQuarter + kMonth - ages[t];
    open(row_of(ago), day) = 1;
    likelihood(row_of(ago), day) = ratios[t];
    sizes(row_of(ago), day) = squares[t];
  }
  const Eigen::ArrayXf size_weights = (open.rowwise().sum() > kEnoughDays).select(scatter.size_weights, 0);
  likelihood.row(0).tail(kQuarter - 1 - kMonth) = kTradingDayShare;

  // The small sums make a stretch without returns say nothing.
  const Table evidence = ((scatter.smoothed(likelihood) + 0.02F) / (scatter.smoothed(open) + 0.02F)).log();
  const Line logs = (scatter.day_weights.matrix().transpose() * evidence.matrix()).array();
  Line posterior = (logs - logs.maxCoeff()).max(-60).exp();  // Subnormal numbers are slow.
  posterior /= posterior.sum();

  Table reports = likelihood;  // The posterior over each quarter's report.
  reports.topRows(kSameQuarters).rowwise() *= Line(product(posterior, scatter.same));
  reports.bottomRows(kQuarters - kSameQuarters).rowwise() *= Line(product(posterior, scatter.other));
  reports.colwise() /= Eigen::ArrayXf(reports.rowwise().sum() + 1e-9F);
  const Eigen::ArrayXf past_sizes = (reports * sizes).rowwise().sum();
  const float total = size_weights.sum() + 1e-6F;
  const float root = (size_weights * past_sizes.sqrt()).sum() / total;
  // A calendar month has 30 or 31 days, so the last counts as half.
  return {.next_month = reports.row(0).segment(kMonth + 1, kMonth).sum() + reports(0, 2 * kMonth + 1) / 2,
          .last_month = reports.row(0).head(kMonth + 1).sum(),
          .mean_square = (size_weights * past_sizes).sum() / total,
          .typical = root * root,
          .certainty = (posterior * (kQuarter * posterior + 1e-9F).log()).sum()};
}

}  // namespace ballast::learn::nsrdmm

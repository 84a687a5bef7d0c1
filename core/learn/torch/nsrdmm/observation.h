#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/forecast/alignment.h"
#include "core/market/view.h"

namespace ballast::learn::nsrdmm {

/// Trading days in a month.
inline constexpr int kMonthDays = 21;

/// For each asset: its volatility at several speeds, its trends, its skew, and how volatile the coming month's days
/// were one to four quarters ago, which marks its earnings dates. All are relative to its own volatility, except the
/// last, which is the level of that volatility.
inline constexpr Index kAssetFeatures = 20;

/// The correlations are those of `two-speed`, a slow one that weighs calm and volatile days alike, and a fast one.
inline constexpr Index kCorrelations = 3;

/// For each month: the log volatility of the portfolio and of its assets, each against its usual level; the portfolio's
/// return; and the assets' log volatility against a typical stock's. One more feature follows for each indicator.
inline constexpr Index kMonthFeatures = 4;

/// What an asset is compared with the training data by: its long-run log volatility, that less the portfolio's mean,
/// and its mean correlation with the others.
inline constexpr Index kDescriptors = 3;

/// What `nsrdmm` observes of some assets on one date. No value depends on their order, or grows with their number.
struct Observation {
  forecast::AlignedReturns aligned;  ///< The returns that the correlations come from. The networks do not read them.
  Vector deviation;                  ///< Of each asset's daily return, by the statistical forecast of its own variance.
  RowMatrix features;
  std::array<Matrix, kCorrelations> correlations;
  RowMatrix months;        ///< The last twelve periods of 21 days, oldest first.
  RowMatrix descriptors;   ///< NaN for an asset with under half a year of returns.
};

[[nodiscard]] Observation observe(const market::MarketView& view, const std::vector<std::string>& indicators);

/// The `months` alone.
[[nodiscard]] RowMatrix observe_months(const market::MarketView& view, const std::vector<std::string>& indicators);

/// The range that each descriptor had in training. Outside these ranges the networks would be extrapolating.
class TrainingRanges {
 public:
  TrainingRanges() = default;
  /// From a row of descriptors for each asset of many training portfolios. The extreme 0.2% at each end is left out.
  explicit TrainingRanges(const RowMatrix& descriptors);

  /// For each asset: 0 inside all the ranges, and rising linearly to 1 at a fifth of a range's width outside any.
  [[nodiscard]] Vector novelty(const RowMatrix& descriptors) const;

  std::vector<float> bounds = std::vector<float>(2 * kDescriptors, 0);  ///< Each descriptor's lower and upper bound.
};

}  // namespace ballast::learn::nsrdmm

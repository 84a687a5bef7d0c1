#pragma once

#include <string>
#include <vector>

#include "core/forecast/alignment.h"
#include "core/learn/nsrdmm/asset_features.h"

namespace ballast::learn::nsrdmm {

/// For each month: the log volatility of the portfolio and of its assets, each against its usual level; the portfolio's
/// return; and the assets' log volatility against a typical stock's. One more feature follows for each indicator.
inline constexpr Index kMonthFeatures = 4;

/// What an asset is compared with the training data by: its long-run log volatility, that less the portfolio's mean,
/// and its mean correlation with the others.
inline constexpr Index kDescriptors = 3;

/// What `nsrdmm` observes of some assets on one date. No value depends on their order, or grows with their number.
struct Observation {
  forecast::AlignedReturns aligned;
  forecast::RiskModel risk;  ///< The default estimator's.
  MarketSplit split;
  Table features;
  Table neighbours;       ///< The features of each asset's neighbours.
  RowMatrix months;       ///< The last twelve periods of 21 days, oldest first.
  RowMatrix descriptors;  ///< NaN for an asset with under half a year of returns.
};

[[nodiscard]] Observation observe(const market::MarketView& view, const std::vector<std::string>& indicators);

/// The `months` alone.
[[nodiscard]] RowMatrix observe_months(const market::MarketView& view, const std::vector<std::string>& indicators);

/// Adds a matrix's values to the end of `row`, in the order that it stores them.
template <class Values>
void append(const Values& values, std::vector<float>& row) {
  row.insert(row.end(), values.data(), values.data() + values.size());
}

/// Adds what the networks read to the end of `row`: the split's deviations, loadings, residuals and unexplained shares,
/// and then the features, the neighbours' and the months.
void flatten(const Observation& observation, std::vector<float>& row);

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

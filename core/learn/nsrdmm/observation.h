#pragma once

#include <array>
#include <string>
#include <vector>

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::learn::nsrdmm {

/// For each asset: volatilities at several speeds, trends, skew, and how volatile the coming weeks were a quarter and
/// a year ago, when earnings fell in them. All but the last, its level, are relative to its own volatility.
inline constexpr Index kAssetFeatures = 20;

/// The default estimator's, a slower one that weighs calm and wild days alike, and a fast one.
inline constexpr Index kCorrelations = 3;

/// A month of the whole portfolio: its volatility and its assets' against their usual, its return, and its assets'
/// volatility itself. Each indicator follows.
inline constexpr Index kMonthFeatures = 4;

/// What makes an asset familiar: its long-run volatility, that against the others', and its mean correlation.
inline constexpr Index kTraits = 3;

/// What `nsrdmm` sees of some assets on one date. Nothing in it depends on their order or number but its size.
struct Observation {
  Vector deviation;  ///< Of each asset's daily return, by the default estimator.
  RowMatrix features;
  std::array<Matrix, kCorrelations> correlations;
  RowMatrix months;        ///< The last twelve stretches of 21 days, oldest first.
  RowMatrix traits;        ///< NaN for an asset with under half a year of returns.
  double usual_deviation;  ///< Of the equally weighted portfolio's daily return, over the whole look-back.
};

[[nodiscard]] Observation observe(const market::MarketView& view, const std::vector<std::string>& indicators);

/// The `months` alone.
[[nodiscard]] RowMatrix observe_months(const market::MarketView& view, const std::vector<std::string>& indicators);

/// The range of each trait in training, and how far a portfolio can be trusted to a model trained on that.
class Familiarity {
 public:
  Familiarity() = default;
  /// From a row of traits for each asset of many training portfolios.
  explicit Familiarity(const RowMatrix& traits);

  /// For each asset: 0 inside the ranges, rising to 1 a little outside any.
  [[nodiscard]] Vector strangeness(const RowMatrix& traits) const;

  std::vector<float> bounds = std::vector<float>(2 * kTraits, 0);  ///< Each trait's lower and upper.
};

}  // namespace ballast::learn::nsrdmm

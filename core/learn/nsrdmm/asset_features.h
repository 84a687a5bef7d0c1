#pragma once

#include "core/learn/nsrdmm/correction.h"
#include "core/learn/nsrdmm/tables.h"
#include "core/market/view.h"

namespace ballast::learn::nsrdmm {

/// Trading days in a month.
inline constexpr int kMonthDays = 21;

/// A normal variable's standard deviation over its mean absolute value, sqrt(pi / 2).
inline constexpr float kAbsoluteToDeviation = 1.25F;

/// A typical stock's daily volatility. It only centres the features.
inline constexpr double kTypicalDeviation = 0.015;

/// The features that describe an asset's whole return: its volatility at several speeds, its trends and skew, how
/// volatile the coming month's days were in earlier quarters, its level of risk, and its mean correlations.
inline constexpr Index kReturnFeatures = 23;

/// The one among them that is the log of the long-run volatility over the forecast one.
inline constexpr Index kLongRunVolatility = 8;

/// Those, and then its beta at several speeds and in several kinds of market, the volatility and trends of its
/// residual, and the outlook for its earnings. All but the level of risk are relative to the default estimator's
/// forecast. Checkpoints depend on their order.
inline constexpr Index kAssetFeatures = 66;

/// A row for each asset, with values from -5 to 5. `aligned` are the view's aligned returns, which `split` rests on.
[[nodiscard]] Table asset_features(const market::MarketView& view, const Matrix& aligned, const MarketSplit& split);

/// For each asset, the mean of the others' features, weighted toward those that it is most correlated with.
[[nodiscard]] Table neighbour_features(const Table& features, const forecast::RiskModel& risk,
                                       const MarketSplit& split);

}  // namespace ballast::learn::nsrdmm

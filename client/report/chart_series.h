#pragma once

#include <nlohmann/json_fwd.hpp>

#include "ballast/v1/backtest.pb.h"

namespace ballast::report {

/// What the report's charts draw: `sharpe_window` in months, and then for each of the result's `strategies` and for its
/// `benchmark`, if it has one, over the portfolios that did not fail in their first month,
///
///   growth                    the mean growth of 1 on each date, which ends at the mean annual return, compounded
///   growth_low, growth_high   its 10th and 90th percentiles
///   drawdown                  the mean of each month's lowest value against the peak, as a negative fraction
///   rolling_sharpe            the mean Sharpe ratio over the window, on each date that ends one
///   weight_quartiles          the least, the three quartiles and the greatest of all weights
///
/// A figure that does not exist is null.
[[nodiscard]] nlohmann::json chart_series(const v1::BacktestResult& result);

}  // namespace ballast::report

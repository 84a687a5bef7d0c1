#pragma once

#include <string>

#include "ballast/v1/backtest.pb.h"

namespace ballast::report {

/// What the report's charts draw, as JSON: `sharpe_window` in months, and for each of the result's `strategies`, over
/// the portfolios that did not fail in their first month,
///
///   growth_low, growth, growth_high   the 10th, 50th and 90th percentiles of the growth of 1, on each date
///   drawdown                          the median drawdown on each date, as a negative fraction
///   rolling_sharpe                    the mean Sharpe ratio over the window, on each date that ends one
///   weight_quartiles                  the least, the three quartiles and the greatest of all weights
[[nodiscard]] std::string chart_series(const v1::BacktestResult& result);

}  // namespace ballast::report

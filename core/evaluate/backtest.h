#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/base/errors.h"
#include "core/base/statistics.h"
#include "core/evaluate/backtest_plan.h"
#include "core/strategy/strategy.h"

namespace ballast::evaluate {

/// A month in which no decision could be made.
struct FailedMonth {
  Date date;
  std::string reason;
  std::string message;
  ErrorFields fields;
};

/// One strategy on one portfolio. Vectors have an entry for each month.
struct BacktestPath {
  Vector returns;  ///< Net of costs.
  Vector traded;   ///< Zero for the opening purchase.
  Vector costs;
  double daily_squares = 0;      ///< The sum of the squared daily returns.
  WealthIndex daily_wealth;      ///< Net of costs, which are paid at each month's end.
  double forecast_variance = 0;  ///< These three are sums over the months that had a decision.
  double effective_assets = 0;
  int decisions = 0;
  double log_likelihood = 0;              ///< Of the daily returns under the risk forecast,
  double asset_days = 0;                  ///< and how many returns that is.
  RowMatrix weights;                      ///< As decided, if they were asked for: a column for each asset.
  std::vector<forecast::Regime> regimes;  ///< Of the first portfolio only.
  std::vector<FailedMonth> failures;
  bool failed = false;  ///< The first month failed, so there is no path.
  bool in_sample = false;
  int late_listings = 0;
  int delistings = 0;
};

struct BacktestHooks {
  /// The models to use from a date on; asked for the first month, and again every `retrain_every` months.
  std::function<strategy::ModelLookup(Date)> models;
  /// From any thread, as portfolio-months are finished. It may throw to end the backtest.
  std::function<void(std::int64_t done, std::int64_t total)> progress;
  int threads = 1;
};

struct BacktestRun {
  std::vector<strategy::Strategy> strategies;    ///< As of the last month.
  std::vector<std::vector<BacktestPath>> paths;  ///< By strategy and then portfolio.
};

/// About how many bytes the backtest and its result take.
[[nodiscard]] double backtest_bytes(const BacktestPlan& plan, int threads);

/// Walks every strategy forward over every portfolio. Throws Refused if one fails on them all.
[[nodiscard]] BacktestRun walk_forward(const BacktestPlan& plan, const BacktestHooks& hooks);

}  // namespace ballast::evaluate

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/evaluate/verdicts.h"

namespace ballast::evaluate {

/// The StrategyResult message defines each score. A ratio that has no denominator is NaN.
struct Scores {
  double log_return = 0;
  double annual_return = 0;
  double volatility = 0;
  double daily_volatility = 0;
  double forecast_volatility = 0;
  double sharpe = 0;
  double sortino = 0;
  double max_drawdown = 0;
  double daily_max_drawdown = 0;
  double cvar = 0;
  double traded_per_month = 0;
  double cost_per_year = 0;
  double effective_assets = 0;
  double log_likelihood = 0;
  double active_return = 0;
  double tracking_error = 0;
  double information_ratio = 0;
  double beta = 0;
  double annual_return_after_delisting_losses = 0;
  Vector period_returns;
};

struct StrategyResult {
  Scores mean;                                    ///< Over the portfolios that did not fail.
  std::vector<std::optional<Scores>> portfolios;  ///< Unset for one that did.
  Comparison against_equal_weight;
  std::optional<Comparison> against_benchmark;
};

/// A result for each strategy.
[[nodiscard]] std::vector<StrategyResult> score(const BacktestPlan& plan, const BacktestRun& run, int threads = 1);

/// One path's scores, with the active ones measured against `yardstick`.
[[nodiscard]] Scores score_path(const BacktestPlan& plan, const BacktestPath& path, const BacktestPath& yardstick);

/// The benchmark's members, or their count, for people to read.
[[nodiscard]] std::string benchmark_name(const BacktestPlan& plan);

}  // namespace ballast::evaluate

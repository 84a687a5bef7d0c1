#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/evaluate/backtest.h"
#include "core/evaluate/comparison.h"

namespace ballast::evaluate {

/// The StrategyResult message defines each score.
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
};

enum class Verdict : std::uint8_t { baseline, too_short, indistinguishable, better, worse };

struct StrategyResult {
  Scores mean;                                    ///< Over the portfolios that did not fail.
  std::vector<std::optional<Scores>> portfolios;  ///< Unset for one that did.
  SharpeDifference against_baseline;
  double corrected_p_value = 1;
  Verdict verdict = Verdict::baseline;
  std::string summary;  ///< The verdict in words.
};

/// What cash earned in each month.
[[nodiscard]] Vector cash_returns(const BacktestPlan& plan);

/// A result for each strategy, compared with 1/N.
[[nodiscard]] std::vector<StrategyResult> score(const BacktestPlan& plan, const BacktestRun& run, int threads = 1);

}  // namespace ballast::evaluate

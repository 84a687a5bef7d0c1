#pragma once

#include <string>
#include <vector>

#include "client/report/entries.h"

// What is said of a backtest in words, in the terminal and in the report.
namespace ballast::report {

struct Conclusion {
  std::string headline;  ///< Which did best by Sharpe ratio, and whether that could be luck.
  std::string detail;    ///< The figures behind that, and which strategies can be told apart from the yardstick.
};

[[nodiscard]] Conclusion conclusion_of(const v1::BacktestResult& result);

/// The period, portfolios, schedule, costs and cash rate.
[[nodiscard]] std::string terms_of(const v1::BacktestResult& result);

/// What the strategy or the benchmark holds, in a line.
[[nodiscard]] std::string describe(const v1::BacktestResult& result, const Entry& entry);

/// Sentences on models that had seen the prices, on failures, and on assets that joined, left or were halted.
[[nodiscard]] std::vector<std::string> cautions_of(const v1::BacktestResult& result);

inline constexpr const char* kSimulatedWarning =
    "These prices are SIMULATED. The results say nothing about any real market.";

}  // namespace ballast::report

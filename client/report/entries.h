#pragma once

#include <string>
#include <vector>

#include "ballast/v1/backtest.pb.h"

namespace ballast::report {

/// A strategy or the benchmark, as a row of each table and a line of each chart. It points into the backtest's result.
struct Entry {
  std::string name;  ///< For people to read: "1/N", "Benchmark", "hrp", "nsrdmm (in sample)".
  const v1::StrategyResult* scores;
  const v1::Comparison* comparison;  ///< With the yardstick.
  int index;                         ///< Among the result's `results`, or kBenchmarkIndex.
};

inline constexpr int kBenchmarkIndex = -1;

/// The yardstick, and then the other strategies in the order asked.
[[nodiscard]] std::vector<Entry> entries_of(const v1::BacktestResult& result);

/// "the benchmark" or "1/N", for use within a sentence.
[[nodiscard]] std::string yardstick_name(const v1::BacktestResult& result);

/// Whether these are the scores of 1/N.
[[nodiscard]] bool is_equal_weight(const v1::StrategyResult& strategy);

/// False if every portfolio failed in its first month, which leaves no scores.
[[nodiscard]] bool has_scores(const v1::StrategyResult& strategy);

/// Whether the result was stored by release 0.1.0, which kept no periods, active returns or falls on daily prices.
[[nodiscard]] bool has_only_basic_scores(const v1::BacktestResult& result);

}  // namespace ballast::report

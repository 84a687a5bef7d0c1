#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/evaluate/backtest_path.h"
#include "core/strategy/strategy.h"

namespace ballast::evaluate {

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
  std::optional<BacktestPath> benchmark;
};

/// About how many bytes the backtest and its result take.
[[nodiscard]] double backtest_bytes(const BacktestPlan& plan, int threads);

/// Walks every strategy forward over every portfolio. Throws Refused if one fails on them all.
[[nodiscard]] BacktestRun walk_forward(const BacktestPlan& plan, const BacktestHooks& hooks);

}  // namespace ballast::evaluate

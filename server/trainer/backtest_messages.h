#pragma once

#include <vector>

#include "ballast/v1/backtest.pb.h"
#include "core/evaluate/scores.h"

namespace ballast::server {

/// Everything of a backtest's result that the walk itself gives.
[[nodiscard]] v1::BacktestResult to_message(const evaluate::BacktestPlan& course, const evaluate::BacktestRun& walk,
                                            const std::vector<evaluate::StrategyResult>& results);

}  // namespace ballast::server

#pragma once

#include <vector>

#include "ballast/v1/backtest.pb.h"
#include "core/evaluate/scores.h"

namespace ballast::server {

/// Everything of a backtest's result that the walk itself gives.
[[nodiscard]] v1::BacktestResult to_message(const evaluate::Course& course, const evaluate::Walk& walk,
                                            const std::vector<evaluate::Result>& results);

}  // namespace ballast::server

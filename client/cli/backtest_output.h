#pragma once

#include "ballast/v1/backtest.pb.h"

namespace ballast::cli {

/// The result with the command line's hints added to the messages of its failed months and to its notes.
[[nodiscard]] v1::BacktestResult with_hints(v1::BacktestResult result);

/// Prints the conclusion, the tables, their legend, and the verdicts.
void print(const v1::BacktestResult& result);

}  // namespace ballast::cli

#pragma once

#include <ostream>

#include "ballast/v1/backtest.pb.h"

// A backtest's months as CSV. The result must have been asked for with `detail`.
namespace ballast::report {

/// Writes strategy,portfolio,date,return,traded; the date is the one on which the return ends. A benchmark's
/// rows come last, as the strategy "benchmark" with one portfolio.
void write_returns(const v1::BacktestResult& result, std::ostream& out);

/// Writes strategy,portfolio,date,asset,weight; the date is the month end from which they are held.
void write_weights(const v1::BacktestResult& result, std::ostream& out);

}  // namespace ballast::report

#pragma once

#include <ostream>

#include "ballast/v1/backtest.pb.h"

// Each takes a result that was asked for with `detail`.
namespace ballast::report {

/// One HTML file that needs nothing else, not even a network.
void write_html(v1::BacktestResult result, std::ostream& out);

/// strategy,portfolio,date,return,traded; the date is the one on which the return ends.
void write_returns(const v1::BacktestResult& result, std::ostream& out);

/// strategy,portfolio,date,asset,weight; the date is the decision's.
void write_weights(const v1::BacktestResult& result, std::ostream& out);

}  // namespace ballast::report

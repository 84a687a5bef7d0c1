#pragma once

#include <ostream>

#include "ballast/v1/backtest.pb.h"

namespace ballast::report {

/// Writes one HTML file that needs nothing else, not even a network. The result must have been asked for with `detail`.
void write_html(v1::BacktestResult result, std::ostream& out);

}  // namespace ballast::report

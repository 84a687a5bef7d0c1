#pragma once

#include <string>

#include "core/trade/trade_grid.h"

namespace ballast::trade {

/// Throws Refused, with `problem` and then a size of account or a minimum trade at which the orders would come near
/// enough to the target.
[[noreturn]] void refuse_with_remedy(const char* reason, const std::string& problem, const TradeGrid& grid,
                                     const Target& target);

}  // namespace ballast::trade

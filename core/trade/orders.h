#pragma once

#include "core/trade/execution.h"

namespace ballast::trade {

/// The orders that bring the account nearest to the target and keep every limit. `problem` has the weights before costs
/// as its holdings. `withdrawal` is the money that is leaving, or zero.
///
/// Throws Refused: ROUNDING, naming the limit, if board lots and the minimum trade do not let it be kept; and
/// ACCOUNT_TOO_SMALL if over a fifth of the account would be misplaced. Both give a size or a minimum trade that would
/// do.
[[nodiscard]] Execution make_orders(const mandate::Problem& problem, const PricedAccount& account, const Target& target,
                                    double withdrawal = 0);

}  // namespace ballast::trade

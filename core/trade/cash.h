#pragma once

#include <vector>

#include "core/trade/money.h"

namespace ballast::trade {

/// The exchanges that leave no currency overdrawn, and `balances` after them.
///
/// A shortfall is met from the base currency first, and then from the other currencies that have cash to spare, the
/// largest first. An account that borrows does so in its base currency.
[[nodiscard]] std::vector<Conversion> cover_shortfalls(Balances& balances, const BaseCurrency& base);

}  // namespace ballast::trade

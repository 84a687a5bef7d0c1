#pragma once

#include <string>
#include <vector>

#include "core/trade/trade_grid.h"

namespace ballast::trade {

struct Order {
  std::string asset;
  double shares;  ///< Negative sells.
  double price;
  Date price_date;
  PriceSource source;
  double cost;
};

/// The orders, and the account once they are filled at their prices.
struct Execution {
  std::vector<Order> orders;  ///< Sells and then buys, each by name.
  Vector shares;
  Vector weights;  ///< Of the account's value after costs.
  double cash = 0;
  double cost = 0;
  /// The share of the account that would have to move to reach the target: half the sum of the differences, cash
  /// included.
  double misplaced = 0;
  std::vector<std::string> binding;  ///< The limits that the orders reach, as nearly as board lots can.
  std::vector<std::string> notes;
};

/// The orders that bring the account nearest to the target and keep every limit. `problem` has the weights before costs
/// as its holdings. `withdrawal` is the money that is leaving, or zero.
///
/// Throws Refused: ROUNDING, naming the limit, if board lots and the minimum trade do not let it be kept; and
/// ACCOUNT_TOO_SMALL if over a fifth of the account would be misplaced. Both give a size or a minimum trade that would
/// do.
[[nodiscard]] Execution make_orders(const mandate::Problem& problem, const PricedAccount& account, const Target& target,
                                    double withdrawal = 0);

}  // namespace ballast::trade

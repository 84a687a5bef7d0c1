#pragma once

#include <string>
#include <vector>

#include "core/mandate/problem.h"
#include "core/trade/valuation.h"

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
  std::vector<std::string> notes;
};

/// The orders that bring the account nearest to `target` and leave every limit and the cash intact.
/// Throws Refused (ROUNDING), naming the limit, if board lots and the minimum trade do not allow that.
[[nodiscard]] Execution make_orders(const mandate::Problem& problem, const PricedAccount& account,
                                    const Vector& target);

}  // namespace ballast::trade

#pragma once

#include <string>
#include <vector>

#include "core/allocate/account.h"
#include "core/allocate/limits.h"

namespace ballast::allocate {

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

/// The orders that bring the book nearest to `target` and leave every limit and the cash intact.
/// Throws Refused (ROUNDING), naming the limit, if the lots and the minimum trade do not allow that.
[[nodiscard]] Execution make_orders(const Problem& problem, const Book& book, const Mandate& mandate,
                                    const Vector& target);

}  // namespace ballast::allocate

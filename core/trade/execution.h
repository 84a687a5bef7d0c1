#pragma once

#include <string>
#include <vector>

#include "core/trade/trade_grid.h"

namespace ballast::trade {

struct Order {
  std::string asset;
  double shares;  ///< Negative sells.
  double price;   ///< In the listing's own unit.
  Date price_date;
  PriceSource source;
  double cost;   ///< In the base currency, like the next.
  double value;  ///< Negative for a sale.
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
  std::vector<Conversion> conversions;
  Balances balances;                 ///< The cash by currency, after the conversions.
  std::vector<std::string> binding;  ///< The limits that the orders reach, as nearly as board lots can.
  std::vector<std::string> notes;
};

/// With more than this share of an account misplaced, it is no longer the portfolio that was asked for.
inline constexpr double kMostMisplaced = 0.2;

/// Fills `trades`, which are in shares, and sells the account's liquidations. It sets the fields up to `misplaced`.
[[nodiscard]] Execution execute(const TradeGrid& grid, const Vector& trades);

/// The trades as shares of the account before costs.
[[nodiscard]] Vector traded_amounts(const TradeGrid& grid, const Vector& trades);

}  // namespace ballast::trade

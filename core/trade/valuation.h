#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/base/matrix.h"
#include "core/mandate/mandate.h"
#include "core/market/history.h"
#include "core/trade/account.h"

namespace ballast::trade {

enum class PriceSource : std::uint8_t { quote, close, adjusted_close };

/// One asset of an account, with the price and the board lot that it trades in.
struct Position {
  std::string asset;
  double shares;  ///< Held, with open orders taken as filled.
  double price;
  Date price_date;
  PriceSource source;
  double board_lot;
};

/// A holding outside the universe that is to be sold.
struct Liquidation {
  Position position;
  double cost;
};

struct PricedAccount {
  std::vector<Position> positions;  ///< One for each asset of the universe, in its order.
  std::vector<Liquidation> liquidations;
  std::map<std::string, double> prices;  ///< Every price that was used, by asset.
  std::vector<Holding> kept;  ///< The holdings outside the universe that are left alone, and so outside every limit.
  double cash = 0;            ///< After the deposit and the open orders, before the liquidations.
  double liquidation_cost = 0;
  double value = 0;  ///< Of the positions, the liquidations less their cost, and the cash.
  double min_trade_value = 0;
  std::vector<std::string> notes;

  [[nodiscard]] Vector weights() const;
  [[nodiscard]] double liquidated_weight() const;
};

struct Pricing {
  const market::PriceHistory& history;
  Date as_of;
  int max_age_days;
};

/// Prices the account over the sorted `universe`: by the caller's quote, else the stored plain close, else the
/// adjusted close. Throws, naming the asset or amount, if it cannot be valued safely or is worth nothing.
[[nodiscard]] PricedAccount price_account(const Account& account, const std::vector<std::string>& universe,
                                          const mandate::Mandate& mandate, const Pricing& pricing);

}  // namespace ballast::trade

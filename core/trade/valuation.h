#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/base/matrix.h"
#include "core/mandate/mandate.h"
#include "core/trade/account.h"
#include "core/trade/money.h"
#include "core/trade/pricing.h"

namespace ballast::trade {

enum class PriceSource : std::uint8_t { quote, close, adjusted_close };

/// One asset of an account, with the price and the board lot that it trades in.
struct Position {
  std::string asset;
  double shares = 0;       ///< Held, with open orders taken as filled.
  double share_value = 0;  ///< What one share is worth in the base currency.
  double price = 0;        ///< In the listing's own unit.
  Date price_date;
  PriceSource source = PriceSource::close;
  double board_lot = 1;
};

/// A holding outside the universe that is to be sold.
struct Liquidation {
  Position position;
  double cost;
};

/// Every plain number of money here is in the base currency.
struct PricedAccount {
  std::vector<Position> positions;  ///< One for each asset of the universe, in its order.
  std::vector<Liquidation> liquidations;
  BaseCurrency base;
  std::map<std::string, Listing> listings;  ///< Of the assets that are priced or on order.
  std::map<std::string, double> prices;     ///< Every price that was used, by asset, in its listing's unit.
  std::vector<Holding> kept;  ///< The holdings outside the universe that are left alone, and so outside every limit.
  Balances balances;          ///< After the deposit and the open orders, before the liquidations.
  double cash = 0;            ///< What the balances are worth.
  double liquidation_cost = 0;
  double value = 0;  ///< Of the positions, the liquidations less their cost, and the cash.
  double min_trade_value = 0;
  std::vector<std::string> notes;

  [[nodiscard]] Vector weights() const;
  [[nodiscard]] double liquidated_weight() const;

  /// The larger of a position's board lot and the minimum trade, as a share of the account.
  [[nodiscard]] double smallest_trade(Index position) const;
};

/// Prices a valid account over the sorted `universe`: by the caller's quote, else the stored plain close, else the
/// adjusted close. Throws, naming the asset or amount, if it cannot be valued safely or is worth nothing.
[[nodiscard]] PricedAccount price_account(const Account& account, const std::vector<std::string>& universe,
                                          const mandate::Mandate& mandate, const Pricing& pricing);

}  // namespace ballast::trade

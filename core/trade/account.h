#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/trade/money.h"

namespace ballast::trade {

enum class Instrument : std::uint8_t { unspecified, share, bond, inflation_linked_bond, option, future };

/// A holding or an open order, with all that its source says of it. The Holding message documents each field.
struct Holding {
  std::string asset;
  double shares = 0;
  std::optional<double> price;
  std::string currency;
  std::optional<double> value;
  std::string value_currency;
  std::optional<double> multiplier;
  Instrument instrument = Instrument::unspecified;
  std::string source;
};

/// What to do with a holding outside the universe.
enum class Outside : std::uint8_t { refuse, sell, keep };

/// An account and its dealing rules. The Account message documents each field.
struct Account {
  std::vector<Holding> holdings;
  std::vector<Holding> open_orders;
  double cash = 0;
  double deposit = 0;
  std::map<std::string, double> quotes;
  double lot_shares = 1;  ///< The board lot; 0 for fractional shares.
  std::map<std::string, double> asset_lot_shares;
  double min_trade_value = 0;
  double cash_buffer = 0;
  Outside outside = Outside::refuse;
  std::map<std::string, double> cash_by_currency;
  std::optional<Date> holdings_date;
  std::set<std::string> confirmed_assets;
  std::map<std::string, std::string> quote_currencies;
};

/// The entries of a valid account's `cash_by_currency` that are not zero, in whole units. Where `base` is empty they
/// are in one currency at most, which is the assets' and so has no name.
[[nodiscard]] std::vector<Money> stated_cash(const Account& account, const std::string& base);

/// The asset's quote, if it has one, as a row with a price and any currency that is stated.
[[nodiscard]] std::optional<Holding> quote_of(const Account& account, const std::string& asset);

/// The holding's source as the start of a message, such as "positions.csv, line 7: ". Empty if it has none.
[[nodiscard]] std::string where(const Holding& holding);

/// The assets that are held or on order as futures. They are always kept, since their value is not money invested.
[[nodiscard]] std::set<std::string> futures_of(const Account& account);

/// The smallest step of an order in fractional shares.
inline constexpr double kFractionalLot = 1e-6;

}  // namespace ballast::trade

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/base/matrix.h"
#include "core/market/history.h"

namespace ballast::allocate {

struct Holding {
  std::string asset;
  double shares = 0;
  std::optional<double> price;  ///< As the holdings' source valued it; used only to notice a split.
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
  double lot_shares = 1;  ///< 0 for fractional shares.
  std::map<std::string, double> asset_lot_shares;
  double min_trade_value = 0;
  double cash_buffer = 0;
  Outside outside = Outside::refuse;
};

enum class PriceSource : std::uint8_t { quote, close, adjusted_close };

/// One asset of an account, ready to trade.
struct Line {
  std::string asset;
  double shares;  ///< Held, with open orders taken as filled.
  double price;
  Date price_date;
  PriceSource source;
  double lot;
};

/// A priced account.
struct Book {
  std::vector<Line> lines;       ///< One for each asset of the universe, in its order.
  std::vector<Line> liquidated;  ///< Holdings outside it that are to be sold.
  double cash = 0;               ///< After the deposit and the open orders, before the liquidation.
  double liquidation_cost = 0;
  double value = 0;  ///< Of the lines, the liquidation less its cost, and the cash.
  double min_trade_value = 0;
  std::vector<std::string> notes;

  [[nodiscard]] Vector weights() const;
  [[nodiscard]] double liquidated_weight() const;
};

/// The smallest step of an order in fractional shares.
inline constexpr double kFractionalLot = 1e-6;

struct Pricing {
  const market::PriceHistory& history;
  Date as_of;
  int max_age_days;
};

struct Mandate;

/// Prices the account over the sorted `universe`: by the caller's quote, else the stored plain close, else the
/// adjusted close. Throws, naming the asset or amount, if it cannot be valued safely or is worth nothing.
[[nodiscard]] Book open_book(const Account& account, const std::vector<std::string>& universe, const Mandate& mandate,
                             const Pricing& pricing);

/// What trading one unit of the asset costs under the mandate.
[[nodiscard]] double cost_rate(const Mandate& mandate, const std::string& asset);

}  // namespace ballast::allocate

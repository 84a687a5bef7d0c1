#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ballast::trade {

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
  double lot_shares = 1;  ///< The board lot; 0 for fractional shares.
  std::map<std::string, double> asset_lot_shares;
  double min_trade_value = 0;
  double cash_buffer = 0;
  Outside outside = Outside::refuse;
};

/// The smallest step of an order in fractional shares.
inline constexpr double kFractionalLot = 1e-6;

}  // namespace ballast::trade

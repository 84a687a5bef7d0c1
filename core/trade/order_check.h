#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/forecast/risk_model.h"
#include "core/mandate/mandate.h"
#include "core/market/history.h"
#include "core/trade/account.h"
#include "core/trade/money.h"

// The final check of a decision's orders. It keeps its own ledger, from the account and the mandate as the caller wrote
// them. Of the code that made the orders it takes only the prices, the exchange rates, and the units that nobody
// declared, which it compares with the holdings' own values.
namespace ballast::trade {

/// What the prices mean, and what the decision says of the cash.
struct UnitCheck {
  const market::PriceHistory& history;  ///< For the declared currencies and multipliers.
  const std::map<std::string, Listing>& listings;
  const BaseCurrency& base;
  std::span<const Conversion> conversions;
  double cash_after;
};

struct OrderCheck {
  const Account& account;
  const mandate::Mandate& mandate;
  const mandate::DefaultLimits& defaults;
  std::span<const std::string> universe;        ///< Sorted.
  const std::map<std::string, double>& prices;  ///< For the assets that have no quote.
  const forecast::RiskModel& risk;
  double cash_reserve = 0;  ///< As in mandate::PortfolioChange.
  /// Without it, every price is plain money in one currency.
  const UnitCheck* units = nullptr;
};

/// The limits and dealing rules, by name, that filling the orders would break. Each order's price is ignored.
[[nodiscard]] std::vector<std::string> breaches(const OrderCheck& check, std::span<const Holding> orders);

}  // namespace ballast::trade

#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/forecast/risk_model.h"
#include "core/mandate/mandate.h"
#include "core/trade/account.h"

// The final check of a decision's orders. It keeps its own ledger, from the account and the mandate as the caller wrote
// them. Of the code that made the orders it takes only the prices.
namespace ballast::trade {

struct OrderCheck {
  const Account& account;
  const mandate::Mandate& mandate;
  const mandate::DefaultLimits& defaults;
  std::span<const std::string> universe;        ///< Sorted.
  const std::map<std::string, double>& prices;  ///< For the assets that have no quote.
  const forecast::RiskModel& risk;
  double cash_reserve = 0;  ///< As in mandate::PortfolioChange.
};

/// The limits and dealing rules, by name, that filling the orders would break. Each order's price is ignored.
[[nodiscard]] std::vector<std::string> breaches(const OrderCheck& check, std::span<const Holding> orders);

}  // namespace ballast::trade

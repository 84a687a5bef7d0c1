#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/trade/account.h"
#include "core/trade/money.h"
#include "core/trade/pricing.h"

namespace ballast::trade {

struct SettledListings {
  std::map<std::string, Listing> listings;
  std::vector<std::string> notes;  ///< Of minor units, and of multipliers that were worked out from a value.
};

/// What the price of each of the sorted `assets` means, from what is declared and what the account's rows state. All
/// that is stated twice is compared: a row's shares, price and value with each other, and its price, a quote and an
/// open order's price with the stored close. Throws Refused if they disagree, or if a unit is left in doubt.
[[nodiscard]] SettledListings settle_listings(const Account& account, const std::vector<std::string>& assets,
                                              const Pricing& pricing);

/// The price of an open order or a quote, in its listing's unit.
[[nodiscard]] double listed_price(const Holding& row, const Listing& listing);

}  // namespace ballast::trade

#pragma once

#include <optional>
#include <vector>

#include "core/trade/account.h"
#include "core/trade/money.h"
#include "core/trade/pricing.h"

// The ways in which one row of holdings may be meant: brokers seldom say whether a price is in pence, or which currency
// a value is in.
namespace ballast::trade {

/// One meaning of a row.
struct RowReading {
  double multiplier;
  double price_size;            ///< The unit of the row's own price, in the listing's currency.
  std::optional<double> price;  ///< Its own, or the one that its value implies, in whole units of that currency.
  double rounding;              ///< How far the file's decimals may have moved that price.
  /// Whether a value is in pence. It is set only where the row leaves that open and says that its price is.
  std::optional<bool> value_in_pence;
  std::string value_currency;
};

/// What is left open about a listing.
struct ListingOptions {
  const std::string& currency;
  std::vector<double> multipliers;  ///< Each list has the likeliest first.
  std::vector<double> price_sizes;
};

/// The readings under which the shares times the price times the multiplier agree with the value, or all of them if
/// the row lacks a price or a value. Throws Refused, with the row's source: VALUE_MISMATCH if there is none, and what
/// ExchangeRate::on throws if its value needs a rate.
[[nodiscard]] std::vector<RowReading> readings_of(const Holding& holding, const ListingOptions& options,
                                                  std::optional<Date> holdings_date, const Pricing& pricing);

}  // namespace ballast::trade

#pragma once

#include <string>
#include <vector>

#include "core/mandate/mandate.h"
#include "core/market/currencies.h"
#include "core/market/history.h"
#include "core/trade/account.h"

// What can be said of an account before it is priced.
namespace ballast::trade {

/// Throws InvalidInput, naming the field, for an amount that is out of range or a currency that is not known.
void validate(const Account& account);

/// Throws InvalidInput if a quote or a board lot is under a misspelling of an asset that has none. Returns the quoted
/// names that are neither stored nor among `assets`, and resemble none of them.
[[nodiscard]] std::vector<std::string> check_spelling(const Account& account, const std::vector<std::string>& assets,
                                                      const market::PriceHistory& history);

/// Throws Refused if the open sales of an asset that is not held short are for more shares than are held, and neither
/// the mandate nor the strategy's `defaults` allow it short.
void check_open_sales(const Account& account, const mandate::Mandate& mandate, const mandate::DefaultLimits& defaults);

/// The assets outside the sorted `universe` that need a price: those to be sold, and those on order.
[[nodiscard]] std::vector<std::string> priced_outside(const Account& account, const std::vector<std::string>& universe);

/// Adds what a valid account says of currencies to `evidence`, whose assets are the sorted universe. Throws Refused if
/// a holding's currency contradicts the declared one, or another holding's.
void add_currency_evidence(const Account& account, const market::PriceHistory& history,
                           market::CurrencyEvidence& evidence);

}  // namespace ballast::trade

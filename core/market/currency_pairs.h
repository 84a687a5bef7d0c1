#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/market/revisions.h"

// How exchange rates are named and imported.
namespace ballast::market {

/// The six letters under which a rate is stored, from a vendor's name for it: EURUSD, EUR/USD, EURUSD=X, or JPY=X for
/// USDJPY. Nothing if the name is not of two different currencies.
[[nodiscard]] std::optional<std::string> currency_pair(std::string_view name);

/// As `currency_pair`, but throws InvalidInput if there is none.
[[nodiscard]] std::string require_currency_pair(const std::string& name);

/// Gives the exchange rates among `incoming` their kind, name and currency. A series that is already stored as an asset
/// may be in a portfolio, so it goes on as one, and the rate is stored beside it if its name is free.
[[nodiscard]] std::vector<SeriesToImport> with_exchange_rates(const PriceHistory& history,
                                                              std::vector<SeriesToImport> incoming, bool replace);

/// Throws Refused if the new rates, which are in date order, contradict most of the stored ones on the same dates.
void check_rates_agree(const Series& stored, const SeriesToImport& series);

}  // namespace ballast::market

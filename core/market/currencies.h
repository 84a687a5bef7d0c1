#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/currency.h"
#include "core/market/series.h"

// Which currency each asset of a portfolio is in, and which the portfolio itself is in.
namespace ballast::market {

/// The unit that the series was declared in. Text that is no currency's code stands for a currency of that name.
[[nodiscard]] std::optional<PriceUnit> declared_unit(const SeriesInfo& info);

/// The ISO 4217 code in capitals, or nothing for an empty text. Throws InvalidInput for any other text.
[[nodiscard]] std::string parse_base_currency(std::string_view text);

struct Currencies {
  std::string base;                                         ///< Empty if no currency is known.
  std::map<std::string, std::string, std::less<>> foreign;  ///< Of each asset that is not in the base currency.

  [[nodiscard]] const std::string& of(std::string_view asset) const {
    const auto found = foreign.find(asset);
    return found == foreign.end() ? base : found->second;
  }
};

/// All that is known of a portfolio's currencies.
struct CurrencyEvidence {
  struct Asset {
    std::string name;
    SeriesPtr series;    ///< Null if it has only a quote.
    std::string stated;  ///< The ISO 4217 code that the holdings give it, if any.
  };

  std::vector<Asset> assets;
  std::set<std::string> cash;  ///< The currencies in which cash is held.
  std::string base;            ///< As the request gave it.
  /// Take an asset of unknown currency to be in the base currency, whatever stands beside it.
  bool trust_undeclared = false;
};

/// An asset's currency is the declared one, or else the stated one. The base is the one asked for, or else the assets'
/// one currency. An asset with neither is taken to be in the base only where nothing suggests a second currency.
///
/// Throws Refused: UNDECLARED_CURRENCY for an asset whose currency is in doubt, and MIXED_CURRENCIES for want of a
/// base.
[[nodiscard]] Currencies settle_currencies(const CurrencyEvidence& evidence);

/// The same for stored assets alone.
[[nodiscard]] Currencies settle_currencies(const std::vector<SeriesPtr>& assets, const std::string& base);

}  // namespace ballast::market

#pragma once

#include "core/market/currencies.h"
#include "core/market/history.h"

namespace ballast::trade {

/// What an account is priced from.
struct Pricing {
  const market::PriceHistory& history;
  Date as_of;
  int max_age_days;
  const market::Currencies& currencies;
  market::Frequency frequency = market::Frequency::daily;  ///< Of the assets' prices.
  /// The request was answered before, so what would only be in doubt is not refused now.
  bool replay = false;

  /// The stored prices of an asset, or null if there are none.
  [[nodiscard]] market::SeriesPtr series(std::string_view asset) const {
    market::SeriesPtr found = history.find(asset);
    return found && found->info().kind == market::Kind::asset ? found : nullptr;
  }
};

}  // namespace ballast::trade

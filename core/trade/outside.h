#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/mandate/mandate.h"
#include "core/trade/account.h"
#include "core/trade/pricing.h"

namespace ballast::trade {

/// What becomes of the holdings outside the universe, with their open orders taken as filled.
struct OutsideHoldings {
  std::map<std::string, double> sold;  ///< Shares, by asset.
  std::vector<Holding> kept;           ///< One for each asset, with its value if every row of it gives one.
  std::vector<std::string> notes;
};

/// Throws Refused for a holding that may be neither sold nor kept, for a future in the sorted `universe`, and for a
/// holding that would be kept only because it is another spelling of an asset in the universe.
[[nodiscard]] OutsideHoldings sort_outside(const Account& account, const std::vector<std::string>& universe,
                                           const mandate::Mandate& mandate, const Pricing& pricing);

}  // namespace ballast::trade

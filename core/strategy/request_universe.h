#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/market/currencies.h"
#include "core/market/history.h"
#include "core/strategy/request.h"

namespace ballast::strategy {

/// The assets that a request is about.
struct RequestUniverse {
  /// By name: those that it lists, or else those that are held or in its target; and the members of its target and
  /// benchmark.
  std::vector<market::SeriesPtr> assets;
  /// The request's, with a maximum and minimum weight of zero for each member that is there only to be tracked.
  mandate::Mandate mandate;
  std::set<std::string> only_tracked;  ///< Those members.
  std::set<std::string> held;          ///< Every asset that is held or on order, in the universe or not.
};

/// For the strategy `target`, an asset with a quote and no stored prices stands as a series of that one price.
/// Futures are left out, and so are holdings with no prices if the account keeps such.
/// Throws if the request is malformed, or names an asset that is not known.
[[nodiscard]] RequestUniverse resolve_universe(const RebalanceRequest& request, const market::PriceHistory& history);

/// The universe's assets less those that can play no part: not held, not allowed to be, and in no benchmark, target or
/// view. Leaving them out before forecasting keeps them from changing any figure. If that is all of them, none is left
/// out.
[[nodiscard]] std::vector<market::SeriesPtr> active_assets(const RequestUniverse& universe,
                                                           const RebalanceRequest& request,
                                                           const mandate::DefaultLimits& defaults);

/// The currencies of the request's `assets`, and of whatever else its account must price.
[[nodiscard]] market::Currencies currencies_of(const std::vector<market::SeriesPtr>& assets,
                                               const RebalanceRequest& request, const market::PriceHistory& history);

}  // namespace ballast::strategy

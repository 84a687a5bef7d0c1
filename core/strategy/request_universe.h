#pragma once

#include <vector>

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
};

/// For the strategy `target`, an asset with a quote and no stored prices stands as a series of that one price.
/// Throws if the request is malformed, or names an asset that is not known.
[[nodiscard]] RequestUniverse resolve_universe(const RebalanceRequest& request, const market::PriceHistory& history);

/// The universe's assets less those that can play no part: not held, not allowed to be, and in no benchmark, target or
/// view. Leaving them out before forecasting keeps them from changing any figure. If that is all of them, none is left
/// out.
[[nodiscard]] std::vector<market::SeriesPtr> active_assets(const RequestUniverse& universe,
                                                           const RebalanceRequest& request,
                                                           const mandate::DefaultLimits& defaults);

}  // namespace ballast::strategy

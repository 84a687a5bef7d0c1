#pragma once

#include <cstdint>
#include <string>

#include "core/evaluate/tracking.h"
#include "core/service/context.h"
#include "core/store/tracks.h"

namespace ballast::service {

/// What a named portfolio's decisions have earned. A track has no points if there is no decision of its kind.
struct Performance {
  std::int64_t price_revision;
  store::AllocationHistory allocations;
  evaluate::Track live;
  evaluate::Track simulated;  ///< It ends where the live track starts.
};

/// Follows the portfolio's stored allocations through `prices`.
[[nodiscard]] Performance track_portfolio(const Context& context, const std::string& portfolio,
                                          const market::PriceHistory& prices);

/// The portfolio's performance on the current prices. Throws NotFound if it has no decision.
[[nodiscard]] Performance get_performance(const Context& context, const std::string& portfolio);

}  // namespace ballast::service

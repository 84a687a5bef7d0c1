#include "core/service/performance.h"

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/service/catalog.h"

namespace ballast::service {
namespace {

store::AllocationHistory load_allocations(const Context& context, const std::string& portfolio) {
  return context.database.autocommit(
      [&](store::Session& session) { return store::load_allocations(session, portfolio); });
}

Performance track_allocations(store::AllocationHistory allocations, const market::PriceHistory& prices) {
  const auto live_start = allocations.live.empty() ? std::nullopt : std::optional(allocations.live.front().start);
  evaluate::Track live = evaluate::track(prices, allocations.live);
  evaluate::Track simulated = evaluate::track(prices, allocations.simulated, live_start);
  return {prices.revision(), std::move(allocations), std::move(live), std::move(simulated)};
}

}  // namespace

Performance track_portfolio(const Context& context, const std::string& portfolio, const market::PriceHistory& prices) {
  return track_allocations(load_allocations(context, portfolio), prices);
}

Performance get_performance(const Context& context, const std::string& portfolio) {
  check_name("portfolio", portfolio);
  store::AllocationHistory allocations = load_allocations(context, portfolio);
  if (allocations.live.empty() && allocations.simulated.empty())
    throw NotFound("UNKNOWN_PORTFOLIO", "portfolio {} has no decisions", quote(portfolio)).with("portfolio", portfolio);
  // The prices are read after the allocations, so that they are no older than any decision's.
  return track_allocations(std::move(allocations), context.catalog.current()->prices);
}

}  // namespace ballast::service

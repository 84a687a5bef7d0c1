#include "core/service/benchmarks.h"

#include "core/service/catalog.h"

namespace ballast::service {

std::vector<BenchmarkAllocation> benchmark_allocations(const Context& context, DecisionRequest request,
                                                       const std::string& risk) {
  fill_defaults(context, request);
  request.rebalance.explained = false;
  const auto snapshot = context.catalog.current();
  const Quota::Reservation memory = context.reserve_memory(asset_count(request.rebalance));
  const strategy::ModelLookup lookup = context.catalog.lookup(snapshot);
  strategy::Rebalancer rebalancer(request.rebalance, snapshot->prices, lookup);
  std::vector<BenchmarkAllocation> allocations;
  for (const std::string& name : strategy::benchmark_names()) {
    try {
      allocations.emplace_back(name,
                               Decision({}, request.rebalance, snapshot->version.revision,
                                        rebalancer.by(risk.empty() ? name : std::format("{}:risk={}", name, risk))));
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception& error) {
      if (allocations.empty()) throw;
      allocations.emplace_back(name, to_failure(error));
    }
  }
  return allocations;
}

}  // namespace ballast::service

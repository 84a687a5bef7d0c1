#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/service/decision.h"
#include "core/service/failure.h"

namespace ballast::service {

struct BenchmarkAllocation {
  std::string strategy;
  std::variant<Decision, Failure> outcome;
};

/// What each classical strategy would decide for the request, all from one forecast. `risk` names the forecaster, and
/// may be empty for the default. Nothing is recorded.
///
/// The first strategy is 1/N. Whatever stops it is wrong with the request and not with a strategy, so it is thrown.
[[nodiscard]] std::vector<BenchmarkAllocation> benchmark_allocations(const Context& context, DecisionRequest request,
                                                                     const std::string& risk);

}  // namespace ballast::service

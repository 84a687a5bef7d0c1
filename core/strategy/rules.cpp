// Strategies that propose weights by a rule.

#include "core/allocate/hierarchical.h"
#include "core/allocate/minimise.h"
#include "core/strategy/builders.h"

namespace ballast::strategy {

Plan nearest_to(Vector proposal) {
  return {.solve = [proposal = std::move(proposal)](const mandate::Problem& problem) {
    return allocate::nearest(problem, proposal);
  }};
}

void equal_weight(const BuildContext& context) {
  context.strategy.plan = [](const StrategyInputs& inputs) {
    return nearest_to(Vector::Constant(inputs.problem.size(), 1 / static_cast<double>(inputs.problem.size())));
  };
}

void inverse_volatility(const BuildContext& context) {
  context.strategy.plan = [](const StrategyInputs& inputs) {
    const Vector inverse = inputs.problem.risk.variances().cwiseSqrt().cwiseInverse();
    return nearest_to(inverse / inverse.sum());
  };
}

void hrp(const BuildContext& context) {
  context.strategy.plan = [](const StrategyInputs& inputs) {
    return nearest_to(allocate::hierarchical_risk_parity(inputs.problem.risk));
  };
}

}  // namespace ballast::strategy

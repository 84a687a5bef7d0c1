// Strategies that propose weights by a rule.

#include "core/allocate/hierarchical.h"
#include "core/allocate/minimise.h"
#include "core/strategy/recipes.h"

namespace ballast::strategy {

Plan nearest_to(Vector proposal) {
  return {.solve = [proposal = std::move(proposal)](const allocate::Problem& problem) {
    return allocate::nearest(problem, proposal);
  }};
}

void equal_weight(const Draft& draft) {
  draft.read_risk();
  draft.strategy.needs_risk = false;
  draft.strategy.plan = [](const Inputs& inputs) {
    return nearest_to(Vector::Constant(inputs.view.size(), 1 / static_cast<double>(inputs.view.size())));
  };
}

void inverse_volatility(const Draft& draft) {
  draft.read_risk();
  draft.strategy.plan = [](const Inputs& inputs) {
    const Vector inverse = inputs.problem.covariance.diagonal().cwiseSqrt().cwiseInverse();
    return nearest_to(inverse / inverse.sum());
  };
}

void hrp(const Draft& draft) {
  draft.read_risk();
  draft.strategy.plan = [](const Inputs& inputs) {
    return nearest_to(allocate::hierarchical_risk_parity(inputs.problem.covariance));
  };
}

}  // namespace ballast::strategy

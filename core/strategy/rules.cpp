// Strategies that propose weights by a rule.

#include "core/allocate/hierarchical.h"
#include "core/allocate/minimise.h"
#include "core/strategy/builders.h"

namespace ballast::strategy {
namespace {

/// A strategy that shares the portfolio among the investable assets by a `rule` of their risk.
void propose_by(const BuildContext& context, Vector (*rule)(const forecast::RiskModel&)) {
  context.strategy.plan = [rule](const StrategyInputs& inputs) {
    const forecast::RiskModel& risk = inputs.problem.risk;
    const std::vector<Index> assets = investable(inputs.problem.mandate);
    Vector proposal = Vector::Zero(risk.size());
    proposal(assets) = std::ssize(assets) == risk.size() ? rule(risk) : rule(risk.restricted_to(assets));
    return nearest_to(std::move(proposal));
  };
}

}  // namespace

std::vector<Index> investable(const mandate::CompiledMandate& mandate) {
  const bool any = mandate.max_weights.maxCoeff() > 0;
  std::vector<Index> assets;
  for (Index i = 0; i < mandate.max_weights.size(); ++i) {
    if (!any || mandate.max_weights[i] > 0) assets.push_back(i);
  }
  return assets;
}

Vector equal_shares(const mandate::CompiledMandate& mandate) {
  const std::vector<Index> assets = investable(mandate);
  Vector shares = Vector::Zero(mandate.max_weights.size());
  shares(assets).setConstant(1 / static_cast<double>(assets.size()));
  return shares;
}

Plan nearest_to(Vector proposal) {
  return {.solve = [proposal = std::move(proposal)](const mandate::Problem& problem) {
    return allocate::nearest(problem, proposal);
  }};
}

void equal_weight(const BuildContext& context) {
  context.strategy.fixed_weights = true;
  context.strategy.plan = [](const StrategyInputs& inputs) { return nearest_to(equal_shares(inputs.problem.mandate)); };
}

void inverse_volatility(const BuildContext& context) {
  propose_by(context, [](const forecast::RiskModel& risk) -> Vector {
    const Vector inverse = risk.variances().cwiseSqrt().cwiseInverse();
    return inverse / inverse.sum();
  });
}

void hrp(const BuildContext& context) {
  propose_by(context, allocate::hierarchical_risk_parity);
}

}  // namespace ballast::strategy

// Strategies whose weights are proposed by a trained policy.

#include "core/strategy/recipes.h"

namespace ballast::strategy {

void learned_policy(const Draft& draft) {
  draft.read_risk("risk_model");
  const auto policy = std::dynamic_pointer_cast<const learn::Policy>(draft.model("model", draft.strategy.name));
  draft.strategy.stance = policy->stance();
  draft.strategy.needs_risk = false;
  draft.strategy.plan = [policy](const Inputs& inputs) {
    learn::Proposal proposal = policy->propose(inputs.view, inputs.problem.held);
    Plan plan = nearest_to(std::move(proposal.weights));
    plan.regime = std::move(proposal.regime);
    return plan;
  };
}

}  // namespace ballast::strategy

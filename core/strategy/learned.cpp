// Strategies whose weights are proposed by a trained policy.

#include "core/strategy/recipes.h"

namespace ballast::strategy {

void learned_policy(const Draft& draft) {
  learned_choice(draft);
  draft.strategy.needs_risk = false;
}

void learned_choice(const Draft& draft) {
  draft.read_risk("risk_model");
  const auto policy = std::dynamic_pointer_cast<const learn::Policy>(draft.model("model", draft.strategy.name));
  draft.strategy.stance = policy->stance();
  draft.strategy.plan = [policy](const Inputs& inputs) {
    learn::Proposal proposal = policy->propose(inputs.view, inputs.problem.held);
    Plan plan = nearest_to(std::move(proposal.weights));
    plan.regime = std::move(proposal.regime);
    plan.note = std::move(proposal.note);
    return plan;
  };
}

void emv(const Draft& draft) {
  draft.read_risk("risk_model");
  const auto policy = std::dynamic_pointer_cast<const learn::GoalPolicy>(draft.model("model", "emv"));
  draft.strategy.stance.min_net = 0;
  const Goal usual{.months = draft.settings.integer("horizon_months", 12, 1, kLongestGoalMonths),
                   .annual_return = draft.settings.number("target_return", 0.08, -0.5, 1)};
  draft.strategy.usual_goal = usual;
  draft.strategy.plan = [policy, usual](const Inputs& inputs) {
    const Date today = inputs.view.as_of();
    const Pursuer pursuer(policy->feedback_rule(inputs.view, inputs.problem.covariance),
                          inputs.goal.value_or(Goal{today, usual.months, usual.annual_return}), today,
                          inputs.beliefs.cash_rate, inputs.problem.limits);
    Plan plan = nearest_to(pursuer.proposal());
    plan.pursuer = pursuer;
    return plan;
  };
}

}  // namespace ballast::strategy

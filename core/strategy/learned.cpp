// Strategies whose weights are proposed by a trained policy.

#include "core/strategy/builders.h"

namespace ballast::strategy {

void learned_policy(const BuildContext& context) {
  const auto policy =
      std::dynamic_pointer_cast<const learn::Policy>(context.model(option::kPolicyModel, context.strategy.name));
  context.strategy.default_limits = policy->default_limits();
  context.strategy.plan = [policy](const StrategyInputs& inputs) {
    learn::Proposal proposal = policy->propose(inputs.market, inputs.problem.held);
    Plan plan = nearest_to(std::move(proposal.weights));
    plan.regime = std::move(proposal.regime);
    if (!proposal.note.empty()) plan.notes.push_back(std::move(proposal.note));
    return plan;
  };
}

void emv(const BuildContext& context) {
  const auto policy = std::dynamic_pointer_cast<const learn::GoalPolicy>(context.model(option::kPolicyModel, "emv"));
  context.strategy.default_limits = {.min_net = 0, .invests_to_ceiling = false};
  const Goal defaults{.months = context.settings[option::kHorizonMonths],
                      .annual_return = context.settings[option::kGoalReturn]};
  context.strategy.default_goal = defaults;
  context.strategy.plan = [policy, defaults](const StrategyInputs& inputs) {
    const Date today = inputs.market.view().as_of();
    const GoalTracker tracker(policy->feedback_rule(inputs.market.view(), inputs.problem.risk),
                              inputs.goal.value_or(Goal{today, defaults.months, defaults.annual_return}), today,
                              inputs.beliefs.cash_rate, inputs.problem.mandate);
    Plan plan = nearest_to(tracker.proposal());
    plan.goal = tracker;
    return plan;
  };
}

}  // namespace ballast::strategy

#include "core/strategy/goal_request.h"

#include "core/base/errors.h"
#include "core/settings/strategies.h"

namespace ballast::strategy {

GoalReport resolve_goal(const GoalRequest& asked, const Goal& defaults, Date as_of,
                        std::optional<double> account_value) {
  Goal goal = defaults;
  goal.start = asked.start.value_or(as_of);
  goal.months = asked.months.value_or(goal.months);
  goal.annual_return = asked.annual_return.value_or(goal.annual_return);
  if (goal.months < 1 || goal.months > kLongestGoalMonths)
    throw InvalidInput("INVALID_GOAL", "the goal's horizon is {} months; it must be from 1 to {}", goal.months,
                       kLongestGoalMonths);
  if (!(goal.annual_return >= -0.5 && goal.annual_return <= 1)) {
    throw InvalidInput(
        "INVALID_GOAL",
        "the goal's target return is {}; give a year's as a fraction from -0.5 to 1, such as 0.07 for 7%",
        goal.annual_return);
  }
  if (as_of < goal.start || as_of >= goal.end()) {
    throw InvalidInput("INVALID_GOAL", "the goal runs from {} to {}, so it has no decision for {}; set a new goal",
                       to_string(goal.start), to_string(goal.end()), to_string(as_of));
  }
  if (account_value && asked.wealth)
    throw InvalidInput("INVALID_GOAL", "the account gives the present wealth; leave it out of the goal");
  const std::optional<double> wealth = account_value ? account_value : asked.wealth;
  if (goal.start < as_of && (!asked.start_wealth || !wealth)) {
    throw InvalidInput("INVALID_GOAL",
                       "a goal that has begun needs its starting wealth, and an account or the present wealth");
  }
  const double start_wealth = asked.start_wealth.value_or(wealth.value_or(1));
  goal.growth = wealth.value_or(start_wealth) / start_wealth;
  if (!(start_wealth > 0 && goal.growth >= 1e-3 && goal.growth <= 1e6)) {
    throw InvalidInput("INVALID_GOAL",
                       "the goal's wealth goes from {} to {}; both must be positive amounts of the same money",
                       start_wealth, wealth.value_or(start_wealth));
  }
  return {goal, start_wealth, {}};
}

}  // namespace ballast::strategy

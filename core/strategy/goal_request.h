#pragma once

#include <optional>

#include "core/strategy/goal.h"

namespace ballast::strategy {

/// The Goal message documents each field.
struct GoalRequest {
  std::optional<Date> start;
  std::optional<int> months;
  std::optional<double> annual_return;
  std::optional<double> start_wealth;
  std::optional<double> wealth;
};

struct GoalReport {
  Goal goal;
  double start_wealth;
  GoalOutlook outlook;
};

/// The goal that was asked for, with what it leaves out taken from `defaults` and the account. Its outlook is left
/// empty. Throws InvalidInput if it makes no sense on `as_of`.
[[nodiscard]] GoalReport resolve_goal(const GoalRequest& asked, const Goal& defaults, Date as_of,
                                      std::optional<double> account_value);

}  // namespace ballast::strategy

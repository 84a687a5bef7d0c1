#pragma once

#include "core/base/date.h"
#include "core/learn/model.h"
#include "core/mandate/constraints.h"

namespace ballast::strategy {

/// A target for wealth, and how far it has come.
struct Goal {
  Date start;
  int months = 12;
  double annual_return = 0;
  double growth = 1;  ///< Wealth now, over wealth at the start.

  [[nodiscard]] Date end() const;
  [[nodiscard]] double target_growth() const { return std::pow(1 + annual_return, months / 12.0); }
};

/// What may become of a goal. Growth is wealth at its end over wealth at its start.
struct GoalOutlook {
  double probability;
  double expected_growth;
  double poor_growth;  ///< One path in twenty ends below this.
};

/// Applies a feedback rule to a goal on one date. Wealth is discounted to the goal's start at the cash rate.
class GoalTracker {
 public:
  /// `cash_rate` is monthly.
  GoalTracker(learn::FeedbackRule rule, const Goal& goal, Date as_of, double cash_rate,
              const mandate::CompiledMandate& limits);

  /// The policy's mean, less any short positions that the limits forbid, and scaled down to the leverage that they
  /// allow.
  [[nodiscard]] Vector proposal() const { return mix_ * size_at(wealth_, most_); }

  /// From simulated months in which the mix of `weights` is held at the policy's size. Each path draws its own Sharpe
  /// ratio, as uncertain as the history behind the model leaves it.
  [[nodiscard]] GoalOutlook outlook(const Vector& weights, const forecast::RiskModel& risk) const;

 private:
  /// Long plus short positions. Wealth beyond the multiplier is kept, where the unconstrained policy would aim to lose
  /// it.
  [[nodiscard]] double size_at(double wealth, double most) const;

  learn::FeedbackRule rule_;
  double years_left_;
  double cash_growth_;  // over the whole goal
  double wealth_;
  double target_;
  double multiplier_;
  Vector mix_;    // The rule's direction, scaled to a size of one; or zero.
  double gain_;   // The size held for each unit by which wealth is short of the multiplier.
  double least_;  // The bounds on the size.
  double most_;
};

}  // namespace ballast::strategy

#pragma once

#include "core/allocate/limits.h"
#include "core/base/date.h"
#include "core/learn/model.h"

namespace ballast::strategy {

inline constexpr int kLongestGoalMonths = 600;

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

/// One month of the pursuit of a goal, in wealth that is discounted to its start at the cash rate.
class Pursuer {
 public:
  /// `cash_rate` is monthly.
  Pursuer(learn::FeedbackRule pursuit, const Goal& goal, Date as_of, double cash_rate, const allocate::Limits& limits);

  /// The policy's mean, less any short positions that the limits forbid, and scaled down to the leverage that they
  /// allow.
  [[nodiscard]] Vector proposal() const { return mix_ * size_at(wealth_, most_); }

  /// From simulated months in which the mix of `weights` is held at the policy's size. Each path draws its own Sharpe
  /// ratio, as uncertain as the history behind the model leaves it.
  [[nodiscard]] GoalOutlook outlook(const Vector& weights, const Matrix& covariance) const;

 private:
  /// Long plus short positions. Wealth beyond the multiplier is kept, where the unconstrained policy would aim to lose
  /// it.
  [[nodiscard]] double size_at(double wealth, double most) const;

  learn::FeedbackRule pursuit_;
  double years_left_;
  double cash_growth_;  // over the whole goal
  double wealth_;
  double target_;
  double multiplier_;
  Vector mix_;  // of a size of one, or zero
  double gain_;
  double least_;
  double most_;
};

}  // namespace ballast::strategy

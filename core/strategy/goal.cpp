#include "core/strategy/goal.h"

#include "core/base/statistics.h"
#include "core/learn/continuous_time/mean_variance.h"

namespace ballast::strategy {

Date Goal::end() const {
  const std::chrono::year_month_day first(start);
  return std::min(month_end(start, months), month_end(start, months - 1) + Days(static_cast<unsigned>(first.day())));
}

GoalTracker::GoalTracker(learn::FeedbackRule rule, const Goal& goal, Date as_of, double cash_rate,
                         const mandate::CompiledMandate& limits)
    : rule_(std::move(rule)),
      years_left_(static_cast<double>((goal.end() - as_of).count()) / 365.25),
      cash_growth_(std::pow(1 + cash_rate, goal.months)),
      wealth_(goal.growth * std::pow(1 + cash_rate, 12 * years_left_) / cash_growth_),
      target_(goal.target_growth() / cash_growth_),
      // The share of the gap that the policy closes was learned for a year, and compounds over other horizons.
      multiplier_(learn::continuous::lagrange_multiplier(std::max(target_, 1.0),
                                                         -std::expm1(-rule_.annual_return * goal.months / 12))),
      mix_((limits.min_weights.array() < 0).select(rule_.direction, rule_.direction.cwiseMax(0))),
      gain_(mix_.lpNorm<1>()),
      least_(std::max(limits.net().lower, 0.0)),
      most_(cap_on(limits.constraints, mandate::Measure::gross)) {
  if (gain_ > 0) mix_ /= gain_;
  const double net = mix_.sum();
  if (net != 0) most_ = std::min(most_, std::max((net > 0 ? limits.net().upper : limits.net().lower) / net, 0.0));
}

double GoalTracker::size_at(double wealth, double most) const {
  return wealth > 0 ? std::min(gain_ * std::max(multiplier_ / wealth - 1, 0.0), most) : 0;
}

GoalOutlook GoalTracker::outlook(const Vector& weights, const forecast::RiskModel& risk) const {
  constexpr int kPaths = 4000;  // The probability's standard error is then under one percentage point.
  const double size = weights.lpNorm<1>();
  const Vector mix = size > 1e-9 ? Vector(weights / size) : mix_;
  const double most =
      size < size_at(wealth_, most_) - 1e-6 ? size : most_;  // another limit binds, and is taken to last
  const double volatility = risk.annual_volatility(mix);
  // If the direction is the best portfolio, any other earns by its beta to it.
  const Vector exposure = risk.times(rule_.direction);
  const double premium = rule_.annual_return * exposure.dot(mix) / std::max(exposure.dot(rule_.direction), 1e-18);

  const int steps = std::clamp(static_cast<int>(std::lround(12 * years_left_)), 1, 60);
  const double length = years_left_ / steps;
  Random random(0);
  std::vector<double> ends(kPaths, wealth_);
  for (double& wealth : ends) {
    const double drift = premium + volatility * random.normal() / std::sqrt(rule_.years);
    for (int step = 0; step < steps; ++step) {
      const double held = step == 0 ? size : std::max(size_at(wealth, most), least_);
      wealth *= std::max(0.0, 1 + held * (drift * length + volatility * std::sqrt(length) * random.normal()));
    }
  }
  const Eigen::Map<const Eigen::ArrayXd> all(ends.data(), kPaths);
  return {(all >= target_ * (1 - 1e-12)).cast<double>().mean(), cash_growth_ * all.mean(),
          cash_growth_ * quantile(ends, 0.05)};
}

}  // namespace ballast::strategy

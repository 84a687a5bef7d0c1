// The policy step of `nsrdmm`: the exact mean-variance optimum under its forecast, the mandate and the costs.

#include "core/allocate/minimise.h"
#include "core/allocate/risk_budget.h"
#include "core/strategy/builders.h"

namespace ballast::strategy {
namespace {

/// However slowly it trades, a portfolio is brought at least this near its aim, in buys plus sells.
constexpr double kMaxDistance = 0.2;

/// Part of the way from the holdings to the aim. Spare cash goes straight to the aim, and a shortfall is raised from
/// every holding alike.
Vector part_way(const Vector& held, const Vector& aim, double speed) {
  const double spare = 1 - held.sum() / aim.sum();
  const Vector start = spare >= 0 ? Vector(held + spare * aim) : Vector(held / (1 - spare));
  const double distance = (start - aim).lpNorm<1>();
  return aim + std::min(1 - speed, kMaxDistance / std::max(distance, 1e-12)) * (start - aim);
}

/// Minimises (risk_aversion / speed) (w - aim)'C(w - aim) - tilt . w + costs.
struct Approach {
  Vector aim;
  Vector tilt;  ///< Empty if there is none.
  double risk_aversion;
  double speed;
  bool at_once;  ///< From cash, and for the ideal, the whole of the tilt is taken at once.

  Vector operator()(const mandate::Problem& problem) const {
    if (tilt.size() == 0 && problem.costs.is_free() && is_feasible(problem, aim)) return aim;
    const double weight = 2 * risk_aversion / speed;
    allocate::Objective objective{weight, -weight * problem.risk.times(aim)};
    if (tilt.size() > 0) objective.linear -= at_once ? Vector(tilt / speed) : tilt;
    return allocate::minimise(problem, objective, at_once ? aim : problem.held);
  }
};

}  // namespace

// The mean is the one that makes the anchor optimal, 2 g C anchor, plus whatever learned tilt survived validation.
// Maximising mean . w - g w'Cw is then minimising g (w - anchor)'C(w - anchor) - tilt . w. Trading part of the way
// is the optimum once a quadratic cost of trading is added, and what it leaves of the gap lasts 1 / speed months.
void nsrdmm(const BuildContext& context) {
  const double aversion = context.settings[option::kRiskAversion];
  const double speed = context.settings[option::kSpeed];
  const double tilt_scale = context.settings[option::kTilt];
  context.strategy.plan = [=](const StrategyInputs& inputs) {
    const Vector& held = inputs.problem.held;
    const double invested = inputs.problem.mandate.net().upper;
    const Vector anchor = invested * allocate::risk_budget(inputs.problem.risk, equal_shares(inputs.problem.mandate));
    const Vector tilt = tilt_scale > 0 ? Vector(tilt_scale * inputs.forecast.tilt) : Vector();
    Plan plan;
    plan.solve = Approach{anchor, tilt, aversion, speed, true};
    plan.step = Approach{invested > 0 ? part_way(held, anchor, speed) : anchor, tilt, aversion, speed, held.isZero(0)};
    if (tilt.size() > 0)
      plan.note = "The model tilts toward returns that it learned, which adds trading; nsrdmm:tilt=0 turns that off.";
    return plan;
  };
}

}  // namespace ballast::strategy

// The policy step of `nsrdmm`: the exact mean-variance optimum under its forecast, the mandate and the costs.

#include <algorithm>
#include <cmath>

#include "core/allocate/minimise.h"
#include "core/base/text.h"
#include "core/strategy/builders.h"
#include "core/strategy/cash_like.h"
#include "core/strategy/steering.h"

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

/// Keeps the assets whose stated budget is zero as near zero as they may be. Under a cap on trading, which may not
/// allow selling them at once, it only keeps them from being bought.
mandate::Problem without_unbudgeted(mandate::Problem problem) {
  const Vector& budgets = problem.mandate.risk_budgets;
  const bool capped = std::isfinite(problem.cap(mandate::Measure::traded));
  for (Index i = 0; i < budgets.size(); ++i) {
    if (budgets[i] > 0 || problem.lower[i] > problem.upper[i]) continue;
    const double held = capped ? problem.held[i] : 0;
    const double upper = std::clamp(std::max(0.0, held), problem.lower[i], problem.upper[i]);
    problem.lower[i] = std::clamp(std::min(0.0, held), problem.lower[i], upper);
    problem.upper[i] = upper;
  }
  return problem;
}

/// Minimises (risk_aversion / speed) (w - aim)'C(w - aim) - tilt . w + costs.
struct Approach {
  Vector tilt;  ///< Empty if there is none.
  double risk_aversion;
  double speed;

  /// From cash, and for the ideal, the whole of the tilt is taken `at_once`.
  [[nodiscard]] Vector toward(const Vector& aim, const mandate::Problem& whole, bool at_once) const {
    const mandate::Problem problem = without_unbudgeted(whole);
    if (tilt.size() == 0 && problem.costs.is_free() && is_feasible(problem, aim)) return aim;
    const double weight = 2 * risk_aversion / speed;
    allocate::Objective objective{weight, -weight * problem.risk.times(aim)};
    if (tilt.size() > 0) objective.linear -= at_once ? Vector(tilt / speed) : tilt;
    return allocate::minimise(problem, objective, at_once ? aim : problem.held);
  }
};

/// Says which of the assets that have a budget get none of it, or only a part. Returns the former.
std::vector<Index> note_cash_like(const std::vector<std::string>& assets, const Vector& budgets, const Vector& risky,
                                  const Vector& shares, std::vector<std::string>& notes) {
  std::vector<Index> places;
  std::vector<std::string> wholly;
  std::vector<std::string> partly;
  for (Index i = 0; i < budgets.size(); ++i) {
    if (budgets[i] == 0 || risky[i] == 1) continue;
    (shares[i] == 0 ? wholly : partly).push_back(assets[i]);
    if (shares[i] == 0) places.push_back(i);
  }
  if (budgets.dot(risky) == 0) {
    notes.emplace_back("Every asset is cash-like, so they share the account by weight and not by risk.");
    return places;
  }
  if (!wholly.empty()) {
    notes.push_back("Cash-like, so given no share of the risk: " + listed(wholly) +
                    ". A min_weight keeps a reserve in such an asset.");
  }
  if (!partly.empty()) notes.push_back("Nearly cash-like, so given only part of a share: " + listed(partly) + ".");
  return places;
}

// The mean is the one that makes the anchor optimal, 2 g C anchor, plus whatever learned tilt survived validation.
// Maximising mean . w - g w'Cw is then minimising g (w - anchor)'C(w - anchor) - tilt . w. Trading part of the way
// is the optimum once a quadratic cost of trading is added, and what it leaves of the gap lasts 1 / speed months.
Plan share_risk(const StrategyInputs& inputs, const Approach& approach) {
  const mandate::CompiledMandate& mandate = inputs.problem.mandate;
  const Vector budgets = mandate.risk_budgets.size() > 0 ? mandate.risk_budgets : equal_shares(mandate);
  const Vector risky = riskiness(inputs);
  const Vector shares = share_risk_without_cash(inputs.problem.risk, budgets, risky);
  // What must be held of an asset that has no share is a reserve, which the others make room for in proportion.
  const Vector reserves = (shares.array() == 0).select(inputs.problem.lower.cwiseMax(0), 0);
  const double invested = mandate.net().upper;
  const Vector anchor = reserves + (invested - reserves.sum()) * shares;
  const Eigen::Array<bool, Eigen::Dynamic, 1> as_cash = shares.array() == 0 && risky.array() == 0;

  Plan plan;
  plan.solve = [=](const mandate::Problem& problem) { return approach.toward(anchor, problem, true); };
  plan.step = [=](const mandate::Problem& problem) {
    const Vector held = as_cash.select(problem.held.cwiseMin(anchor), problem.held);
    const Vector free = held - reserves.cwiseMin(held.cwiseMax(0));
    const Vector aim =
        invested > reserves.sum() ? reserves + part_way(free, anchor - reserves, approach.speed) : anchor;
    return approach.toward(aim, problem, free.isZero(0));
  };
  plan.cash_like = note_cash_like(mandate.assets, budgets, risky, shares, plan.notes);
  if (approach.tilt.size() > 0)
    plan.notes.emplace_back(
        "The model tilts toward returns that it learned, which adds trading; tilt=0 turns that off.");
  return plan;
}

}  // namespace

void nsrdmm(const BuildContext& context) {
  const double aversion = context.settings[option::kRiskAversion];
  const double speed = context.settings[option::kSpeed];
  const double tilt = context.settings[option::kTilt];
  const double max_cut = context.settings[option::kMaxCut];
  context.strategy.takes_target = true;
  context.strategy.plan = [=](const StrategyInputs& inputs) {
    if (inputs.target) return steer(inputs, {.max_cut = max_cut, .risk_aversion = aversion / speed});
    return share_risk(inputs, {tilt > 0 ? Vector(tilt * inputs.forecast.tilt) : Vector(), aversion, speed});
  };
}

}  // namespace ballast::strategy

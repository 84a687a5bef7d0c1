#include "core/strategy/steering.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/allocate/minimise.h"
#include "core/forecast/estimators.h"
#include "core/forecast/stress.h"
#include "core/strategy/builders.h"
#include "core/strategy/cash_like.h"

namespace ballast::strategy {
namespace {

using mandate::Problem;

/// Steering starts at this ratio of forecast to usual volatility. On six targets up to 2016-03, starting at 1 was no
/// better by Sharpe ratio and left the target in half of the months, and starting at 1.3 protected less.
constexpr double kOnset = 1.2;
/// Moves smaller than this are the error of summing weights.
constexpr double kLeastMove = 1e-9;

/// The share of each risky weight to sell, 1 - (onset / ratio)^2. What is kept falls with the forecast variance, as a
/// mean-variance investor's holding does while expected returns stand still.
double cut_at(double ratio, double max_cut) {
  return ratio > kOnset ? std::min(max_cut, 1 - std::pow(kOnset / ratio, 2)) : 0;
}

/// How far each asset is a refuge: wholly if it is cash-like or has at most half the volatility of what the portfolio
/// has invested, and not at all if it has as much or is held short.
Vector safety(const forecast::RiskModel& risk, const Vector& weights, const Vector& risky) {
  const double invested_variance = std::max(risk.variance(weights) / std::pow(weights.lpNorm<1>(), 2), kLeastVariance);
  const Vector relative = (risk.variances() / invested_variance).cwiseSqrt();
  return (weights.array() < 0).select(0, (2 * (1 - relative.array())).max(1 - risky.array()).min(1));
}

/// Adds the proceeds of the cut to the refuges in proportion to their weights. None more than doubles, so that a small
/// holding does not become a large one. The rest is cash, and is kept in any cash-like assets that may be bought.
Vector reinvest(Vector weights, double proceeds, const Vector& refuges, const Vector& risky, const Problem& problem) {
  const double taken = std::min(proceeds, refuges.sum());
  if (taken > 0) weights += (taken / refuges.sum()) * refuges;
  const Vector bills = (risky.array() == 0 && problem.upper.array() > weights.array()).cast<double>();
  if (bills.sum() > 0) weights += ((proceeds - taken) / bills.sum()) * bills;
  return weights;
}

/// `usual` are the weights that are held in usual times, and keep the limits. Each steered weight lies between its
/// usual one and its proposal, so a limit can stop the move but not turn it elsewhere.
Vector steered_weights(const Problem& problem, const Vector& usual, double cut, const Vector& risky) {
  if (usual.isZero(0)) return usual;
  const Vector refuges = safety(problem.risk, usual, risky).cwiseProduct(usual);
  const auto keeping = [&](const Vector& kept, const Vector& takers) {
    const Vector proposal = reinvest(kept, std::max(0.0, usual.sum() - kept.sum()), takers, risky, problem);
    Problem from_proposal(problem.mandate, proposal, problem.risk);
    from_proposal.lower = problem.lower;
    from_proposal.upper = problem.upper;
    from_proposal.lower_net_floor(kept.sum());
    const auto nearest = [&](const Problem& narrowed) { return allocate::nearest(narrowed, proposal); };
    return std::pair(allocate::between_holdings_and(usual, from_proposal.without_frictions(), nearest), proposal);
  };
  const auto [allowed, proposal] = keeping(usual - cut * (usual - refuges), refuges);
  if ((allowed - proposal).isZero(kLeastMove)) return allowed;
  // A limit has stopped some of the move. The proceeds of what may be sold still go to the refuges before cash.
  const auto sold = proposal.array().abs() < usual.array().abs();
  const Vector reinvested = keeping(sold.select(allowed, usual), sold.select(0, refuges)).first;
  return sold.select(0, reinvested - allowed).sum() > kLeastMove ? reinvested : allowed;
}

/// Costs may hold a sale back, but are no reason to keep more cash than the ideal does.
Vector weigh_costs(Problem problem, const Vector& ideal, double risk_aversion) {
  mandate::Constraint& net = problem.constraints.front();
  if (!std::isfinite(problem.cap(mandate::Measure::traded))) net.lower = std::clamp(ideal.sum(), net.lower, net.upper);
  return allocate::track_at_least_cost(problem, ideal, risk_aversion);
}

std::string describe_move(const Vector& move, double cut, double max_cut) {
  const double sold = move.cwiseMin(0).lpNorm<1>();
  if (sold < kLeastMove) return "but the limits, or the lack of a risky asset, leave nothing to steer";
  return std::format(
      "so steering cuts its risky weights by up to {:.0f}% (max_cut is {:.0f}%). That moves {:.1f}% of the account: "
      "{:.1f}% to safer assets and {:.1f}% to cash",
      100 * cut, 100 * max_cut, 100 * sold, 100 * move.cwiseMax(0).sum(), 100 * std::max(0.0, -move.sum()));
}

}  // namespace

Plan steer(const StrategyInputs& inputs, const SteeringOptions& options) {
  const Vector& model = inputs.target.value();
  Plan plan = holding(model);
  if (model.isZero(0)) return plan;
  const market::MarketView& view = inputs.market.view();
  const forecast::RiskLevel level =
      forecast::risk_level(view, forecast::slowly_aligned(view), inputs.problem.risk, model);
  std::string action = "so it is held as it is";
  if (const double cut = cut_at(level.ratio(), options.max_cut); cut > 0) {
    const Vector usual = plan.solve(inputs.problem.without_frictions());
    const Vector ideal = steered_weights(inputs.problem, usual, cut, riskiness(inputs));
    action = describe_move(ideal - usual, cut, options.max_cut);
    plan = holding(ideal);
    if (ideal.sum() < inputs.problem.mandate.net().lower - kLeastMove) plan.min_net = ideal.sum();
    plan.weigh_costs = [options](const Problem& problem, const Vector& aim) {
      return weigh_costs(problem, aim, options.risk_aversion);
    };
  }
  plan.regime = inputs.forecast.regime.value_or(forecast::Regime());
  plan.regime->stress = forecast::stress_at(level.ratio());
  plan.notes.push_back(std::format("The target's forecast volatility is {:.1f}% against a usual {:.1f}%, {}.",
                                   100 * level.forecast, 100 * level.usual, action));
  return plan;
}

}  // namespace ballast::strategy

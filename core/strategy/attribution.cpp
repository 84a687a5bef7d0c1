#include "core/strategy/attribution.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"

namespace ballast::strategy {
namespace {

/// Under this net weight, as in a market-neutral portfolio, it says nothing of how much cash is idle.
constexpr double kLeastNet = 0.05;
/// As for the limits that bind: well above the error that the solvers leave.
constexpr double kBindingRoom = 1e-7;

/// A decision stands even if a portfolio that it is only compared with cannot be found.
template <class Find>
std::optional<Vector> if_found(const Find& find) {
  try {
    return find();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// The end of the month before, if `date` completes its own; otherwise the same day of that month.
Date month_before(Date date) {
  const Date previous_end = month_end(date, -1);
  if (last_completed_month(date) > previous_end) return previous_end;
  return std::min(previous_end, month_end(date, -2) + (date - previous_end));
}

/// The ideal, less what it would be under the strategy's default limits alone.
Vector effect_of_limits(const DecisionTrail& trail) {
  const mandate::Mandate& mandate = trail.request.mandate;
  const auto unlimited = if_found([&] {
    const mandate::CompiledMandate compiled =
        mandate::compile({.benchmark = mandate.benchmark, .risk_budgets = mandate.risk_budgets},
                         trail.market.view().names(), trail.strategy.default_limits);
    return ideal_under(trail.strategy, trail.market, trail.decision.forecast, compiled, trail.request);
  });
  return trail.ideal - unlimited.value_or(trail.ideal);
}

/// Under today's mandate and model. A goal's wealth at that date is not known, so a strategy that has one has none.
std::optional<Vector> earlier_ideal(const DecisionTrail& trail, Date date) {
  if (trail.request.goal) return std::nullopt;
  return if_found([&] {
    forecast::ForecastCache earlier(trail.market.view().at(date));
    earlier.view().require_usable(std::max(trail.max_age_days, market::kDefaultMaxAgeDays));
    return ideal_under(trail.strategy, earlier, forecast_for(trail.strategy, earlier, trail.request.beliefs),
                       trail.request.compiled, trail.request);
  });
}

/// The share of the account that is money to invest, or if negative to pay out: the deposit, or else all the cash that
/// neither the earlier ideal nor the month's returns on it account for.
double new_money(const DecisionTrail& trail, const Vector& earlier, Date date) {
  const Vector growth = trail.market.view().growth_since(date);
  const double gain = earlier.dot(growth.array().isNaN().select(0, growth).matrix());
  const double invested = std::min(earlier.sum(), (earlier.sum() + gain) / (1 + gain));
  const double idle = invested > kLeastNet ? 1 - trail.before.sum() / invested : -kInfinity;
  return std::min(1.0, std::max(trail.request.deposit, idle));
}

}  // namespace

// With m the share of new money, W and W0 the ideals of today and a month ago, and B the weights before,
//
//     W - B = m W + (1 - m)(W - W0) + ((1 - m) W0 - B),
//
// which are the money, the forecast and the drift. The limits move the ideal by some L. They are charged with that for
// new money, and with as much of the drift as lies along L. So a limit that the holdings already keep explains no
// trade, and one that they break explains the trade that mends it.
WeightChanges attribute_changes(const DecisionTrail& trail) {
  const Decision& decision = trail.decision;
  const Vector& ideal = trail.ideal;
  const bool limited = !binding_limits(decision.problem.without_frictions(), ideal, ideal - trail.request.held).empty();
  WeightChanges changes;
  Vector earlier = ideal;
  double money = 1;
  if (!trail.before.isZero(0)) {
    const Date date = month_before(trail.market.view().as_of());
    if (const auto found = trail.strategy.fixed_weights && !limited ? ideal : earlier_ideal(trail, date)) {
      earlier = *found;
      changes.compared_with = date;
    }
    money = new_money(trail, earlier, date);
  }
  changes.money = money * ideal;
  changes.forecast = (1 - money) * (ideal - earlier);
  changes.drift = (1 - money) * earlier - trail.before;
  changes.limits = Vector::Zero(ideal.size());
  if (const Vector effect = limited ? effect_of_limits(trail) : changes.limits; effect.norm() > kBindingRoom) {
    const double of_money = std::max(money, 0.0);
    const double of_drift = std::clamp(changes.drift.dot(effect) / effect.squaredNorm(), 0.0, 1 - money);
    changes.money -= of_money * effect;
    changes.drift -= of_drift * effect;
    changes.limits = (of_money + of_drift) * effect;
  }

  changes.held_back = decision.weights - ideal;
  const double traded = (decision.weights - trail.request.held).lpNorm<1>();
  if (traded > decision.problem.cap(mandate::Measure::traded) - kBindingRoom) {
    changes.limits += changes.held_back;
    changes.held_back.setZero();
  }
  changes.rounding = trail.after - decision.weights;
  return changes;
}

std::optional<Vector> learning_effect(const DecisionTrail& trail) {
  const std::optional<forecast::RiskModel>& statistical = trail.decision.forecast.statistical_risk;
  if (!statistical) return std::nullopt;
  return if_found([&]() -> Vector {
    return trail.ideal -
           ideal_under(trail.strategy, trail.market, {.risk = *statistical}, trail.request.compiled, trail.request);
  });
}

}  // namespace ballast::strategy

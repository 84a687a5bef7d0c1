#include "core/strategy/decide.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/bands.h"
#include "core/base/errors.h"
#include "core/mandate/final_check.h"

namespace ballast::strategy {
namespace {

void require_risk(const Strategy& strategy, const market::MarketView& view, const forecast::RiskModel& risk) {
  for (Index i = 0; strategy.needs_risk && i < view.size(); ++i) {
    if (!(risk.covariance(i, i) > kLeastVariance)) {
      throw Refused(
          "NO_RISK",
          "the price of {} does not move, so {} would put everything in it; leave it out, and hold cash with min_cash",
          view.names()[i], strategy.name);
    }
  }
}

Plan make_plan(const Strategy& strategy, forecast::ForecastCache& market, const forecast::Forecast& forecast,
               const mandate::Problem& problem, const DecisionRequest& request) {
  require_risk(strategy, market.view(), forecast.risk);
  return strategy.plan({market, forecast, problem, request.beliefs, request.goal, request.target});
}

/// Sets `ideal` too, if it needs it. Bands say what is worth trading, so under them neither costs nor a speed hold it
/// back.
Vector find_target(const mandate::Problem& problem, const Plan& plan, const DecisionRequest& request,
                   std::optional<Vector>& ideal) {
  const bool banded = problem.mandate.has_bands();
  const bool costly = !problem.costs.is_free();
  const bool capped = std::isfinite(problem.cap(mandate::Measure::traded));
  if (plan.step && !banded && !costly) return plan.step(problem);
  if (!ideal) ideal = costly || capped ? plan.solve(problem.without_frictions()) : plan.solve(problem);
  if (banded)
    return allocate::rebalance_to_bands(problem,
                                        {*ideal, request.deposit + request.liquidated, request.value_after_costs});
  if (costly && (plan.step || plan.weigh_costs)) {
    return allocate::between_holdings_and(*ideal, problem, [&](const mandate::Problem& narrowed) {
      return plan.step ? plan.step(narrowed) : plan.weigh_costs(narrowed, *ideal);
    });
  }
  return (*ideal - problem.held).lpNorm<1>() <= problem.cap(mandate::Measure::traded) ? *ideal : plan.solve(problem);
}

}  // namespace

bool is_in_sample(const ModelHandle& model, Date as_of, bool allowed) {
  if (model.last_seen <= as_of || allowed) return model.last_seen > as_of;
  throw Refused("LOOK_AHEAD",
                "model {} has seen prices up to {}, so it cannot decide for {}; train one on earlier prices only, or "
                "ask for an in-sample run",
                model.id, to_string(model.last_seen), to_string(as_of))
      .with("model_id", std::to_string(model.id))
      .with("as_of", to_string(as_of));
}

const forecast::Forecast& forecast_for(const Strategy& strategy, forecast::ForecastCache& market,
                                       const Beliefs& beliefs) {
  return beliefs.forecast ? *beliefs.forecast : market.forecast(strategy.forecaster);
}

Vector ideal_under(const Strategy& strategy, forecast::ForecastCache& market, const forecast::Forecast& forecast,
                   const mandate::CompiledMandate& compiled, const DecisionRequest& request) {
  mandate::Problem problem(compiled, request.held, forecast.risk);
  const Plan plan = make_plan(strategy, market, forecast, problem, request);
  if (plan.min_net) problem.lower_net_floor(*plan.min_net);
  return plan.solve(problem.without_frictions());
}

Decision decide(const Strategy& strategy, forecast::ForecastCache& market, const DecisionRequest& request) {
  const market::MarketView& view = market.view();
  bool in_sample = false;
  for (const auto& [wanted, model] : strategy.models)
    in_sample = is_in_sample(model, view.as_of(), request.allow_in_sample) || in_sample;
  const forecast::Forecast& forecast = forecast_for(strategy, market, request.beliefs);
  mandate::Problem problem(request.compiled, request.held, forecast.risk, request.liquidated,
                           request.value_after_costs);
  Plan plan = request.plan != nullptr ? *request.plan : make_plan(strategy, market, forecast, problem, request);
  mandate::DefaultLimits defaults = strategy.default_limits;
  if (plan.min_net) {
    problem.lower_net_floor(*plan.min_net);
    defaults.min_net = *plan.min_net;
  }
  std::optional<Vector> ideal = request.ideal;
  Vector weights = find_target(problem, plan, request, ideal);
  const Vector before = request.value_after_costs * request.held;
  mandate::require_none(mandate::breaches(request.mandate, defaults,
                                          {view.names(), before, request.value_after_costs * weights - before, weights,
                                           request.liquidated, request.cash_reserve},
                                          forecast.risk));
  return {forecast, std::move(problem), std::move(plan), std::move(ideal), std::move(weights), in_sample, defaults};
}

}  // namespace ballast::strategy

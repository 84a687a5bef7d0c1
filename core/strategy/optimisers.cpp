// Strategies that solve with the limits inside the problem, and weigh the costs of getting there.

#include <cmath>

#include "core/allocate/cvar.h"
#include "core/allocate/mean_variance.h"
#include "core/allocate/minimise.h"
#include "core/allocate/risk_budget.h"
#include "core/base/errors.h"
#include "core/forecast/alignment.h"
#include "core/strategy/builders.h"

namespace ballast::strategy {
namespace {

using mandate::Problem;

/// The caller's expected returns, or else the kind named; then the caller's views are blended in.
Vector expected_returns(const StrategyInputs& inputs, const std::string& kind) {
  const Problem& problem = inputs.problem;
  const auto prior = [&]() -> Vector {
    if (inputs.beliefs.expected_returns) return *inputs.beliefs.expected_returns;
    if (kind == "historical") return forecast::historical_returns(inputs.market.view()).mean;
    const Vector anchor =
        problem.mandate.benchmark.size() > 0 ? problem.mandate.benchmark : Vector::Ones(problem.size());
    Vector implied = forecast::equilibrium_returns(problem.risk, anchor).array() + inputs.beliefs.cash_rate;
    if (kind == "equilibrium") return implied;
    return forecast::blended_returns(implied, forecast::historical_returns(inputs.market.view()));
  }();
  return inputs.beliefs.views.empty() ? prior : forecast::black_litterman(prior, problem.risk, inputs.beliefs.views);
}

/// The aligned returns of the last three years (ten, of monthly prices). They are scaled to a month by the square root
/// of time, so that they can be weighed against a month's costs.
RowMatrix scenarios(const market::MarketView& view) {
  const double periods = periods_per_month(view.frequency());
  const Matrix returns = forecast::aligned_returns(view, std::lround((periods > 1 ? 36 : 120) * periods),
                                                   forecast::memory_for(view.frequency()).none)
                             .values;
  return std::sqrt(periods) * (returns.array().exp() - 1);
}

/// For an objective in units of return, which takes the costs as one more term.
Plan with_costs_inside(const allocate::Allocator& solve) {
  return {.solve = solve, .weigh_costs = [solve](const Problem& problem, const Vector&) { return solve(problem); }};
}

/// For one that is not, such as a ratio: the costs are weighed against the tracking error to its ideal.
Plan with_costs_against_tracking(allocate::Allocator solve) {
  return {.solve = std::move(solve), .weigh_costs = [](const Problem& problem, const Vector& ideal) {
            return allocate::track_at_least_cost(problem, ideal, option::kRiskAversion.default_value);
          }};
}

/// The second-order model of risk budgeting's objective at its ideal p, which is
/// risk_aversion (w - p)'(C + diag(l b / p^2))(w - p) with l = p'Cp, plus the costs. The diagonal is the curvature of
/// the logarithms. Without it, assets of little risk would hardly ever be worth trading, however wrong their shares
/// were.
Vector share_risk_at_least_cost(const Problem& problem, const Vector& ideal, const Vector& budgets,
                                double risk_aversion) {
  const double weight = 2 * risk_aversion;
  const Vector curvature =
      (ideal.array() > 1e-6)
          .select(weight * problem.risk.variance(ideal) * budgets.array() / ideal.array().square(), 0);
  return allocate::minimise(problem,
                            {weight, -weight * problem.risk.times(ideal) - curvature.cwiseProduct(ideal), 1, curvature},
                            problem.held);
}

}  // namespace

void min_variance(const BuildContext& context) {
  context.strategy.default_limits.shorts = context.settings[option::kShorts];
  context.strategy.plan = [aversion = context.settings[option::kRiskAversion]](const StrategyInputs&) {
    return with_costs_inside([aversion](const Problem& problem) {
      return allocate::mean_variance(problem, Vector::Zero(problem.size()), aversion);
    });
  };
}

void mean_variance(const BuildContext& context) {
  const auto target_return = context.settings[option::kTargetReturn];
  const auto target_volatility = context.settings[option::kTargetVolatility];
  if (target_return && target_volatility) {
    throw InvalidInput("INVALID_SETTING", "mean-variance takes target_return or target_volatility, not both");
  }
  context.strategy.plan = [=, kind = context.settings[option::kReturns],
                           aversion = context.settings[option::kRiskAversion]](const StrategyInputs& inputs) {
    const Vector mean = expected_returns(inputs, kind);
    const double cash = inputs.beliefs.cash_rate;
    const auto solve = [=](const Problem& problem) {
      const Vector excess = mean.array() - cash;
      if (target_return) return allocate::for_target_return(problem, excess, cash, *target_return / 12, aversion);
      if (target_volatility) return allocate::for_target_volatility(problem, excess, *target_volatility);
      return allocate::mean_variance(problem, excess, aversion);
    };
    Plan plan = with_costs_inside(solve);
    plan.expected_returns = mean;
    return plan;
  };
}

void max_sharpe(const BuildContext& context) {
  context.strategy.plan = [kind = context.settings[option::kReturns]](const StrategyInputs& inputs) {
    const Vector mean = expected_returns(inputs, kind);
    const Vector excess = mean.array() - inputs.beliefs.cash_rate;
    Plan plan =
        with_costs_against_tracking([excess](const Problem& problem) { return allocate::max_sharpe(problem, excess); });
    plan.expected_returns = mean;
    return plan;
  };
}

void equal_risk(const BuildContext& context) {
  context.strategy.plan = [aversion = context.settings[option::kRiskAversion]](const StrategyInputs& inputs) {
    const mandate::CompiledMandate& mandate = inputs.problem.mandate;
    const Vector budgets = mandate.risk_budgets.size() > 0 ? mandate.risk_budgets : equal_shares(mandate);
    return Plan{.solve = [budgets](const Problem& problem) { return allocate::risk_budget(problem, budgets); },
                .weigh_costs =
                    [=](const Problem& problem, const Vector& ideal) {
                      return share_risk_at_least_cost(problem, ideal, budgets, aversion);
                    }};
  };
}

void max_diversification(const BuildContext& context) {
  context.strategy.plan = [](const StrategyInputs&) {
    return with_costs_against_tracking(allocate::max_diversification);
  };
}

void min_cvar(const BuildContext& context) {
  context.strategy.plan = [confidence = context.settings[option::kConfidence]](const StrategyInputs& inputs) {
    return with_costs_inside([confidence, history = scenarios(inputs.market.view())](const Problem& problem) {
      return allocate::min_cvar(problem, history, confidence);
    });
  };
}

}  // namespace ballast::strategy

// Strategies that solve with the limits and the costs inside the problem.

#include <cmath>

#include "core/allocate/cvar.h"
#include "core/allocate/mean_variance.h"
#include "core/allocate/risk_budget.h"
#include "core/base/errors.h"
#include "core/strategy/recipes.h"

namespace ballast::strategy {
namespace {

using allocate::Problem;

double read_risk_aversion(const Draft& draft) {
  return draft.settings.number("risk_aversion", 5, 1e-3, 1e6);
}

std::string read_returns(const Draft& draft) {
  return draft.settings.choice("returns", {"blend", "equilibrium", "historical"});
}

/// The caller's expected returns, or else the kind named; then the caller's views are blended in.
Vector expected_returns(const Inputs& inputs, const std::string& kind) {
  const Problem& problem = inputs.problem;
  const auto prior = [&]() -> Vector {
    if (inputs.beliefs.expected_returns) return *inputs.beliefs.expected_returns;
    if (kind == "historical") return forecast::historical_returns(inputs.view).mean;
    const Vector anchor = problem.limits.benchmark.size() > 0 ? problem.limits.benchmark : Vector::Ones(problem.size());
    Vector implied = forecast::equilibrium_returns(problem.covariance, anchor).array() + inputs.beliefs.cash_rate;
    if (kind == "equilibrium") return implied;
    return forecast::blended_returns(implied, forecast::historical_returns(inputs.view));
  }();
  return inputs.beliefs.views.empty() ? prior
                                      : forecast::black_litterman(prior, problem.covariance, inputs.beliefs.views);
}

/// The last three years' periods in which every asset has a return, scaled to a month.
RowMatrix scenarios(const market::MarketView& view) {
  const double periods = periods_per_month(view.frequency());
  const market::Returns returns = view.returns(std::lround((periods > 1 ? 36 : 120) * periods));
  std::vector<Index> shared;
  for (Index t = 0; t < returns.spans.rows(); ++t) {
    if (returns.spans.row(t).minCoeff() > 0) shared.push_back(t);
  }
  if (shared.size() < 12) {
    throw Refused("TOO_LITTLE_HISTORY", "min-cvar needs 12 dates on which every asset has a return, and there are {}",
                  shared.size());
  }
  return std::sqrt(periods) * (returns.values(shared, Eigen::placeholders::all).array().exp() - 1);
}

}  // namespace

void min_variance(const Draft& draft) {
  draft.read_risk();
  draft.strategy.stance.shorts = draft.settings.flag("shorts", false);
  draft.strategy.plan = [aversion = read_risk_aversion(draft)](const Inputs&) {
    return Plan{[aversion](const Problem& problem) {
      return allocate::mean_variance(problem, Vector::Zero(problem.size()), aversion);
    }};
  };
}

void mean_variance(const Draft& draft) {
  draft.read_risk();
  const auto target_return = draft.settings.optional_number("target_return", -1, 1);
  const auto target_volatility = draft.settings.optional_number("target_volatility", 1e-4, 1);
  if (target_return && target_volatility) {
    throw InvalidInput("INVALID_SETTING", "mean-variance takes target_return or target_volatility, not both");
  }
  draft.strategy.plan = [=, kind = read_returns(draft), aversion = read_risk_aversion(draft)](const Inputs& inputs) {
    const Vector mean = expected_returns(inputs, kind);
    const double cash = inputs.beliefs.cash_rate;
    const auto solve = [=](const Problem& problem) {
      const Vector excess = mean.array() - cash;
      if (target_return) return allocate::for_target_return(problem, excess, cash, *target_return / 12, aversion);
      if (target_volatility) return allocate::for_target_volatility(problem, excess, *target_volatility);
      return allocate::mean_variance(problem, excess, aversion);
    };
    return Plan{.solve = solve, .expected_returns = mean};
  };
}

void max_sharpe(const Draft& draft) {
  draft.read_risk();
  draft.strategy.plan = [kind = read_returns(draft)](const Inputs& inputs) {
    const Vector mean = expected_returns(inputs, kind);
    const Vector excess = mean.array() - inputs.beliefs.cash_rate;
    return Plan{.solve = [excess](const Problem& problem) { return allocate::max_sharpe(problem, excess); },
                .expected_returns = mean};
  };
}

void equal_risk(const Draft& draft) {
  draft.read_risk();
  draft.strategy.plan = [aversion = read_risk_aversion(draft)](const Inputs&) {
    return Plan{[aversion](const Problem& problem) {
      const Vector& given = problem.limits.risk_budgets;
      return allocate::risk_budget(
          problem, given.size() > 0 ? given : Vector::Constant(problem.size(), 1 / static_cast<double>(problem.size())),
          aversion);
    }};
  };
}

void max_diversification(const Draft& draft) {
  draft.read_risk();
  draft.strategy.plan = [](const Inputs&) { return Plan{allocate::max_diversification}; };
}

void min_cvar(const Draft& draft) {
  draft.read_risk();
  draft.strategy.plan = [confidence = draft.settings.number("confidence", 0.95, 0.5, 0.999)](const Inputs& inputs) {
    return Plan{[confidence, history = scenarios(inputs.view)](const Problem& problem) {
      return allocate::min_cvar(problem, history, confidence);
    }};
  };
}

}  // namespace ballast::strategy

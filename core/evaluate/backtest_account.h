#pragma once

#include "core/evaluate/backtest_plan.h"
#include "core/strategy/result.h"

namespace ballast::evaluate {

/// Decides as Rebalance does for an account that is worth `value`, and holds the weights `asked.held` of the view's
/// assets and the rest in cash. `target` is the model portfolio, if the strategy takes one.
[[nodiscard]] strategy::RebalanceResult decide_in_lots(const BacktestPlan& plan, std::size_t portfolio,
                                                       const strategy::Strategy& strategy,
                                                       forecast::ForecastCache& forecasts,
                                                       const strategy::DecisionRequest& asked,
                                                       const strategy::ModelPortfolio& target, double value);

/// What the result's account holds once its orders are filled, as shares of its value before them.
[[nodiscard]] Vector filled_weights(const strategy::RebalanceResult& result, const Vector& held);

}  // namespace ballast::evaluate

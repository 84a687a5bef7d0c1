#pragma once

#include "core/strategy/strategy.h"

// Bill funds have next to no risk, so an equal share of it would give them nearly the whole account.
namespace ballast::strategy {

/// How far each asset counts as a risky one: 0 if it is cash-like, 1 for most, and in between for a few such as
/// short-term bond funds. It rests on the asset's own long-run volatility, or on the caller's own estimate of risk, so
/// it changes slowly and does not depend on the other assets.
[[nodiscard]] Vector riskiness(const StrategyInputs& inputs);

/// Long-only weights that sum to one, and share the risk by `budgets` among the assets that are not cash-like. An asset
/// with a `riskiness` of r has about r times the weight that it would have as a risky one. If every asset with a budget
/// is cash-like, the budgets are the weights.
[[nodiscard]] Vector share_risk_without_cash(const forecast::RiskModel& risk, const Vector& budgets,
                                             const Vector& riskiness);

}  // namespace ballast::strategy

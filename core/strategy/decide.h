#pragma once

#include <optional>

#include "core/strategy/strategy.h"

namespace ballast::strategy {

/// Vectors follow the assets of the view.
struct DecisionRequest {
  const mandate::Mandate& mandate;           ///< As the caller wrote it, for the final check.
  const mandate::CompiledMandate& compiled;  ///< The same, with the strategy's default limits and `cash_reserve`.
  const Beliefs& beliefs;
  /// All zero for an account in cash. These are shares of what will be left of the account after costs: the present
  /// weights over `value_after_costs`.
  const Vector& held;
  double value_after_costs = 1;
  double liquidated = 0;    ///< The weight of the holdings outside the view that are being sold.
  double deposit = 0;       ///< As a share of the account; negative for a withdrawal.
  double cash_reserve = 0;  ///< The share of the account that is set aside for a cash buffer.
  std::optional<Goal> goal;
  std::optional<Vector> target;  ///< The caller's model portfolio.
  std::optional<Vector> ideal;   ///< If it is known already, which saves solving for it.
  const Plan* plan = nullptr;    ///< Likewise.
  bool allow_in_sample = false;
};

/// It refers to what it was made from, which must outlive it.
struct Decision {
  const forecast::Forecast& forecast;
  mandate::Problem problem;
  Plan plan;
  /// What the strategy wants within the limits if trading is free. A strategy that trades part of the way leaves it
  /// unset unless a friction needs it; `plan.solve` gives it.
  std::optional<Vector> ideal;
  Vector weights;                         ///< The target: where it is worth trading to.
  bool in_sample = false;                 ///< Whether a model had seen prices after the view's date.
  mandate::DefaultLimits default_limits;  ///< The strategy's, with the plan's floor on the net weight.

  /// The policy's own, or else the forecast's.
  [[nodiscard]] const std::optional<forecast::Regime>& regime() const {
    return plan.regime ? plan.regime : forecast.regime;
  }
};

/// Whether the model has seen prices after `as_of`. Throws Refused if it has and that is not `allowed`.
[[nodiscard]] bool is_in_sample(const ModelHandle& model, Date as_of, bool allowed);

/// The ideal that the strategy would have under another forecast or mandate, for explaining a decision. Throws Refused
/// if there is none.
[[nodiscard]] Vector ideal_under(const Strategy& strategy, forecast::ForecastCache& market,
                                 const forecast::Forecast& forecast, const mandate::CompiledMandate& compiled,
                                 const DecisionRequest& request);

/// The caller's own forecast, or else the strategy's.
[[nodiscard]] const forecast::Forecast& forecast_for(const Strategy& strategy, forecast::ForecastCache& market,
                                                     const Beliefs& beliefs);

/// The one function that makes a decision, for the server and for backtests alike. Its result is a function of its
/// arguments alone, and has passed the final check.
///
/// Throws Refused if the limits cannot be met, or if a model has seen later prices and that is not allowed.
[[nodiscard]] Decision decide(const Strategy& strategy, forecast::ForecastCache& market,
                              const DecisionRequest& request);

}  // namespace ballast::strategy

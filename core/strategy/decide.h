#pragma once

#include <optional>

#include "core/strategy/strategy.h"

namespace ballast::strategy {

/// Vectors follow the assets of the view.
struct DecisionRequest {
  const mandate::Mandate& mandate;           ///< As the caller wrote it, for the final check.
  const mandate::CompiledMandate& compiled;  ///< The same, with the strategy's default limits and `cash_reserve`.
  const Beliefs& beliefs;
  const Vector& held;       ///< All zero for an account in cash.
  double liquidated = 0;    ///< The weight of the holdings outside the view that are being sold.
  double cash_reserve = 0;  ///< The share of the account that is set aside for a cash buffer.
  std::optional<Goal> goal;
  bool allow_in_sample = false;
};

/// It refers to what it was made from, which must outlive it.
struct Decision {
  const forecast::Forecast& forecast;
  mandate::Problem problem;
  Plan plan;
  Vector weights;
  bool in_sample = false;  ///< Whether a model had seen prices after the view's date.

  /// The policy's own, or else the forecast's.
  [[nodiscard]] const std::optional<forecast::Regime>& regime() const {
    return plan.regime ? plan.regime : forecast.regime;
  }
};

/// Whether the model has seen prices after `as_of`. Throws Refused if it has and that is not `allowed`.
[[nodiscard]] bool is_in_sample(const ModelHandle& model, Date as_of, bool allowed);

/// The one function that makes a decision, for the server and for backtests alike. Its result is a function of its
/// arguments alone, and has passed the final check.
///
/// Throws Refused if the limits cannot be met, or if a model has seen later prices and that is not allowed.
[[nodiscard]] Decision decide(const Strategy& strategy, forecast::ForecastCache& market,
                              const DecisionRequest& request);

}  // namespace ballast::strategy

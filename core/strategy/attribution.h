#pragma once

#include <array>
#include <optional>

#include "core/strategy/decide.h"

// The change of each weight, in parts that add up. No earlier decision is stored with a request, so what the strategy
// wanted a month ago is worked out again, from the prices known then.
namespace ballast::strategy {

/// The WeightChange message documents each part. Together they are the weights after less the weights before.
struct WeightChanges {
  Vector drift;
  Vector money;
  Vector forecast;
  Vector limits;
  Vector held_back;
  Vector rounding;
  std::optional<Date> compared_with;  ///< Unset if drift is measured from today's ideal.

  [[nodiscard]] std::array<Vector*, 6> parts() { return {&drift, &money, &forecast, &limits, &held_back, &rounding}; }
};

/// A decision, what it was made from, and the weights at each of its stages.
struct DecisionTrail {
  const Strategy& strategy;
  forecast::ForecastCache& market;
  const DecisionRequest& request;
  const Decision& decision;
  int max_age_days;
  const Vector& before;
  const Vector& ideal;
  const Vector& after;
};

[[nodiscard]] WeightChanges attribute_changes(const DecisionTrail& trail);

/// The ideal, less what it would be with learning off. Nothing unless the forecast of risk is a learned one.
[[nodiscard]] std::optional<Vector> learning_effect(const DecisionTrail& trail);

}  // namespace ballast::strategy

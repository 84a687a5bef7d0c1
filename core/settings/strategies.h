#pragma once

#include <vector>

#include "core/settings/option.h"

namespace ballast {

/// Every strategy, with its settings.
[[nodiscard]] const std::vector<Configurable>& strategy_declarations();

}  // namespace ballast

namespace ballast::strategy {

/// What decides when a request names no strategy: the second if it gives a target, and otherwise the first.
inline constexpr const char* kDefaultStrategy = "nsrdmm";
inline constexpr const char* kTargetStrategy = "target";
/// The default strategy where it can use no model.
inline constexpr const char* kDefaultWithoutLearning = "nsrdmm:risk=auto";

inline constexpr int kLongestGoalMonths = 600;

}  // namespace ballast::strategy

// Stored decisions hold these keys, so none may be renamed.
namespace ballast::strategy::option {

inline constexpr ChoiceOption kRisk{
    "risk",
    "auto",
    {"auto", "factor", "two-speed", "ewma", "sample", "ledoit-wolf", "ledoit-wolf-identity", "nsrdmm"},
    "The forecast of the covariance"};
/// A learned policy has a model of its own, so it names the one that forecasts its risk by the second key.
inline constexpr TextOption kModel{"model", "nsrdmm", "The name or id of the model that forecasts risk"};
inline constexpr TextOption kRiskModel{"risk_model", "nsrdmm", kModel.help};
inline constexpr TextOption kPolicyModel{"model", "", "The name or id of the trained policy"};

inline constexpr NumberOption kRiskAversion{"risk_aversion", 5, 1e-3, 1e6,
                                            "The monthly return or cost that a unit of monthly variance is worth"};
inline constexpr FlagOption kShorts{"shorts", false, "Allow short positions where the mandate sets no min_weight"};
inline constexpr ChoiceOption kReturns{"returns",
                                       "blend",
                                       {"blend", "equilibrium", "historical"},
                                       "The expected returns, unless the request gives its own"};
inline constexpr OptionalNumberOption kTargetReturn{"target_return", -1, 1,
                                                    "Take the least risk that expects this annual return"};
inline constexpr OptionalNumberOption kTargetVolatility{
    "target_volatility", 1e-4, 1, "Take the highest expected return within this annual volatility"};
inline constexpr NumberOption kConfidence{
    "confidence", 0.95, 0.5, 0.999, "The share of periods that lie outside the tail whose mean loss is minimised"};
inline constexpr NumberOption kSpeed{"speed", 0.3, 0.01, 1,
                                     "The share of the gap to its aim that is closed each month"};
inline constexpr NumberOption kTilt{"tilt", 0, 0, 1, "How much of the model's learned returns to act on"};
inline constexpr NumberOption kMaxCut{"max_cut", 0.4, 0, 1,
                                      "With a target: the largest share of a risky weight that steering may sell"};
inline constexpr IntegerOption kHorizonMonths{"horizon_months", 12, 1, kLongestGoalMonths,
                                              "The goal's length, unless the request gives one"};
inline constexpr NumberOption kGoalReturn{"target_return", 0.08, -0.5, 1,
                                          "The goal's annual return, unless the request gives one"};

}  // namespace ballast::strategy::option

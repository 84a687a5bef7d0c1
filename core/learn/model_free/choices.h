#pragma once

#include <array>

#include "core/market/view.h"

// What `dqn` and `q-learning` choose among each month, and what they see of it.
namespace ballast::learn::model_free {

inline constexpr std::array kAllocators = {"equal-weight", "inverse-volatility", "equal-risk",
                                           "hrp",          "min-variance",       "max-diversification"};
inline constexpr Index kChoices = kAllocators.size();

/// A state is three features of each choice and then two of the market. Each is of order one for any number of assets.
inline constexpr Index kTrendAt = 0;             ///< Its last half year against equal weights', in tracking errors.
inline constexpr Index kRiskAt = kChoices;       ///< The log of its volatility over equal weights'.
inline constexpr Index kTradeAt = 2 * kChoices;  ///< What taking it would trade.
inline constexpr Index kMarketTrendAt = 3 * kChoices;
inline constexpr Index kStressAt = kMarketTrendAt + 1;  ///< The log of the last month's volatility over the year's.
inline constexpr Index kChoiceFeatures = kStressAt + 1;

/// One month's choices.
class Choices {
 public:
  explicit Choices(const market::MarketView& view);

  [[nodiscard]] Vector weights(Index choice) const { return weights_.col(choice); }
  [[nodiscard]] std::vector<float> state(const Vector& held) const;

 private:
  Matrix weights_;
  Vector features_;
};

}  // namespace ballast::learn::model_free

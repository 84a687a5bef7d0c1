#pragma once

#include <array>
#include <vector>

#include "core/forecast/risk_model.h"
#include "core/market/view.h"

// `dqn` and `q-learning` select one of a few allocators each month.
namespace ballast::learn::selection {

inline constexpr std::array kAllocators = {"equal-weight", "inverse-volatility", "equal-risk",
                                           "hrp",          "min-variance",       "max-diversification"};
inline constexpr Index kCandidates = kAllocators.size();

// A state has three features of each candidate and then two of the market, all of order one for any number of assets.

/// The candidate's return over equal weights' in the last half year, divided by its tracking error.
inline constexpr Index kTrendAt = 0;
/// The log of the ratio of its volatility to equal weights'.
inline constexpr Index kRiskAt = kCandidates;
/// The turnover needed to reach it from the holdings.
inline constexpr Index kTradeAt = 2 * kCandidates;
/// Equal weights' return in the last half year, divided by their volatility.
inline constexpr Index kMarketTrendAt = 3 * kCandidates;
/// The log of the ratio of their variance in the last month to that in the last year.
inline constexpr Index kStressAt = kMarketTrendAt + 1;
inline constexpr Index kStateSize = kStressAt + 1;

/// The portfolio that each allocator gives at one month end. An action is the position of one of them.
class CandidatePortfolios {
 public:
  /// `risk` comes from `training_risk`.
  CandidatePortfolios(const market::MarketView& view, const forecast::RiskModel& risk);

  [[nodiscard]] Vector weights(Index action) const { return weights_.col(action); }
  [[nodiscard]] std::vector<float> state(const Vector& held) const;

 private:
  Matrix weights_;
  Vector features_;
};

}  // namespace ballast::learn::selection

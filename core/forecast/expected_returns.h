#pragma once

#include <vector>

#include "core/forecast/risk_model.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// Reverse optimisation: the monthly returns over cash, in proportion to C `anchor`, that make `anchor` the tangency
/// portfolio. They are scaled to give it an annual Sharpe ratio of 0.4, about that of stocks over the long run.
[[nodiscard]] Vector equilibrium_returns(const RiskModel& risk, const Vector& anchor);

struct HistoricalReturns {
  Vector mean;    ///< Of simple monthly returns.
  Vector months;  ///< How much history each mean rests on.
};

/// Mean returns over the view's whole look-back, or ten years of weekly or monthly prices.
[[nodiscard]] HistoricalReturns historical_returns(const market::MarketView& view);

/// `prior` moved toward the historical means, as if it rested on forty years of history itself.
[[nodiscard]] Vector blended_returns(const Vector& prior, const HistoricalReturns& history);

/// A belief that `portfolio` will earn `monthly_return`.
struct ReturnView {
  Vector portfolio;
  double monthly_return;
  double confidence;  ///< Above 0 and at most 1. Alone, the view moves the portfolio's mean by this share of the gap.
};

/// Black and Litterman's posterior mean. A view's variance is (1/confidence - 1) times its portfolio's prior variance,
/// which cancels their scale tau.
[[nodiscard]] Vector black_litterman(const Vector& prior, const RiskModel& risk, const std::vector<ReturnView>& views);

}  // namespace ballast::forecast

#pragma once

#include <vector>

#include "core/base/matrix.h"
#include "core/market/view.h"

namespace ballast::forecast {

/// Monthly returns over cash that make `anchor` the best portfolio, with an annual Sharpe ratio of 0.4.
[[nodiscard]] Vector equilibrium_returns(const Matrix& covariance, const Vector& anchor);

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
[[nodiscard]] Vector black_litterman(const Vector& prior, const Matrix& covariance,
                                     const std::vector<ReturnView>& views);

}  // namespace ballast::forecast

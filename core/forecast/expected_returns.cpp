#include "core/forecast/expected_returns.h"

#include <algorithm>
#include <cmath>

#include "core/base/cholesky.h"
#include "core/base/errors.h"

namespace ballast::forecast {

Vector equilibrium_returns(const RiskModel& risk, const Vector& anchor) {
  constexpr double kAnnualSharpe = 0.4;
  const Vector exposure = risk.times(anchor);
  const double variance = anchor.dot(exposure);
  return exposure * (variance > 0 ? kAnnualSharpe / annualise_variance(variance) : 0);
}

HistoricalReturns historical_returns(const market::MarketView& view) {
  const double periods = periods_per_month(view.frequency());
  const double window = std::min<double>(std::round(120 * periods), market::kLookback);
  HistoricalReturns history{Vector::Zero(view.size()), Vector::Zero(view.size())};
  for (Index i = 0; i < view.size(); ++i) {
    const market::OwnReturns own = view.own_returns(i);
    double age = 0;
    for (Index k = std::ssize(own.values) - 1; k > 0 && age < window; --k) {
      age += own.length(k);
      if (std::isnan(own.values[k])) continue;
      history.mean[i] += own.rows[k].adjusted / own.rows[k - 1].adjusted - 1;
      history.months[i] += own.length(k) / periods;
    }
  }
  history.mean.array() /= history.months.array().max(1e-300);
  return history;
}

Vector blended_returns(const Vector& prior, const HistoricalReturns& history) {
  constexpr double kPriorMonths = 480;
  return (kPriorMonths * prior + history.months.cwiseProduct(history.mean)).array() /
         (kPriorMonths + history.months.array());
}

// With the views' portfolios as the columns of P, the posterior is prior + C P (P'C P + Omega)^-1 (views - P' prior).
Vector black_litterman(const Vector& prior, const RiskModel& risk, const std::vector<ReturnView>& views) {
  const Index count = std::ssize(views);
  Matrix portfolios(prior.size(), count);
  Vector surprise(count);
  for (Index k = 0; k < count; ++k) {
    portfolios.col(k) = views[k].portfolio;
    surprise[k] = views[k].monthly_return - views[k].portfolio.dot(prior);
  }
  const Matrix exposure = risk.times_columns(portfolios);
  Matrix uncertainty = portfolios.transpose() * exposure;
  for (Index k = 0; k < count; ++k) uncertainty(k, k) /= views[k].confidence;
  const Cholesky factor(uncertainty);
  if (!factor.definite()) {
    throw InvalidInput("INVALID_VIEW",
                       "a view is on a portfolio without risk, or repeats views held with certainty; remove it or "
                       "lower the confidence");
  }
  factor.solve(surprise);
  return prior + exposure * surprise;
}

}  // namespace ballast::forecast

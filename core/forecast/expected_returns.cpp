#include "core/forecast/expected_returns.h"

#include <cmath>

#include "core/base/cholesky.h"
#include "core/base/errors.h"
#include "core/forecast/moments.h"

namespace ballast::forecast {

Vector equilibrium_returns(const RiskModel& risk, const Vector& anchor) {
  constexpr double kAnnualSharpe = 0.4;
  const Vector exposure = risk.times(anchor);
  const double variance = anchor.dot(exposure);
  return exposure * (variance > 0 ? kAnnualSharpe / annualise_variance(variance) : 0);
}

HistoricalReturns historical_returns(const market::MarketView& view) {
  const double periods = periods_per_month(view.frequency());
  const market::Returns returns = view.returns(std::lround(120 * periods));
  const Vector months = coverage(returns, Vector::Ones(returns.values.rows())) / periods;
  const Vector total = (returns.values.array().exp() - 1).colwise().sum().transpose();
  return {total.cwiseQuotient(months), months};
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

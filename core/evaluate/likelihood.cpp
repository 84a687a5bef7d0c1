#include "core/evaluate/likelihood.h"

#include <cmath>
#include <numbers>

#include "core/base/cholesky.h"

namespace ballast::evaluate {
namespace {

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);  // std::lgamma writes a global
}

}  // namespace

// With n assets, v degrees and covariance C, the log-density of x is
// ln G((v + n) / 2) - ln G(v / 2) - (n / 2) ln((v - 2) pi) - (ln det C) / 2 - ((v + n) / 2) ln(1 + x'C^-1 x / (v - 2)).
ForecastFit forecast_fit(const forecast::RiskModel& risk, const market::MarketView& later, Date since) {
  constexpr double kNu = kLikelihoodDegrees;
  const market::Returns returns = later.returns_since(since);
  const auto n = static_cast<double>(later.size());
  // The floor keeps a singular forecast's score finite, and very bad.
  Cholesky factor(later.size());
  const double per_period = 1 / periods_per_month(later.frequency());
  factor.append(later.size(), [&](Index i, Index j) {
    return risk.covariance(i, j) * per_period * (i == j ? 1 + 1e-9 : 1) + (i == j ? 1e-14 : 0);
  });
  const double constant = log_gamma((kNu + n) / 2) - log_gamma(kNu / 2) -
                          n / 2 * std::log((kNu - 2) * std::numbers::pi) - factor.log_determinant() / 2;
  ForecastFit fit;
  Vector white(later.size());
  for (Index t = 0; t < returns.values.rows(); ++t) {
    if (!returns.complete && (returns.spans.row(t).array() != 1).any()) continue;
    white = returns.values.row(t);
    factor.whiten(white);
    fit.log_likelihood += constant - (kNu + n) / 2 * std::log1p(white.squaredNorm() / (kNu - 2));
    fit.asset_days += n;
  }
  return fit;
}

}  // namespace ballast::evaluate

#include "core/forecast/stress.h"

#include <algorithm>
#include <cmath>

namespace ballast::forecast {
namespace {

/// The stress level is 1 / (1 + (usual / forecast volatility)^(1 / this)), a logistic function of the log of their
/// ratio. A forecast 0.3 above the usual in logs, or 35% higher, moves it from 0.5 to 0.73.
constexpr double kStressScale = 0.3;

/// A normal variable's standard deviation over its mean absolute value, sqrt(pi / 2).
constexpr double kAbsoluteToDeviation = 1.25;

/// A row stands for the portfolio only if the assets that have a return in it carry this share of its risk.
constexpr double kLeastCoverage = 0.25;

/// The size of the portfolio's return in each row, or NaN. Where some assets have no return, those of the others are
/// scaled up by their share of the sum of |weight| x volatility. Otherwise a target whose stock fund is younger than
/// its bond fund would seem to have had the risk of bonds.
Vector absolute_returns(const market::MarketView& view, const Vector& weights) {
  const market::Returns returns = view.returns(market::kLookback);
  Vector sizes = (returns.values * weights).cwiseAbs();
  if (returns.complete) return sizes;
  const Vector risks = weights.cwiseAbs().cwiseProduct(long_run_volatilities(view));
  const double total = risks.sum();
  for (Index t = 0; t < sizes.size(); ++t) {
    const double covered = returns.spans.row(t).cwiseMin(1).cast<double>().dot(risks.transpose()) / total;
    sizes[t] = covered >= kLeastCoverage ? sizes[t] / covered : NAN;
  }
  return sizes;
}

/// Of the portfolio's return for one period, over the whole look-back. That is longer than the aligned returns, so its
/// own are scaled by what aligning did to the latest of them. It rests on absolute returns, which one crisis moves less
/// than it does their squares.
double usual_deviation(const market::MarketView& view, const Matrix& aligned, const Vector& weights) {
  const Vector sizes = absolute_returns(view, weights);
  const Vector aligned_sizes = (aligned * weights).cwiseAbs();
  const Index older = sizes.size() - aligned_sizes.size();
  double sum = 0;
  double count = 0;
  double latest = 0;
  double latest_aligned = 0;
  for (Index t = 0; t < sizes.size(); ++t) {
    if (std::isnan(sizes[t])) continue;
    sum += sizes[t];
    ++count;
    if (t < older) continue;
    latest += sizes[t];
    latest_aligned += aligned_sizes[t - older];
  }
  return std::max(latest > 0 ? kAbsoluteToDeviation * (latest_aligned / latest) * sum / count : 0, 1e-7);
}

}  // namespace

RiskLevel risk_level(const market::MarketView& view, const AlignedReturns& aligned, const RiskModel& risk,
                     const Vector& weights) {
  return {risk.annual_volatility(weights),
          std::sqrt(12 * periods_per_month(view.frequency())) * usual_deviation(view, aligned.values, weights)};
}

double stress_at(double ratio) {
  return 1 / (1 + std::pow(ratio, -1 / kStressScale));
}

double ratio_at(double stress) {
  return std::pow(stress / (1 - stress), kStressScale);
}

double stress_level(const market::MarketView& view, const AlignedReturns& aligned, const RiskModel& risk) {
  const Vector equal = Vector::Constant(view.size(), 1 / static_cast<double>(view.size()));
  return stress_at(risk_level(view, aligned, risk, equal).ratio());
}

Vector long_run_volatilities(const market::MarketView& view) {
  const Vector squares = own_mean_squares(view, memory_for(view.frequency()).none, market::kLookback);
  return (12 * periods_per_month(view.frequency()) * squares).cwiseSqrt();
}

}  // namespace ballast::forecast

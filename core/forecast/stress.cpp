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

/// Of the equally weighted portfolio's return for one period, over the whole look-back. That is longer than the aligned
/// returns, so its own are scaled by what aligning did to the latest of them.
double usual_deviation(const market::MarketView& view, const Matrix& aligned) {
  const market::Returns returns = view.returns(market::kLookback);
  const Vector common = returns.values.rowwise().sum().array() /
                        returns.spans.cast<double>().cwiseMin(1).rowwise().sum().array().max(1);
  const double effect = aligned.rowwise().mean().lpNorm<1>() / (common.tail(aligned.rows()).lpNorm<1>() + 1e-200);
  return std::max(kAbsoluteToDeviation * effect * common.cwiseAbs().mean(), 1e-7);
}

}  // namespace

double stress_level(const market::MarketView& view, const AlignedReturns& aligned, const RiskModel& risk) {
  const Vector equal = Vector::Constant(view.size(), 1 / static_cast<double>(view.size()));
  const double forecast = std::sqrt(risk.variance(equal) / periods_per_month(view.frequency()));
  return 1 / (1 + std::pow(usual_deviation(view, aligned.values) / forecast, 1 / kStressScale));
}

}  // namespace ballast::forecast

#include "core/base/statistics.h"

#include <functional>
#include <numeric>

namespace ballast {
namespace {

/// A deviation below this is the rounding error of returns that are all equal.
constexpr double kNoRisk = 1e-12;

std::optional<double> annual_ratio(double mean_return, double risk, double periods_per_year) {
  if (!(risk > kNoRisk)) return std::nullopt;
  return std::sqrt(periods_per_year) * mean_return / risk;
}

/// The square root of the sum of deviation(value)^2 over `divisor`.
template <class Deviation>
double root_of_squares(std::span<const double> values, double divisor, const Deviation& deviation) {
  double squares = 0;
  for (const double value : values) squares += deviation(value) * deviation(value);
  return divisor > 0 ? std::sqrt(squares / divisor) : NAN;
}

double count(std::span<const double> values) {
  return static_cast<double>(values.size());
}

}  // namespace

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / count(values);
}

double root_mean_square(std::span<const double> values) {
  return root_of_squares(values, count(values), std::identity());
}

double standard_deviation(std::span<const double> values) {
  return root_of_squares(values, count(values) - 1, [centre = mean(values)](double value) { return value - centre; });
}

std::optional<double> sharpe_ratio(std::span<const double> excess_returns, double periods_per_year) {
  return annual_ratio(mean(excess_returns), standard_deviation(excess_returns), periods_per_year);
}

std::optional<double> sortino_ratio(std::span<const double> excess_returns, double periods_per_year) {
  const double downside =
      root_of_squares(excess_returns, count(excess_returns), [](double value) { return std::min(value, 0.0); });
  return annual_ratio(mean(excess_returns), downside, periods_per_year);
}

double conditional_value_at_risk(std::span<const double> losses, double confidence) {
  std::vector<double> sorted(losses.begin(), losses.end());
  std::ranges::sort(sorted, std::greater<>());
  const double tail = (1 - confidence) * count(losses);
  double total = 0;
  for (std::size_t rank = 0; static_cast<double>(rank) < tail; ++rank)
    total += sorted[rank] * std::min(1.0, tail - static_cast<double>(rank));
  return total / tail;
}

}  // namespace ballast

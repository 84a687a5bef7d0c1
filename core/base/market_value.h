#pragma once

#include <cmath>
#include <optional>

// Compares a holding's market value with its shares and its price, which state the same thing twice.
namespace ballast {

/// Whether `value` is `shares` times `price` times `factor`, which stands for any multiplier and exchange rate. They
/// may differ by 1%, since a broker takes its prices and its values moments apart, or by what rounding explains: half a
/// cent on the value, and as much on a price that is written in whole cents.
[[nodiscard]] inline bool value_agrees(double shares, double price, double factor, double value) {
  constexpr double kTolerance = 0.01;
  constexpr double kHalfCent = 0.005;
  const bool in_whole_cents = std::abs(100 * price - std::round(100 * price)) < 1e-6;
  const double rounding = kHalfCent * (1 + (in_whole_cents ? std::abs(shares * factor) : 0));
  return std::abs(shares * price * factor - value) <= std::fmax(kTolerance * std::abs(value), rounding);
}

/// The further factor with which they agree, if it is a clean one: 1; 100, as for a stock option; or 1/100, as for a
/// price in pence or in percent of par.
[[nodiscard]] inline std::optional<double> clean_factor(double shares, double price, double factor, double value) {
  for (const double clean : {1.0, 100.0, 0.01}) {
    if (value_agrees(shares, price, factor * clean, value)) return clean;
  }
  return std::nullopt;
}

}  // namespace ballast

#pragma once

#include <cmath>
#include <optional>

// Compares a holding's market value with its shares and its price, which state the same thing twice.
namespace ballast {

/// Half the last decimal place of a number that a file shows with at least `decimals` places.
[[nodiscard]] inline double rounding_of(double number, int decimals) {
  constexpr int kMostDecimals = 8;
  double scale = std::pow(10, decimals);
  for (; decimals < kMostDecimals && std::abs(std::remainder(number * scale, 1)) > 1e-6; ++decimals) scale *= 10;
  return 0.5 / scale;
}

/// A price is shown in cents or finer.
[[nodiscard]] inline double price_rounding(double price) {
  return rounding_of(price, 2);
}

/// So is a value, but a whole one may have been rounded to that.
[[nodiscard]] inline double value_rounding(double value) {
  return rounding_of(value, value == std::round(value) ? 0 : 2);
}

/// Whether `value` is `shares` times `price` times `factor`, which stands for any multiplier and exchange rate. They
/// may differ by 1%, since a broker takes its prices and its values moments apart, or by what the rounding of the three
/// explains.
[[nodiscard]] inline bool value_agrees(double shares, double price, double factor, double value) {
  constexpr double kTolerance = 0.01;
  // A whole number of shares is exact, and brokers show a fraction to three places or more.
  const double share_rounding = shares == std::round(shares) ? 0 : rounding_of(shares, 3);
  const double rounding = value_rounding(value) + std::abs(factor) * (std::abs(shares) * price_rounding(price) +
                                                                      std::abs(price) * share_rounding);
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

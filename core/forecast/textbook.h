#pragma once

#include <cstdint>

#include "core/market/view.h"

// The textbooks' estimators of the covariance of monthly returns. Where the assets share one exchange's calendar, and
// lack no price, each is exactly its formula. Otherwise it is that formula on aligned returns.
namespace ballast::forecast {

/// The thesis's: zero-mean, with a decay of 0.99 a trading day.
[[nodiscard]] Matrix ewma_covariance(const market::MarketView& view);

/// The sample covariance of the last three years (five if weekly or monthly).
[[nodiscard]] Matrix sample_covariance(const market::MarketView& view);

enum class ShrinkageTarget : std::uint8_t { identity, constant_correlation };

struct Shrinkage {
  Matrix covariance;
  double intensity;
};

/// Ledoit and Wolf's shrinkage of the covariance (divisor T) of `returns`, which has a row for each period.
[[nodiscard]] Shrinkage ledoit_wolf(const RowMatrix& returns, ShrinkageTarget target);

/// That shrinkage of the sample covariance.
[[nodiscard]] Matrix shrunk_covariance(const market::MarketView& view, ShrinkageTarget target);

}  // namespace ballast::forecast

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/forecast/forecaster.h"

namespace ballast::forecast {

/// The names of the statistical estimators; the first is the default.
[[nodiscard]] const std::vector<std::string>& estimator_names();

/// The estimator of that name, which is one of `estimator_names()`.
[[nodiscard]] std::shared_ptr<const Forecaster> estimator(const std::string& name);

/// The sample covariance of the last three years (five if weekly or monthly), scaled to a month.
[[nodiscard]] Matrix sample_covariance(const market::MarketView& view);

enum class ShrinkageTarget : std::uint8_t { identity, constant_correlation };

struct Shrinkage {
  Matrix covariance;
  double intensity;
};

/// Ledoit and Wolf's shrinkage of the covariance (divisor T) of `returns`, which has a row for each period.
[[nodiscard]] Shrinkage ledoit_wolf(const RowMatrix& returns, ShrinkageTarget target);

}  // namespace ballast::forecast

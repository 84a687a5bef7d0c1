#pragma once

#include <cstdint>
#include <vector>

#include "core/base/matrix.h"

namespace ballast::evaluate {

/// The mean over portfolios of one strategy's annual Sharpe ratio less another's.
struct SharpeDifference {
  double difference = 0;
  double lower = 0;  ///< A 95% interval.
  double upper = 0;
  double p_value = 1;  ///< Two-sided, for a true difference of zero.
};

struct BootstrapOptions {
  int resamples = 1999;
  std::uint64_t seed = 0;
};

/// Fewer months than this are not tested.
inline constexpr Index kFewestMonthsToCompare = 12;

/// Ledoit and Wolf's studentised circular block bootstrap. Both matrices hold monthly excess returns, with a row for
/// each portfolio. The portfolios share one history, so each resample takes the same months for them all.
[[nodiscard]] SharpeDifference compare_sharpe(const RowMatrix& returns, const RowMatrix& baseline,
                                              const BootstrapOptions& options = {});

/// Holm's correction: each p-value raised so that the chance of any false rejection among them stays at its level.
[[nodiscard]] std::vector<double> holm(const std::vector<double>& p_values);

}  // namespace ballast::evaluate

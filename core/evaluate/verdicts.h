#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/evaluate/backtest.h"
#include "core/evaluate/comparison.h"

namespace ballast::evaluate {

/// In the order of the Verdict message.
enum class Verdict : std::uint8_t {
  baseline,
  too_short,
  indistinguishable,
  better,
  worse,
  depends_on_cash_rate,
  no_risk
};

struct Comparison {
  SharpeDifference gap;
  double corrected_p_value = 1;
  Verdict verdict = Verdict::baseline;
  std::string summary;  ///< The verdict in words.
};

/// What strategies are compared with.
struct Yardstick {
  std::string name;
  std::function<const BacktestPath&(std::size_t portfolio)> path;
};

/// What cash earned in each month.
[[nodiscard]] Vector cash_returns(const BacktestPlan& plan);

/// Each strategy against the yardstick, by Sharpe ratio.
[[nodiscard]] std::vector<Comparison> compare_with(const Yardstick& yardstick, const BacktestPlan& plan,
                                                   const BacktestRun& run, int threads);

}  // namespace ballast::evaluate

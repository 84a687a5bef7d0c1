#pragma once

#include <cstdint>
#include <vector>

#include "core/evaluate/backtest_plan.h"

namespace ballast::evaluate {

/// What an asset is to one decision of a backtest.
enum class Standing : std::uint8_t {
  unlisted,  ///< It has no price yet, or too few.
  delisted,  ///< It will never be quoted again.
  excluded,  ///< The dated benchmark or the signal leaves it out.
  tracked,   ///< The benchmark holds it, and the portfolio may not.
  halted,    ///< It is held, cannot be traded, and will be quoted again.
  tradable,
};

/// One portfolio's assets at one decision.
struct Universe {
  std::vector<Standing> standings;
  std::vector<Index> members;  ///< Those that the decision sees: tracked, halted or tradable.
  /// The request's, with the halted assets frozen, the tracked ones barred, and any benchmark that decisions follow.
  mandate::Mandate mandate;
  Index benchmark_row = -1;  ///< Of that benchmark.
};

/// An asset is tradable if a live decision could use it, and the trade day has a price for it. One with a quarantined
/// price stays in, so that the decision fails as the live one would. `held` is not zero for each asset that some
/// strategy holds.
[[nodiscard]] Universe universe_at(const BacktestPlan& plan, std::size_t portfolio, std::size_t decision,
                                   const Vector& held);

/// Whether the series has stopped for good by `date`.
[[nodiscard]] bool has_delisted(const market::Series& series, Date date);

}  // namespace ballast::evaluate

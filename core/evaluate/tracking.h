#pragma once

#include <optional>
#include <span>
#include <utility>

#include "core/evaluate/track.h"
#include "core/market/history.h"

namespace ballast::evaluate {

/// Over a whole track. The ratios are NaN if it is too short.
struct TrackSummary {
  double total_return = 0;
  double annual_return = 0;
  double volatility = 0;
  double sharpe = 0;
  double max_drawdown = 0;
  std::optional<std::pair<Date, Date>> drawdown_dates;  ///< Its peak and its trough, if there was a fall.
};

struct Track {
  std::vector<TrackPoint> points;  ///< The start, each month's last close, and the latest.
  TrackSummary own;
  TrackSummary equal_weight;
  double forecast_volatility = 0;
  std::vector<std::string> notes;
  std::string currency;  ///< Of its latest allocation.
};

/// What a portfolio's decisions would have earned; docs/monitoring.md gives the rules. `allocations` are in order of
/// their starts. The track ends at `end`, or else at the last price.
[[nodiscard]] Track track(const market::PriceHistory& history, std::span<const Allocation> allocations,
                          std::optional<Date> end = {});

}  // namespace ballast::evaluate

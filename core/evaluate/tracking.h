#pragma once

#include <optional>
#include <span>
#include <unordered_map>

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
};

struct Track {
  std::vector<TrackPoint> points;  ///< The start, each month's last close, and the latest.
  TrackSummary own;
  TrackSummary equal_weight;
  double forecast_volatility = 0;
  std::vector<std::string> notes;
};

/// Follows portfolios through one revision's prices; docs/monitoring.md gives the rules.
class Tracker {
 public:
  explicit Tracker(const market::PriceHistory& history);

  /// Null if the series is gone.
  [[nodiscard]] market::SeriesPtr series(std::int64_t id) const;

  /// `allocations` are in order of their starts. The track ends at `end`, or else at the last price.
  [[nodiscard]] Track follow(std::span<const Allocation> allocations, std::optional<Date> end = {}) const;

 private:
  std::unordered_map<std::int64_t, market::SeriesPtr> by_id_;
};

}  // namespace ballast::evaluate

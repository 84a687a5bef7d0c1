#pragma once

#include <span>
#include <vector>

#include "core/market/series.h"

// The alerts that come from how a download meets the stored history: changes of unit, splits and unadjusted days.
// Unlike those of quality.h they cannot be found again from the prices, so each import carries them forward.
namespace ballast::market {

/// One asset's new rows.
struct Download {
  Date first;
  Date last;
  std::size_t rows = 0;
  std::vector<Alert> splits;       ///< Those that the rows show by themselves.
  double listed_split = 1;         ///< The product of the splits that the source lists after the last stored date.
  double dividend_scale = 1;       ///< The part of `scale` that the dividends which it lists after that date explain.
  double scale = 1;                ///< What the stored history was multiplied by to join them.
  bool may_lack_dividend = false;  ///< They follow the stored rows with no overlap, and with no list of dividends.
  bool replaces = false;
  bool changes_prices = false;
};

/// Whether quality.h finds alerts of this kind.
[[nodiscard]] bool is_quality_alert(const Alert& alert);

/// Brings the other alerts of `info` up to date. `old` are the stored rows, of which there may be none, and `merged`
/// the rows after the import. The quality alerts of `info` are still those of `old`.
void update_download_alerts(SeriesInfo& info, std::span<const Row> old, std::span<const Row> merged,
                            const Download& download);

}  // namespace ballast::market

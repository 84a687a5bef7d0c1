#pragma once

#include <span>
#include <vector>

#include "core/market/series.h"

namespace ballast::market {

/// The weeks in which daily prices may be dated a day early. A week starts on Sunday.
struct EarlyWeeks {
  std::vector<Date> starts;   ///< In order.
  std::vector<Date> sundays;  ///< Those of them that show it, by a price on their Sunday and none on their Friday.

  [[nodiscard]] bool contains(Date date) const;
};

/// All the weeks if no row is on a Friday. Otherwise those that show it, and those between them that holidays leave in
/// doubt, as when London's midnights are written in UTC and only the summer is early. The rows are in date order.
[[nodiscard]] EarlyWeeks find_early_weeks(std::span<const Row> rows);

}  // namespace ballast::market

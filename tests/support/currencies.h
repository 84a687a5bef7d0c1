#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "tests/support/markets.h"

namespace ballast::test {

/// Sixty weekdays that end on 2023-12-29 at `last`, and move by `step` up and down in turn.
inline std::vector<market::Row> ending_at(double last, double step = 0.0126) {
  std::vector<double> prices;
  for (int before = 59; before >= 0; --before) prices.push_back(last * std::exp(step * (before % 2)));
  std::vector<market::Row> rows = weekdays(day("2023-10-09"), prices);
  for (market::Row& row : rows) row.close = row.adjusted;
  return rows;
}

inline market::Change listed_in(const std::string& currency, const std::string& name, std::vector<market::Row> rows) {
  return {.info = {.name = name, .currency = currency}, .rows = std::move(rows)};
}

inline market::Change rate_of(const std::string& pair, std::vector<market::Row> rows) {
  return {.info = {.name = pair, .kind = market::Kind::exchange_rate}, .rows = std::move(rows)};
}

/// The series as they are, with ids from 1.
inline market::PriceHistory history_of(std::vector<market::Change> series) {
  for (std::size_t i = 0; i < series.size(); ++i) series[i].info.id = static_cast<std::int64_t>(i) + 1;
  return market::PriceHistory().with(1, std::move(series));
}

}  // namespace ballast::test

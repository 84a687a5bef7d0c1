#pragma once

#include <cmath>
#include <string>

#include "client/files/prices.h"
#include "core/market/history.h"

namespace ballast::test {

/// A file's adjusted closes, as they are and unchecked.
inline market::PriceHistory read_price_file(const std::string& path) {
  std::vector<market::Change> changes;
  for (const files::PriceSeries& column : files::read_prices(files::read_table(path), {}).series) {
    changes.push_back({.info = {.id = std::ssize(changes) + 1, .name = column.asset}});
    for (std::size_t i = 0; i < column.days.size(); ++i)
      changes.back().rows.push_back({Date(Days(column.days[i])), column.values[files::kAdjusted][i], NAN});
  }
  return market::PriceHistory().with(1, std::move(changes));
}

}  // namespace ballast::test

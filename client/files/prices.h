#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/files/price_layout.h"

namespace ballast::files {

/// One asset's rows in date order, as the server takes them.
struct PriceSeries {
  std::string asset;
  std::string currency;
  std::optional<bool> price_only;
  std::vector<std::int32_t> days;
  std::vector<double> adjusted;
  std::vector<double> closes;  ///< Empty if the file has none.
};

struct PriceFile {
  std::vector<PriceSeries> series;
  std::string layout;                ///< What was understood, in words.
  std::vector<std::string> skipped;  ///< Rows that have no prices, and why.
};

/// Throws InvalidInput, naming the line, for anything that cannot be read with certainty.
[[nodiscard]] PriceFile read_prices(const Table& table, const PriceOptions& options);

}  // namespace ballast::files

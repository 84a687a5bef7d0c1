#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/files/price_layout.h"

namespace ballast::files {

/// One asset's rows in the order of the file, as the server takes them.
struct PriceSeries {
  std::string asset;
  std::string currency;
  std::optional<bool> price_only;
  std::vector<std::int32_t> days;
  std::array<std::vector<double>, kPriceFields> values;  ///< Each is empty if the file has no column for it.
  std::vector<std::uint32_t> rows;                       ///< Of the table.
};

struct PriceFile {
  std::vector<PriceSeries> series;
  std::string layout;                ///< What was understood, in words.
  std::vector<std::string> skipped;  ///< The rows and columns that were not used.
  std::size_t date_column = 0;
  std::vector<int> seconds;  ///< The time of day in each row of the table.
};

/// Throws InvalidInput, naming the line, for anything that cannot be read with certainty.
[[nodiscard]] PriceFile read_prices(const Table& table, const PriceOptions& options);

}  // namespace ballast::files

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/files/price_layout.h"
#include "client/files/text_file.h"

namespace ballast::files {

/// One asset's rows in date order, as the server takes them.
struct PriceColumn {
  std::string asset;
  std::string currency;
  std::optional<bool> price_only;
  std::vector<std::int32_t> days;
  std::vector<double> adjusted;
  std::vector<double> closes;  ///< Empty if the file has none.
};

struct PriceFile {
  std::vector<PriceColumn> series;
  std::string layout;                ///< What was understood, in words.
  std::vector<std::string> skipped;  ///< Rows that hold no prices, and why.
};

/// Throws InvalidInput, naming the line, for anything that cannot be read with certainty.
[[nodiscard]] PriceFile read_prices(const Table& table, const PriceOptions& options);

/// The files themselves, and for each folder the tables in it, by name.
[[nodiscard]] std::vector<Path> expand_folders(const std::vector<std::string>& paths);

}  // namespace ballast::files

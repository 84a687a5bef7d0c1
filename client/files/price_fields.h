#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "client/files/price_layout.h"

// What the headings of a price file mean.
namespace ballast::files {

using Headings = std::vector<std::string>;

[[nodiscard]] std::optional<std::size_t> date_column(const Headings& headings);
[[nodiscard]] bool is_date_heading(const std::string& heading);
[[nodiscard]] bool is_price_heading(const std::string& heading);
/// Whether the heading is of any field of one asset: a price, a part of a daily bar, a volume, a dividend or a split.
[[nodiscard]] bool is_field_heading(const std::string& heading);

/// Whether the columns are one asset's fields, and not an asset each.
[[nodiscard]] bool are_fields(const Headings& headings);

/// Picks the columns among one asset's fields; the headings of all others are empty. Throws if the price cannot be
/// told, or if a column that is not understood could change what it means.
[[nodiscard]] PriceColumns choose_fields(const Table& table, std::size_t header, const Headings& fields,
                                         const PriceOptions& options);

}  // namespace ballast::files

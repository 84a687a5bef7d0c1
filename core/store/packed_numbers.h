#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// A lossless packing of dates and prices. Most are short decimals near the one before, and then take a quarter of their
// size, which spares PostgreSQL most of the work of an import. docs/architecture.md gives the format.
namespace ballast::store {

[[nodiscard]] std::string pack_numbers(std::span<const double> values);

/// The same bits that were packed. Throws Corrupt if the bytes are not whole blocks.
[[nodiscard]] std::vector<double> unpack_numbers(std::string_view bytes);

}  // namespace ballast::store

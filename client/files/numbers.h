#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "client/files/table.h"

namespace ballast::files {

/// Whether a cell says "no value": empty, or one of the ways in which vendors and spreadsheets write that.
[[nodiscard]] bool is_missing(std::string_view cell);

/// A number as people write it: with currency signs, grouped thousands, and brackets or a sign for a negative.
/// Nothing if it is not one under this decimal mark.
[[nodiscard]] std::optional<double> parse_number(std::string_view cell, char decimal_mark);

/// Whether the cell is a number under either mark.
[[nodiscard]] bool is_number(std::string_view cell);

/// Whether the cell is a number or a percentage.
[[nodiscard]] bool is_figure(std::string_view cell);

/// The decimal mark of these columns from `first_row` on, from the first cell that can be read only one way.
/// Failing that, the other columns tell. If no cell of the file settles it, a point is assumed, unless the file looks
/// European: its separator is a semicolon, or its numbers have commas and its separator is not one. It then throws
/// InvalidInput, with the cell and the `advice`.
[[nodiscard]] char find_decimal_mark(
    const Table& table, std::size_t first_row, std::span<const std::size_t> columns,
    std::string_view advice = "write it without a thousands mark, or with another number of decimals");

}  // namespace ballast::files

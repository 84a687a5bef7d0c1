#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "client/files/table.h"
#include "core/base/date.h"

namespace ballast::files {

/// Which comes first in a date such as 01/02/2024.
enum class DayOrder : std::uint8_t { day_first, month_first };

struct DateTime {
  Date date;    ///< As written, whatever time zone follows. A month alone stands for its last day.
  int seconds;  ///< Since midnight; 0 if the cell has no time.

  bool operator==(const DateTime&) const = default;
};

/// Reads ISO, US, European, compact and spelled-out dates, with or without a time. With `serials`, a bare number can
/// also be a spreadsheet's day count or a Unix time.
[[nodiscard]] std::optional<DateTime> parse_date_time(std::string_view cell, DayOrder order, bool serials = false);

/// Whether the cell is a date in either order.
[[nodiscard]] bool is_date(std::string_view cell, bool serials = false);

/// The order of a column's dates, from the first that can be read only one way, or from a weekend that they
/// skip. Dates with dots are day first. Throws, naming --dates, if the order matters and cannot be told.
[[nodiscard]] DayOrder find_day_order(const Table& table, std::size_t first_row, std::size_t column);

}  // namespace ballast::files

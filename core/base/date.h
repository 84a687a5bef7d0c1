#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace ballast {

using Date = std::chrono::sys_days;
using Days = std::chrono::days;

/// That day, if it exists and lies in the years 1800 to 2199.
[[nodiscard]] std::optional<Date> make_date(int year, int month, int day);

/// Reads YYYY-MM-DD. Throws InvalidInput, naming `field`.
[[nodiscard]] Date parse_date(std::string_view field, std::string_view text);

/// YYYY-MM-DD.
[[nodiscard]] std::string to_string(Date date);

/// The last calendar day of the month that is `offset` months after the one holding `date`.
[[nodiscard]] Date month_end(Date date, int offset = 0);

/// The last month end that `date` completes. A month's last trading day can fall up to four days before its end.
[[nodiscard]] Date last_completed_month(Date date);

[[nodiscard]] inline int day_number(Date date) {
  return static_cast<int>(date.time_since_epoch().count());
}

/// The current date in UTC. Only the programs call it; `core/` is always told the date.
[[nodiscard]] Date today();

}  // namespace ballast

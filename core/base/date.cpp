#include "core/base/date.h"

#include <algorithm>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast {

namespace chrono = std::chrono;

std::optional<Date> make_date(int year, int month, int day) {
  if (year < 1800 || year > 2199 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const chrono::year_month_day date = chrono::year(year) / month / day;
  return date.ok() ? std::optional<Date>(date) : std::nullopt;
}

Date parse_date(std::string_view field, std::string_view text) {
  const auto digits = [&](std::size_t start, std::size_t count) {
    int value = 0;
    for (const char c : text.substr(start, count)) {
      if (c < '0' || c > '9') return -1;
      value = 10 * value + (c - '0');
    }
    return value;
  };
  if (text.size() == 10 && text[4] == '-' && text[7] == '-') {
    if (const auto date = make_date(digits(0, 4), digits(5, 2), digits(8, 2))) return *date;
  }
  throw InvalidInput("INVALID_DATE", "{} is {}; give a real date as YYYY-MM-DD", field, quote(text));
}

std::string to_string(Date date) {
  const chrono::year_month_day day(date);
  return std::format("{:04}-{:02}-{:02}", static_cast<int>(day.year()), static_cast<unsigned>(day.month()),
                     static_cast<unsigned>(day.day()));
}

Date month_end(Date date, int offset) {
  const chrono::year_month_day day(date);
  return (day.year() / day.month() + chrono::months(offset)) / chrono::last;
}

Date last_completed_month(Date date) {
  return month_end(date + Days(5), -1);
}

Date today() {
  return chrono::floor<Days>(chrono::system_clock::now());
}

}  // namespace ballast

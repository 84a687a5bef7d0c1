#include "client/files/dates.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "core/base/text.h"

namespace ballast::files {
namespace {

using namespace std::string_view_literals;

// How each month's name starts in English, German, French, Spanish, Portuguese, Italian and Dutch.
constexpr std::array kMonths = {
    " jan ene gen "sv,  " feb fév fev "sv,    " mar mär mrz maa mrt "sv, " apr avr abr "sv, " may mai mag mei "sv,
    " jun juin giu "sv, " jul juil lug "sv,   " aug aoû aou ago "sv,     " sep set "sv,     " oct okt out ott "sv,
    " nov "sv,          " dec dez déc dic "sv};
// Weekdays, the endings of ordinals, the T before an ISO time, and the Spanish "de".
constexpr std::array kIgnored = {"mon"sv, "tue"sv, "wed"sv, "thu"sv, "fri"sv, "sat"sv, "sun"sv,
                                 "st"sv,  "nd"sv,  "rd"sv,  "th"sv,  "t"sv,   "de"sv};

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

struct Number {
  std::int64_t value;
  std::size_t digits;
};

/// The parts of a date, in the order written, and the time after them.
struct Parts {
  std::array<Number, 3> numbers{};
  std::size_t count = 0;
  int named_month = 0;
  int seconds = 0;
};

std::string_view take_while(std::string_view& text, bool (*wanted)(char)) {
  const std::string_view taken = text.substr(0, std::ranges::find_if_not(text, wanted) - text.begin());
  text.remove_prefix(taken.size());
  return taken;
}

Number take_number(std::string_view& text) {
  const std::string_view digits = take_while(text, is_digit);
  std::int64_t value = 0;
  std::from_chars(std::to_address(digits.begin()), std::to_address(digits.end()), value);
  return {value, digits.size()};
}

std::optional<Parts> split_parts(std::string_view text) {
  Parts parts;
  while (!text.empty()) {
    if (is_digit(text.front())) {
      const Number number = take_number(text);
      if (text.starts_with(':') && number.digits <= 2) {
        text.remove_prefix(1);
        parts.seconds = static_cast<int>(3600 * number.value + 60 * (take_number(text).value % 60));
        return parts;
      }
      if (parts.count == parts.numbers.size() || number.digits > 13) return std::nullopt;
      parts.numbers[parts.count++] = number;
    } else if (is_letter(text.front())) {
      const std::string start = lowercase(take_while(text, is_letter).substr(0, 4));
      const std::string word = start.substr(0, 3);
      const auto* const month = std::ranges::find_if(kMonths, [&](std::string_view names) {
        return std::min(names.find(' ' + word + ' '), names.find(' ' + start + ' ')) != std::string_view::npos;
      });
      if (month != kMonths.end() && parts.named_month == 0) {
        parts.named_month = static_cast<int>(month - kMonths.begin()) + 1;
      } else if (std::ranges::find(kIgnored, word) == kIgnored.end()) {
        return std::nullopt;
      }
    } else if (" -/.,"sv.find(text.front()) != std::string_view::npos) {
      text.remove_prefix(1);
    } else {
      return std::nullopt;
    }
  }
  return parts;
}

std::optional<Date> date_of(const Number& year, std::int64_t month, std::optional<std::int64_t> day) {
  if ((year.digits != 4 && year.digits != 2) || month > 12 || day > 31) return std::nullopt;
  const std::int64_t century = year.digits == 4 ? 0 : year.value < 50 ? 2000 : 1900;
  const auto date =
      make_date(static_cast<int>(century + year.value), static_cast<int>(month), static_cast<int>(day.value_or(1)));
  return date && !day ? std::optional(month_end(*date)) : date;
}

std::optional<DateTime> from_one_number(const Number& number, int seconds, bool serials) {
  constexpr std::int64_t kSpreadsheetEpoch = 25569;  // A spreadsheet's day count for 1970-01-01.
  constexpr std::int64_t kSecondsPerDay = 86400;
  std::optional<Date> date;
  if (number.digits == 8) date = date_of({number.value / 10000, 4}, number.value / 100 % 100, number.value % 100);
  if (number.digits == 6) date = date_of({number.value / 100, 4}, number.value % 100, std::nullopt);
  if (serials && number.digits == 5) date = Date(Days(number.value - kSpreadsheetEpoch));
  if (serials && number.digits >= 9) {
    const std::int64_t time = number.digits > 10 ? number.value / 1000 : number.value;
    return DateTime{Date(Days(time / kSecondsPerDay)), static_cast<int>(time % kSecondsPerDay)};
  }
  return date ? std::optional(DateTime{*date, seconds}) : std::nullopt;
}

std::optional<Date> from_parts(const Parts& parts, DayOrder order, bool dotted) {
  const auto& [a, b, c] = parts.numbers;
  if (parts.named_month != 0) {
    if (parts.count == 1 && a.digits == 4) return date_of(a, parts.named_month, std::nullopt);
    if (parts.count != 2) return std::nullopt;
    return a.digits == 4 ? date_of(a, parts.named_month, b.value) : date_of(b, parts.named_month, a.value);
  }
  if (parts.count == 2 && !dotted && a.digits == 4 && b.digits == 2) return date_of(a, b.value, std::nullopt);
  if (parts.count != 3 || b.digits > 2) return std::nullopt;
  if (a.digits == 4) return date_of(a, b.value, c.value);
  return order == DayOrder::day_first ? date_of(c, b.value, a.value) : date_of(c, a.value, b.value);
}

/// Whether the dates are the trading days around one weekend. In the other order they would be months with two missing.
bool skips_a_weekend(const std::set<Date>& dates) {
  const auto is_weekend = [](Date date) { return std::chrono::weekday(date).iso_encoding() > 5; };
  return dates.size() > 5 && *dates.rbegin() - *dates.begin() < Days(12) && std::ranges::none_of(dates, is_weekend);
}

}  // namespace

std::optional<DateTime> parse_date_time(std::string_view cell, DayOrder order, bool serials) {
  const auto parts = cell.size() <= 64 && !cell.starts_with('-') ? split_parts(cell) : std::nullopt;
  if (!parts) return std::nullopt;
  if (parts->count == 1 && parts->named_month == 0) return from_one_number(parts->numbers[0], parts->seconds, serials);
  const auto date = from_parts(*parts, order, cell.find_first_of(".,") != std::string_view::npos);
  return date ? std::optional(DateTime{*date, parts->seconds}) : std::nullopt;
}

bool is_date(std::string_view cell, bool serials) {
  return parse_date_time(cell, DayOrder::day_first, serials) || parse_date_time(cell, DayOrder::month_first, serials);
}

DayOrder find_day_order(const Table& table, std::size_t first_row, std::size_t column) {
  std::optional<std::size_t> ambiguous;
  std::array<std::set<Date>, 2> readings;
  CsvRow cells;
  for (std::size_t row = first_row; row < table.rows(); ++row) {
    table.read(row, cells);
    const auto day_first = parse_date_time(cells[column], DayOrder::day_first);
    const auto month_first = parse_date_time(cells[column], DayOrder::month_first);
    if (day_first.has_value() != month_first.has_value())
      return day_first ? DayOrder::day_first : DayOrder::month_first;
    if (day_first != month_first && !ambiguous) ambiguous = row;
    if (day_first) readings[0].insert(day_first->date);
    if (month_first) readings[1].insert(month_first->date);
    if (!ambiguous && row > first_row + 1000) break;
  }
  if (!ambiguous || skips_a_weekend(readings[0])) return DayOrder::day_first;
  if (skips_a_weekend(readings[1])) return DayOrder::month_first;
  table.read(*ambiguous, cells);
  if (cells[column].substr(0, 3).find('.') != std::string_view::npos) return DayOrder::day_first;
  table.fail(*ambiguous, std::format("nothing in the file tells whether {} has the day or the month first; say which "
                                     "with --dates dmy or --dates mdy",
                                     quote(cells[column])));
}

}  // namespace ballast::files

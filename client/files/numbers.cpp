#include "client/files/numbers.h"

#include <algorithm>
#include <array>

#include "core/base/text.h"

namespace ballast::files {
namespace {

using namespace std::string_view_literals;

constexpr std::array kMissing = {"null"sv, "."sv,        "-"sv,   "--"sv,  "na"sv,   "n/a"sv, "nan"sv, "none"sv,
                                 "#n/a"sv, "#n/a n/a"sv, "#na"sv, "#nv"sv, "<na>"sv, "–"sv,   "—"sv};
constexpr std::array kCurrencies = {"US$"sv, "C$"sv,  "A$"sv,  "R$"sv,  "$"sv,   "€"sv,   "£"sv,   "¥"sv,
                                    "₹"sv,   "USD"sv, "EUR"sv, "GBP"sv, "CHF"sv, "JPY"sv, "CAD"sv, "INR"sv};
constexpr std::array kSpaces = {" "sv, "\u00a0"sv, "\u202f"sv, "\u2009"sv, "'"sv, "’"sv};

/// Takes currency signs, spaces and at most one sign off the ends, in any order. Returns whether the sign is negative.
bool strip_signs(std::string_view& cell) {
  std::optional<bool> negative;
  const auto take = [&](std::string_view mark, bool at_either_end) {
    if (cell.starts_with(mark)) {
      cell.remove_prefix(mark.size());
      return true;
    }
    if (!at_either_end || !cell.ends_with(mark)) return false;
    cell.remove_suffix(mark.size());
    return true;
  };
  const auto take_any = [&](const auto& marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return take(mark, true); });
  };
  while (true) {
    if (take_any(kCurrencies) || take_any(kSpaces)) continue;
    if (negative) return *negative;
    if (cell.size() > 2 && cell.front() == '(' && cell.back() == ')') {
      cell = cell.substr(1, cell.size() - 2);
      negative = true;
    } else if (take("-", true) || take("−", false)) {
      negative = true;
    } else if (take("+", false)) {
      negative = false;
    } else {
      return false;
    }
  }
}

/// The digits of a whole part, if its groups are well formed: threes, or in the Indian way twos before the last three.
std::optional<std::string> ungroup(std::string_view whole, char group_mark) {
  std::string digits;
  std::size_t run = 0;
  bool grouped = false;
  while (!whole.empty()) {
    if (whole.front() >= '0' && whole.front() <= '9') {
      digits += whole.front();
      ++run;
      whole.remove_prefix(1);
      continue;
    }
    const auto* const space =
        std::ranges::find_if(kSpaces, [&](std::string_view mark) { return whole.starts_with(mark); });
    if ((whole.front() != group_mark && space == kSpaces.end()) || run > 3 || run < (grouped ? 2U : 1U) ||
        digits.front() == '0')
      return std::nullopt;
    whole.remove_prefix(space == kSpaces.end() ? 1 : space->size());
    grouped = true;
    run = 0;
  }
  return grouped && run != 3 ? std::nullopt : std::optional(digits);
}

/// The decimal mark, if the cell is a number under only one. It may be a percentage, or abbreviated as in 9,10M.
std::optional<char> only_decimal_mark(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return std::nullopt;
  if (cell.find_last_of("%KMB") == cell.size() - 1) cell.remove_suffix(1);
  const bool by_point = parse_number(cell, '.').has_value();
  return by_point == parse_number(cell, ',').has_value() ? std::nullopt : std::optional(by_point ? '.' : ',');
}

}  // namespace

bool is_missing(std::string_view cell) {
  return cell.empty() || (cell.size() <= 8 && std::ranges::find(kMissing, lowercase(cell)) != kMissing.end());
}

std::optional<double> parse_number(std::string_view cell, char decimal_mark) {
  if (decimal_mark == '.') {
    if (const auto plain = to_number(cell)) return plain;
  }
  const bool negative = strip_signs(cell);
  const std::size_t end = std::min({cell.find(decimal_mark), cell.find_first_of("eE"), cell.size()});
  std::optional<std::string> text = ungroup(cell.substr(0, end), decimal_mark == '.' ? ',' : '.');
  if (!text) return std::nullopt;
  *text += cell.substr(end);
  if (decimal_mark == ',') {
    if (text->find('.') != std::string::npos) return std::nullopt;
    std::ranges::replace(*text, ',', '.');
  }
  const auto value = to_number(*text);
  return value && negative ? std::optional(-*value) : value;
}

bool is_number(std::string_view cell) {
  return parse_number(cell, '.') || parse_number(cell, ',');
}

bool is_figure(std::string_view cell) {
  return is_number(cell.substr(0, cell.size() - (cell.ends_with('%') ? 1 : 0)));
}

char find_decimal_mark(const Table& table, std::size_t first_row, std::span<const std::size_t> columns,
                       std::string_view advice) {
  std::optional<std::pair<std::size_t, std::string>> ambiguous;
  std::optional<char> elsewhere;
  CsvRow cells;
  for (std::size_t row = first_row; row < table.rows(); ++row) {
    table.read(row, cells);
    for (const std::size_t column : columns) {
      const std::string_view cell = cells[column];
      if (const auto mark = only_decimal_mark(cell)) return *mark;
      const bool may_be_european =
          table.separator() == ';' || (table.separator() != ',' && cell.find(',') != std::string_view::npos);
      if (may_be_european && !ambiguous && parse_number(cell, '.') != parse_number(cell, ','))
        ambiguous = {row, std::string(cell)};
    }
    for (std::size_t column = 0; column < cells.size() && !elsewhere; ++column)
      elsewhere = only_decimal_mark(cells[column]);
  }
  if (elsewhere) return *elsewhere;
  if (ambiguous)
    table.fail(ambiguous->first,
               std::format("{} could have a decimal or a thousands mark; {}", quote(ambiguous->second), advice));
  return '.';
}

}  // namespace ballast::files

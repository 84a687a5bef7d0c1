#include "client/files/request_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "core/base/currency.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

std::string_view without_percent(std::string_view cell) {
  return cell.ends_with('%') ? cell.substr(0, cell.size() - 1) : cell;
}

bool is_number_or_percentage(const std::string& cell) {
  return is_number(without_percent(cell));
}

/// A line of words alone, such as a title or a footnote.
bool is_free_text(const std::vector<std::string>& cells) {
  return cells.empty() || cells.front().starts_with('#') ||
         (cells.front().find(' ') != std::string::npos && std::ranges::none_of(cells, is_number_or_percentage) &&
          !find_asset_column(cells));
}

bool has_known_heading(const std::vector<std::string>& cells, std::initializer_list<std::string_view> keys) {
  return find_asset_column(cells) || find_column(cells, keys);
}

/// The first row of data. It follows the header, if a row above the first number has a known heading. Otherwise it is
/// the first that could be data, so that a first row with a bad number is refused and not taken for a header.
std::size_t find_first_value_row(const Table& table, std::initializer_list<std::string_view> keys) {
  std::size_t first = table.rows();
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::vector<std::string> cells = table.cells(row);
    if (has_known_heading(cells, keys)) return row + 1;
    if (cells.size() < 2 || is_free_text(cells) || cells.front().empty()) continue;
    first = std::min(first, row);
    if (std::ranges::any_of(cells, is_number_or_percentage)) break;
  }
  return first;
}

/// Whether the row is labelled as a total and is the sum of the others, to within rounding. An asset can be called
/// TOTAL.
bool is_total(const std::string& label, double value, const std::map<std::string, double>& others) {
  if (heading_key(label) != "total" || others.size() < 2) return false;
  double sum = 0;
  for (const auto& [asset, other] : others) sum += other;
  return std::abs(value - sum) <= 1e-3 * std::abs(sum);
}

/// Whether the cell is a number that is no asset's name, as a Tokyo code such as 7203 is.
bool is_fraction(const std::string& cell) {
  return is_number_or_percentage(cell) && cell.find_first_not_of("0123456789") != std::string::npos;
}

}  // namespace

double read_number(const Table& table, std::size_t row, std::string_view cell, char mark) {
  const auto value = parse_number(without_percent(cell), mark);
  if (!value) table.fail(row, std::format("{} is not a number", quote(cell)));
  return cell.ends_with('%') ? *value / 100 : *value;
}

std::vector<NamedValue> read_named_rows(const Table& table, std::initializer_list<std::string_view> keys,
                                        std::string_view what) {
  const std::size_t first = find_first_value_row(table, keys);
  if (first == table.rows()) table.fail("has no row with an asset and a number");
  std::vector<std::string> header = first > 0 ? table.cells(first - 1) : std::vector<std::string>();
  if (is_free_text(header)) header.clear();
  const std::size_t names = find_asset_column(header).value_or(0);
  const std::size_t width = std::max<std::size_t>(header.size(), 2);
  const std::optional<std::size_t> headed = find_column(header, keys);
  if (!headed && width > 2) table.fail(first - 1, std::format("cannot tell which column to use; head it {}", what));
  const std::size_t column = headed.value_or(1 - names);
  if (column == names) table.fail(first - 1, "no column names the assets");
  const char mark = find_decimal_mark(table, first, std::array{column});

  std::vector<NamedValue> rows;
  for (std::size_t row = first; row < table.rows(); ++row) {
    std::vector<std::string> cells = table.cells(row);
    if (is_free_text(cells) || cells == header) continue;
    if (cells.size() > width) table.fail(row, "the row has too many cells; is a comma in a number unquoted?");
    cells.resize(width);
    if (cells[names].empty()) table.fail(row, "the row names no asset");
    if (cells[column].empty()) table.fail(row, std::format("{} has no {}", quote(cells[names]), what));
    const double value = read_number(table, row, cells[column], mark);
    rows.push_back({row, table.name_in(row, cells[names]), value, cells[column].ends_with('%')});
  }
  return rows;
}

std::map<std::string, double> read_named_values(const Table& table, std::initializer_list<std::string_view> keys) {
  std::map<std::string, double> values;
  for (const NamedValue& entry : read_named_rows(table, keys, *keys.begin())) {
    if (is_total(entry.name, entry.value, values)) continue;
    if (values.emplace(entry.name, entry.value).first->second != entry.value)
      table.fail(entry.row, std::format("{} has two different values", quote(entry.name)));
  }
  return values;
}

std::map<std::string, Quote> read_quotes(const Table& table) {
  const std::initializer_list<std::string_view> prices = {"price", "quote", "last", "lastprice", "mid", "close"};
  const std::size_t first = find_first_value_row(table, prices);
  const auto header = first > 0 ? table.cells(first - 1) : std::vector<std::string>();
  const bool by_spread = !find_column(header, {"price", "quote", "last", "lastprice", "mid"}) &&
                         find_column(header, {"bid", "bidprice"}) && find_column(header, {"ask", "askprice", "offer"});
  const auto lows = by_spread ? read_named_values(table, {"bid", "bidprice"}) : read_named_values(table, prices);
  const auto currency = find_column(header, {"currency", "ccy", "curr", "whrung"});
  std::map<std::string, Quote> quotes;
  CsvRow cells;
  for (const NamedValue& high : by_spread ? read_named_rows(table, {"ask", "askprice", "offer"}, "ask")
                                          : read_named_rows(table, prices, "price")) {
    const auto low = lows.find(high.name);
    if (low == lows.end()) continue;
    // Outside trading hours one side is often zero or a placeholder, and their middle is no price.
    if (by_spread && !(high.value >= low->second && high.value <= 1.25 * low->second))
      table.fail(high.row, "the ask is under the bid, or over a quarter above it; give a price instead");
    table.read(high.row, cells);
    const std::string code(currency ? cells[*currency] : "");
    if (!code.empty() && !parse_price_unit(code)) table.fail(high.row, quote(code) + " is not a currency's code");
    quotes[high.name] = {std::midpoint(low->second, high.value), code};
  }
  return quotes;
}

NamedMatrix read_matrix(const Table& table) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto cells = table.cells(row);
    if (cells.size() > 1 && !cells.front().starts_with('#') && (rows.empty() || !is_free_text(cells)))
      rows.push_back(row);
  }
  if (rows.size() < 2) table.fail("must have the assets across the top and down the side");
  const std::size_t width = table.cells(rows.back()).size();
  while (rows.size() > width) rows.erase(rows.begin());  // Titles.
  const std::vector<std::string> header = table.cells(rows.front());
  if (rows.size() != width || header.size() + 1 < width || header.size() > width ||
      std::ranges::any_of(header, is_fraction)) {
    table.fail(rows.front(), "the table must be square, with the assets across the top and down the side");
  }
  NamedMatrix matrix;
  std::map<std::string, std::size_t> places;
  for (const std::string& cell : std::span(header).last(width - 1)) {
    if (!places.emplace(matrix.assets.emplace_back(table.name_in(rows.front(), cell)), places.size()).second)
      table.fail(rows.front(), quote(cell) + " heads two columns");
  }
  std::vector<std::size_t> columns(width - 1);
  std::iota(columns.begin(), columns.end(), 1);
  const char mark = find_decimal_mark(table, rows[1], columns);
  for (const std::size_t row : std::span(rows).subspan(1)) {
    if (table.cells(row).size() != width)
      table.fail(row, std::format("the row must have an asset and {} numbers", width - 1));
  }
  matrix.values.resize(columns.size() * columns.size());
  for (const std::size_t row : std::span(rows).subspan(1)) {
    const auto cells = table.cells(row);
    const auto place = places.extract(table.name_in(row, cells[0]));
    if (!place) table.fail(row, std::format("{} heads no column, or has a row already", quote(cells[0])));
    for (const std::size_t column : columns)
      matrix.values[place.mapped() * columns.size() + column - 1] = read_number(table, row, cells[column], mark);
  }
  return matrix;
}

std::vector<std::vector<std::string>> read_portfolios(const Table& table) {
  std::vector<std::vector<std::string>> portfolios;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::vector<std::string> cells = table.cells(row);
    if (cells.empty() || cells.front().starts_with('#')) continue;
    auto& assets = portfolios.emplace_back();
    for (const std::string& cell : cells) {
      if (!cell.empty()) assets.push_back(table.name_in(row, cell));
    }
  }
  return portfolios;
}

}  // namespace ballast::files

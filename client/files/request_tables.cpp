#include "client/files/request_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "client/files/dates.h"
#include "client/files/headings.h"
#include "client/files/holdings_layout.h"
#include "client/files/numbers.h"
#include "core/base/currency.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

std::string_view without_percent(std::string_view cell) {
  return cell.ends_with('%') ? cell.substr(0, cell.size() - 1) : cell;
}

bool is_number_or_percentage(const std::string& cell) {
  return is_figure(split_currency(cell).text);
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

/// The row's cells, as many as the header has, with a name in the column `names`.
std::vector<std::string> fit_row(const Table& table, std::size_t row, std::size_t width, std::size_t names) {
  std::vector<std::string> cells = table.cells(row);
  if (cells.size() > width) table.fail(row, "the row has too many cells; is a comma in a number unquoted?");
  cells.resize(width);
  if (cells[names].empty()) table.fail(row, "the row names no asset");
  return cells;
}

/// A date such as 03/04/2024 is recent if it is so in either order. A time of day alone says nothing.
void check_quote_date(const Table& table, std::size_t row, const std::string& cell, Date decision) {
  constexpr Days kOldest(4);  // A long weekend.
  bool is_old = false;
  for (const DayOrder order : {DayOrder::day_first, DayOrder::month_first}) {
    const auto quoted = parse_date_time(cell, order, true);
    if (quoted && std::chrono::abs(decision - quoted->date) <= kOldest) return;
    is_old = is_old || (quoted && quoted->date < decision);
  }
  if (is_old)
    table.fail(row, std::format("the quote of {} is too old for a decision on {}; give a new one, or take the row out",
                                quote(cell), to_string(decision)));
  if (!is_missing(cell) && !is_date(cell, true) && cell.find(':') > 2) table.fail(row, quote(cell) + " is not a date");
}

/// The columns of a file of quotes. One that it lacks is past the end of the header, where every cell is empty.
struct QuoteColumns {
  std::vector<std::string> header;
  std::size_t asset, price, bid, ask, currency, date;
};

QuoteColumns find_quote_columns(std::vector<std::string> header) {
  std::vector<std::string> keys;
  keys.reserve(header.size());
  for (const std::string& heading : header) keys.push_back(split_currency(heading).text);
  const std::size_t none = header.size();
  const auto find = [&](std::initializer_list<std::string_view> names) {
    return find_column(keys, names).value_or(none);
  };
  QuoteColumns at{std::move(header),
                  find_asset_column(keys).value_or(0),
                  find({"price", "quote", "last", "lastprice", "mid"}),
                  find({"bid", "bidprice"}),
                  find({"ask", "askprice", "offer"}),
                  find({"currency", "ccy", "curr", "whrung"}),
                  find({"date", "quotedate", "pricedate", "tradedate", "lasttradedate", "asof", "asofdate", "datum",
                        "datetime", "timestamp", "lastupdated", "time"})};
  if (at.price == none && std::max(at.bid, at.ask) == none) at.price = none == 2 ? 1 - at.asset : find({"close"});
  at.header.emplace_back();
  return at;
}

Quote read_quote(const Table& table, std::size_t row, const std::vector<std::string>& cells, const QuoteColumns& at,
                 char mark) {
  Quote found{.currency = cells[at.currency]};
  if (!found.currency.empty() && !parse_price_unit(found.currency))
    table.fail(row, quote(found.currency) + " is not a currency's code");
  const auto number = [&](std::size_t column) {
    if (is_missing(cells[column])) table.fail(row, quote(cells[at.asset]) + " has no price");
    auto [text, code] = split_currency(cells[column]);
    if (code.empty()) code = split_currency(at.header[column]).currency;
    // A column of currencies may say GBP of a price whose own cell or heading says pence.
    if (!code.empty() && !found.currency.empty() &&
        parse_price_unit(code)->currency != parse_price_unit(found.currency)->currency)
      table.fail(row, std::format("the quote is said to be in both {} and {}", code, found.currency));
    if (!code.empty()) found.currency = code;
    return read_number(table, row, text, mark);
  };
  const bool by_spread = is_missing(cells[at.price]);
  const double low = number(by_spread ? at.bid : at.price), high = by_spread ? number(at.ask) : low;
  // Outside trading hours one side is often zero or a placeholder, and their middle is no price.
  if (by_spread && !(high >= low && high <= 1.25 * low))
    table.fail(row, "the ask is under the bid, or over a quarter above it; give a price instead");
  found.price = std::midpoint(low, high);
  return found;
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
    cells = fit_row(table, row, width, names);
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

std::map<std::string, double> read_lots(const Table& table) {
  return read_named_values(table, {"lot", "lots", "lotsize", "shares"});
}

QuotesFile read_quotes(const Table& table, Date decision) {
  const std::size_t first = find_first_value_row(table, {"price", "quote", "last", "lastprice", "mid", "close"});
  if (first == table.rows()) table.fail("has no row with an asset and a number");
  std::vector<std::string> header = first > 0 ? table.cells(first - 1) : std::vector<std::string>();
  if (header.size() < 2 || is_free_text(header)) header = {"asset", "price"};
  const QuoteColumns at = find_quote_columns(header);
  const char mark = find_decimal_mark(table, first, std::array{at.price, at.bid, at.ask});
  QuotesFile file;
  for (std::size_t row = first; row < table.rows(); ++row) {
    std::vector<std::string> cells = table.cells(row);
    if (is_free_text(cells) || cells == header) continue;
    cells = fit_row(table, row, header.size(), at.asset);
    cells.emplace_back();
    check_quote_date(table, row, cells[at.date], decision);
    const Quote found = read_quote(table, row, cells, at, mark);
    if (file.quotes.emplace(table.name_in(row, cells[at.asset]), found).first->second != found)
      table.fail(row, quote(cells[at.asset]) + " has two different values");
  }
  for (const std::size_t used : {at.asset, at.price, at.bid, at.ask, at.currency, at.date}) {
    if (used < header.size()) header[used].clear();
  }
  std::erase(header, "");
  file.unused = header;
  return file;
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

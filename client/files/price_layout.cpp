#include "client/files/price_layout.h"

#include <algorithm>
#include <filesystem>
#include <map>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

using Headings = std::vector<std::string>;

constexpr std::size_t kMostTitleRows = 100;

bool has_key(const std::string& heading, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, heading_key(heading)) != keys.end();
}

std::optional<std::size_t> date_column(const Headings& headings) {
  return find_column(headings, {"date", "datum", "tradedate", "pricedate", "observationdate", "datadate", "datetime",
                                "timestamp", "fecha", "data", "day", "time", "month"});
}

std::optional<std::size_t> close_column(const Headings& headings) {
  return find_column(headings,
                     {"close", "closelast", "closeprice", "closingprice", "pxlast", "lastprice", "last", "schlusskurs",
                      "schluss", "clture", "dernier", "cierre", "ultimo", "ltimo", "zuletzt", "nav"});
}

/// Whether the heading is a daily bar's open, high, low or volume. Beside those, columns are fields and not assets.
bool is_bar_field(const std::string& heading) {
  return has_key(heading, {"open", "high", "low", "volume", "vol", "erster", "hoch", "tief", "volumen", "erffnung",
                           "ouverture", "apertura"});
}

/// The first row with a date and, elsewhere, a number; the header is the row above it.
void find_first_data_row(const Table& table, PriceLayout& layout) {
  Headings above;
  for (std::size_t row = 0; row < std::min(table.rows(), kMostTitleRows); ++row) {
    Headings cells = table.cells(row);
    const auto headed = date_column(above);
    layout.serial_dates = headed && *headed < cells.size() && is_date(cells[*headed], true);
    layout.date = layout.serial_dates ? headed.value_or(0) : std::ranges::find_if(cells, [](const std::string& cell) {
                                                               return is_date(cell);
                                                             }) - cells.begin();
    const auto figures = std::ranges::count_if(cells, [&](const std::string& cell) {
      return &cell != cells.data() + layout.date && (is_number(cell) || is_missing(cell));
    });
    if (layout.date < cells.size() && (figures > 0 || (layout.serial_dates && above.size() > 1)) &&
        !(date_column(cells) && !layout.serial_dates)) {
      if (row == 0) table.fail(row, "the first row holds data; add a header above it, such as date,AAPL,MSFT");
      if (layout.date < above.size() &&
          std::ranges::count_if(
              above[layout.date], [](char c) { return c >= '0' && c <= '9'; }) >= 4 &&
          above.size() > 1) {
        table.fail(row - 1, "the row is neither a header nor a date with prices");
      }
      layout.first_row = row;
      layout.titles = row - 1;
      return;
    }
    above = std::move(cells);
  }
  throw InvalidInput("INVALID_FILE",
                     "{}: no row near the top has both a date and a price; the dates must run down a column",
                     table.name());
}

/// Picks the prices among one asset's fields; the headings of other columns are empty.
PriceColumns choose_fields(const Table& table, std::size_t header, const Headings& fields,
                           const PriceOptions& options) {
  PriceColumns source{.adjusted = find_column(fields, {"adjclose", "adjustedclose", "closeadj", "adjprice",
                                                       "adjustedprice", "adjusted", "totalreturnindex"}),
                      .close = close_column(fields)};
  const bool has_numbers = std::ranges::any_of(fields, is_bar_field);
  const auto generic_price = find_column(fields, {"price", "kurs", "prix", "value"});
  if (!source.close && (has_numbers || source.adjusted)) source.close = generic_price;
  const auto dividend = find_column(fields, {"dividend", "dividends", "dividendamount", "divcash", "exdividend"});
  const auto split = find_column(fields, {"split", "splits", "splitcoefficient", "splitfactor", "splitratio"});
  std::vector<std::string> named;
  std::ranges::copy_if(fields, std::back_inserter(named), [](const std::string& field) { return !field.empty(); });

  if (!options.price_column.empty()) {
    const auto chosen = std::ranges::find(fields, lowercase(options.price_column), lowercase);
    if (chosen == fields.end())
      table.fail(header,
                 std::format("there is no column {}; there are {}", quote(options.price_column), listed(named, 12)));
    const auto column = static_cast<std::size_t>(chosen - fields.begin());
    if (column != source.close && column != source.adjusted) return {.adjusted = column};
    if (column == source.close) source.adjusted.reset();
  }
  if (source.adjusted) return {.adjusted = source.adjusted, .close = source.close, .price_only = false};
  // yfinance's Close already allows for the dividends and splits that it lists beside it.
  if (source.close && find_column(fields, {"stocksplits"})) return {.adjusted = source.close, .price_only = false};
  if (source.close || (generic_price && dividend))
    return {.close = source.close ? source.close : generic_price,
            .dividend = dividend,
            .split = split,
            .price_only = !dividend};
  if (generic_price) return {.adjusted = generic_price};
  if (find_column(fields, {"return", "returns", "ret", "dailyreturn", "logreturn", "pctchange", "change"}) &&
      !options.indicator) {
    table.fail(header, "the file holds returns, not prices; import the price history instead");
  }
  if (named.size() == 1 && !has_numbers)
    return {.adjusted = static_cast<std::size_t>(std::ranges::find(fields, named.front()) - fields.begin())};
  table.fail(
      header,
      std::format(
          "cannot tell which of {} is the price; name it with --price-column, or use --wide if each column is an asset",
          listed(named, 12)));
}

std::string describe(const PriceColumns& source, const Headings& headings) {
  std::vector<std::string> parts;
  for (const auto& [column, role] :
       {std::pair(source.adjusted, "adjusted close"), std::pair(source.close, "plain close"),
        std::pair(source.dividend, "dividends"), std::pair(source.split, "splits")}) {
    if (column) parts.push_back(std::format("{} from {}", role, quote(headings[*column])));
  }
  return listed(parts);
}

/// yfinance writes a row of fields and a row of tickers, in either order, and usually a third that heads the dates.
bool read_yfinance_header(const Table& table, const PriceOptions& options, PriceLayout& layout) {
  std::size_t row = layout.first_row;
  if (table.cells(row - 1).size() == 1) --row;
  if (row < 2) return false;
  Headings fields = table.cells(row - 2);
  Headings tickers = table.cells(row - 1);
  if (fields.size() != tickers.size() || fields.size() < 2) return false;
  if (has_key(fields[0], {"ticker", "symbols"})) std::swap(fields, tickers);
  if (!has_key(tickers[0], {"ticker", "symbols"}) || !has_key(fields[0], {"price", "attributes"})) return false;

  std::map<std::string, std::vector<std::size_t>> columns_of;
  for (std::size_t column = 1; column < fields.size(); ++column) columns_of[tickers[column]].push_back(column);
  for (const auto& [ticker, columns] : columns_of) {
    Headings own;
    for (const std::size_t column : columns) own.push_back(fields[column]);
    PriceColumns source = choose_fields(table, row - 2, own, options);
    // By default yfinance adjusts the Close itself.
    if (!source.adjusted) source = {.adjusted = source.close, .price_only = false};
    for (auto* column : {&source.adjusted, &source.close}) {
      if (*column) *column = columns[**column];
    }
    source.asset = table.name_in(row - 1, ticker);
    layout.price_columns.push_back(std::move(source));
  }
  layout.width = fields.size();
  layout.titles = row - 2;
  layout.description = "yfinance's header, " + describe(layout.price_columns.front(), fields);
  return true;
}

std::string name_from_file(const Table& table, std::size_t header) {
  std::filesystem::path name = std::filesystem::path(table.name()).filename();
  while (has_key(name.extension().string(), {"gz", "csv", "tsv", "txt", "parquet"})) name = name.stem();
  return table.name_in(header, name.string());
}

/// The columns that have words in their first rows, and never a digit.
std::vector<bool> text_columns(const Table& table, std::size_t first_row, std::size_t width) {
  std::vector<bool> words(width, false);
  std::vector<bool> figures(width, false);
  CsvRow cells;
  for (std::size_t row = first_row; row < std::min(table.rows(), first_row + kMostTitleRows); ++row) {
    table.read(row, cells);
    if (!std::ranges::any_of(cells.all(), [](std::string_view cell) { return is_date(cell, true); })) continue;
    for (std::size_t column = 0; column < width; ++column) {
      const bool figure = cells[column].find_first_of("0123456789#") != std::string_view::npos;
      figures[column] = figures[column] || figure;
      words[column] = words[column] || (!figure && !is_missing(cells[column]));
    }
  }
  for (std::size_t column = 0; column < width; ++column) words[column] = words[column] && !figures[column];
  return words;
}

void read_wide_header(const Table& table, std::size_t header, const Headings& fields, PriceLayout& layout) {
  const std::vector<bool> is_text = text_columns(table, layout.first_row, fields.size());
  std::vector<std::string> skipped;
  std::map<std::string, std::size_t> seen;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (!fields[column].empty() && is_text[column]) skipped.push_back(quote(fields[column]));
    if (fields[column].empty() || is_text[column]) continue;
    if (!seen.emplace(fields[column], column).second)
      table.fail(header, std::format("{} heads two columns", quote(fields[column])));
    layout.price_columns.push_back({.asset = table.name_in(header, fields[column]), .adjusted = column});
  }
  if (layout.price_columns.empty()) table.fail(header, "the header names no asset");
  layout.description = "a column of adjusted closes for each asset";
  if (!skipped.empty()) layout.description += "; skipped as text: " + listed(skipped);
}

void read_single_header(const Table& table, const PriceOptions& options, PriceLayout& layout) {
  const std::size_t header = layout.first_row - 1;
  Headings fields = table.cells(header);
  const Headings first = table.cells(layout.first_row);
  // R leaves out the heading of its row names, which are the dates.
  if (layout.date == 0 && first.size() == fields.size() + 1 && !date_column(fields) && !fields.front().empty())
    fields.insert(fields.begin(), "");
  layout.width = fields.size();
  fields.resize(std::max(fields.size(), layout.date + 1));
  fields[layout.date].clear();
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (fields[column].starts_with("Unnamed: ") || (column < layout.date && has_key(fields[column], {"index", "id"})))
      fields[column].clear();
    if (column > layout.date && fields[column].empty() && column < first.size() && !first[column].empty())
      table.fail(header, std::format("column {} has no heading", column + 1));
  }
  const auto holds_text = [&](std::optional<std::size_t> column) {
    return column && *column < first.size() && !is_missing(first[*column]) &&
           first[*column].find('.') == std::string::npos;
  };
  const auto not_a_price = [&](std::optional<std::size_t> column) {
    return holds_text(column) ||
           (column && *column < first.size() && !is_missing(first[*column]) && !is_number(first[*column]));
  };
  if (const auto column = find_asset_column(fields); !options.wide && not_a_price(column)) layout.asset = column;
  if (const auto column = find_column(fields, {"currency", "whrung"}); not_a_price(column)) layout.currency = column;
  const Headings headings = fields;
  for (const auto column : {layout.asset, layout.currency}) {
    if (column) fields[*column].clear();
  }

  const auto count = std::ranges::count_if(fields, [](const std::string& field) { return !field.empty(); });
  const auto figures = std::ranges::count_if(fields, is_bar_field);
  const bool has_price = close_column(fields) || find_column(fields, {"adjclose", "adjustedclose", "adjprice", "price",
                                                                      "value", "kurs", "return", "returns"});
  // LOW and OPEN are tickers too, so among many columns a few such names prove nothing.
  const bool of_fields = count <= 24 && (figures >= 2 || (has_price && (count <= 4 || figures > 0)));
  if (options.wide ||
      (!layout.asset && !of_fields && options.price_column.empty() && (options.asset.empty() || count == 1))) {
    read_wide_header(table, header, fields, layout);
    return;
  }
  PriceColumns& source = layout.price_columns.emplace_back(choose_fields(table, header, fields, options));
  if (!layout.asset) source.asset = name_from_file(table, header);
  layout.description =
      (layout.asset ? std::format("assets from {}, ", quote(headings[*layout.asset])) : "one asset, ") +
      describe(source, headings);
}

}  // namespace

PriceLayout find_layout(const Table& table, const PriceOptions& options) {
  PriceLayout layout;
  find_first_data_row(table, layout);
  if (!read_yfinance_header(table, options, layout)) read_single_header(table, options, layout);
  for (PriceColumns& source : layout.price_columns) {
    if (options.price_only) source.price_only = options.price_only;
  }
  return layout;
}

}  // namespace ballast::files

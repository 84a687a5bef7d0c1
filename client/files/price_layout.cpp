#include "client/files/price_layout.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "client/files/price_headings.h"
#include "core/base/currency.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

using Headings = std::vector<std::string>;

constexpr std::size_t kMostTitleRows = 100;
/// Bloomberg's header has a row of securities, one of field names and one of field codes.
constexpr std::size_t kMostHeaderRows = 3;

bool has_key(const std::string& heading, std::initializer_list<Keys> lists) {
  const std::string key = ' ' + heading_key(heading) + ' ';
  const auto holds = [&](Keys keys) { return (' ' + std::string(keys) + ' ').find(key) != std::string::npos; };
  return std::ranges::any_of(lists, holds);
}

std::optional<std::size_t> find_field(const Headings& headings, Keys keys) {
  for (const std::string& key : split(keys, ' ')) {
    if (const auto column = find_column(headings, {key})) return column;
  }
  return std::nullopt;
}

bool is_price_heading(const std::string& heading) {
  return has_key(heading, {kAdjustedCloses, kCloses, kPrices});
}

bool is_field_heading(const std::string& heading) {
  return is_price_heading(heading) || has_key(heading, {kBars, kVolumes, kDividends, kGains, kSplits});
}

bool is_currency(const std::string& cell) {
  return parse_price_unit(cell) && !has_key(cell, {kTickers});
}

/// Finds the first row with a date and, elsewhere, a number. The header ends in the row above it.
void find_first_data_row(const Table& table, PriceLayout& layout) {
  Headings above;
  std::optional<std::size_t> headed;
  for (std::size_t row = 0; row < std::min(table.rows(), kMostTitleRows); ++row) {
    Headings cells = table.cells(row);
    layout.serial_dates = headed && *headed < cells.size() && is_date(cells[*headed], true);
    const auto dated = std::ranges::find_if(cells, [](const std::string& cell) { return is_date(cell); });
    layout.date = layout.serial_dates ? *headed : dated - cells.begin();
    const auto figures = std::ranges::count_if(cells, [&](const std::string& cell) {
      return &cell != cells.data() + layout.date && (is_figure(cell) || is_missing(cell));
    });
    const auto own_heading = find_field(cells, kDates);
    if (layout.date < cells.size() && (figures > 0 || (layout.serial_dates && above.size() > 1)) &&
        !(own_heading && !layout.serial_dates)) {
      if (row == 0) table.fail(row, "the first row holds data; add a header above it, such as date,AAPL,MSFT");
      const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
      if (layout.date < above.size() && std::ranges::count_if(above[layout.date], is_digit) >= 4 && above.size() > 1)
        table.fail(row - 1, "the row is neither a header nor a date with numbers");
      layout.first_row = row;
      return;
    }
    if (own_heading || !find_field(above, kDates)) headed = own_heading;  // A row of units may come between.
    above = std::move(cells);
  }
  throw InvalidInput("INVALID_FILE",
                     "{}: no row near the top has both a date and a number; the dates must run down a column",
                     table.name());
}

/// Whether the last row above the data gives the units of the headings above it.
bool has_row_of_units(const Table& table, const PriceLayout& layout) {
  if (layout.first_row < 2) return false;
  const Headings above = table.cells(layout.first_row - 2);
  Headings units = table.cells(layout.first_row - 1);
  if (above.size() < units.size() || std::ranges::any_of(above, [](const std::string& cell) { return is_date(cell); }))
    return false;
  if (layout.date < units.size()) {
    if (has_key(units[layout.date], {"ticker", "symbols"})) return false;
    if (has_key(units[layout.date], {kDates}) && !find_field(above, kDates)) return false;
    units.erase(units.begin() + static_cast<std::ptrdiff_t>(layout.date));
  }
  static constexpr std::array kSigns = {"$", "€", "£", "¥", "%", "pence", "points", "shares"};
  const auto is_unit = [](const std::string& cell) {
    return is_currency(cell) || is_missing(cell) || std::ranges::count(kSigns, cell) > 0;
  };
  return find_field(above, kDates) == layout.date || (!units.empty() && std::ranges::all_of(units, is_unit));
}

/// Whether the columns are one asset's fields, and not an asset each.
bool are_fields(const Headings& headings) {
  const auto count = [&](std::initializer_list<Keys> lists, std::size_t shortest = 1) {
    return std::ranges::count_if(headings,
                                 [&](const std::string& one) { return one.size() >= shortest && has_key(one, lists); });
  };
  // LOW and OPEN are tickers too, so among many columns a few such names prove nothing. No ticker has six letters.
  const auto columns = std::ssize(headings) - std::ranges::count(headings, "");
  const auto figures = count({kBars, kVolumes});
  const bool has_price = count({kAdjustedCloses, kCloses, kPrices, kReturns}) > 0;
  return count({kVolumes, kDividends, kGains, kSplits}, 6) > 0 ||
         (columns <= 24 && (figures >= 2 || (has_price && (columns <= 4 || figures > 0))));
}

/// Throws if a column that is not read could change what the prices mean.
void check_unread(const Table& table, std::size_t header, const Headings& fields, const PriceColumns& source) {
  const bool needs_actions = !source.columns[kAdjusted] && !source.columns[kReturn];
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (fields[column].empty() || std::ranges::count(source.columns, column) > 0) continue;
    const std::string name = quote(fields[column]);
    const auto has = [key = heading_key(fields[column])](Keys word) { return key.find(word) != std::string::npos; };
    const bool is_action = needs_actions && !has("yield") && std::ranges::any_of(split(kActionWords, ' '), has);
    if (is_price_heading(fields[column]) && std::ranges::count(fields, fields[column]) > 1)
      table.fail(header, name + " heads two columns; name each one's asset in a row above");
    if (is_action || has_key(fields[column], {kOtherMeanings}))
      table.fail(header, name + " could change what the prices mean; to ignore it, name the price with --price-column");
  }
}

/// Picks the columns among one asset's fields; the headings of all others are empty.
PriceColumns choose_fields(const Table& table, std::size_t header, const Headings& fields,
                           const PriceOptions& options) {
  PriceColumns source{.columns = {find_field(fields, kAdjustedCloses), find_field(fields, kCloses),
                                  find_field(fields, kVolumes), find_field(fields, kDividends),
                                  find_field(fields, kGains), find_field(fields, kSplits)}};
  auto& [adjusted, close, volume, dividend, gains, split, total_return] = source.columns;
  const bool has_bars = volume || find_field(fields, kBars);
  const auto price = find_field(fields, kPrices);
  if (!close && (has_bars || adjusted || dividend || gains || split)) close = price;
  Headings named;
  std::ranges::copy_if(fields, std::back_inserter(named), [](const std::string& field) { return !field.empty(); });
  if (!options.price_column.empty()) {
    const auto chosen = std::ranges::find(fields, lowercase(options.price_column), lowercase);
    if (chosen == fields.end())
      table.fail(header, "there is no column " + quote(options.price_column) + "; there are " + listed(named, 12));
    const auto column = static_cast<std::size_t>(chosen - fields.begin());
    if (column != close && column != adjusted) return {.columns = {column}};
    if (column == close) adjusted.reset();
  }
  source.is_crsp = close && has_key(fields[*close], {"prc dlyprc mthprc"});
  if (source.is_crsp) total_return = find_field(fields, "ret dlyret mthret");
  // yfinance's Close already allows for the dividends and splits that it lists beside it.
  if (!adjusted && find_field(fields, "stocksplits")) std::swap(adjusted, close);
  if (adjusted || close) {
    source.price_only = !adjusted && !dividend && !gains && !total_return;
  } else if (price) {
    adjusted = price;
  } else if (find_field(fields, kReturns) && !options.indicator) {
    table.fail(header, "the file holds returns, not prices; import the price history instead");
  } else if (named.size() == 1 && !is_field_heading(named.front())) {
    adjusted = std::ranges::find(fields, named.front()) - fields.begin();
  } else {
    table.fail(header, "cannot tell which of " + listed(named, 12) +
                           " is the price; name it with --price-column, or use --wide if each column is an asset");
  }
  if (options.price_column.empty()) check_unread(table, header, fields, source);
  return source;
}

/// Each column's field and asset, in a header that names both.
struct TwoLevels {
  Headings fields;
  Headings assets;
  bool is_yfinance = false;  // Its Close is adjusted, unless an Adj Close stands beside it.
};

/// A row of fields beside a row of assets, above `end`. Bloomberg names an asset only above its first field.
std::optional<TwoLevels> from_two_rows(const Table& table, std::size_t end, PriceLayout& layout) {
  TwoLevels levels;
  std::size_t top = end;
  for (; top > 0 && end - top < kMostHeaderRows && (levels.fields.empty() || levels.assets.empty()); --top) {
    Headings cells = table.cells(top - 1);
    cells.resize(std::max(cells.size(), layout.date + 1));
    const bool labelled = has_key(std::exchange(cells[layout.date], ""), {"ticker", "symbols"});
    Headings& level = !labelled && std::ranges::any_of(cells, is_price_heading) ? levels.fields : levels.assets;
    if ((labelled || level.empty()) && std::ranges::count(cells, "") < std::ssize(cells)) level = std::move(cells);
    levels.is_yfinance = levels.is_yfinance || labelled;
  }
  const auto repeats = [&](const std::string& field) {
    return is_price_heading(field) && std::ranges::count(levels.fields, field) > 1;
  };
  const bool is_bloomberg = find_column(levels.fields, {"pxlast"}) && top < end && table.cells(top).front().empty();
  if (levels.fields.empty() || levels.assets.empty() ||
      !(levels.is_yfinance || is_bloomberg || std::ranges::any_of(levels.fields, repeats)))
    return std::nullopt;
  levels.assets.resize(levels.fields.size());
  for (std::size_t i = 1; i < levels.assets.size(); ++i) {
    if (levels.assets[i].empty()) levels.assets[i] = levels.assets[i - 1];
  }
  layout.titles = top;
  return levels;
}

/// Headings that each join a field and an asset: quantmod's SPY.Close, Close_SPY, or the ('Close', 'SPY') of Parquet.
std::optional<TwoLevels> from_joined_names(const Headings& headings, bool field_first) {
  TwoLevels levels{headings, Headings(headings.size())};
  for (std::size_t i = 0; i < headings.size(); ++i) {
    std::string name = headings[i];
    const bool is_tuple = name.starts_with("('") && name.ends_with("')");
    if (is_tuple) name = name.substr(2, name.size() - 4);
    const std::size_t gap = is_tuple ? 4 : 1;
    for (std::size_t at = 1; at + gap < name.size(); ++at) {
      if (is_tuple ? name.substr(at, gap) != "', '" : name.find_first_of("._ ", at) != at || is_field_heading(name))
        continue;
      std::pair parts(name.substr(0, at), name.substr(at + gap));
      if (!field_first) std::swap(parts.first, parts.second);
      if (!is_field_heading(parts.first) || !(field_first || levels.assets[i].empty())) continue;
      levels.fields[i] = parts.first;
      levels.assets[i] = parts.second;
      levels.is_yfinance = is_tuple;
    }
  }
  const std::size_t joined = headings.size() - std::ranges::count(levels.assets, "");
  const std::size_t assets = std::set(levels.assets.begin(), levels.assets.end()).size() - 1;
  const bool are_most = 2 * joined > headings.size() - std::ranges::count(headings, "");
  return are_most && (joined > assets || levels.is_yfinance) ? std::optional(levels) : std::nullopt;
}

std::string describe(const PriceColumns& source, const Headings& headings) {
  constexpr std::array<const char*, kPriceFields> kRoles = {"adjusted close", "plain close", "volume",      "dividends",
                                                            "capital gains",  "splits",      "total return"};
  std::vector<std::string> parts;
  for (std::size_t field = 0; field < kPriceFields; ++field) {
    if (const auto column = source.columns[field])
      parts.push_back(std::format("{} from {}", kRoles[field], quote(headings[*column])));
  }
  return listed(parts);
}

void read_two_levels(const Table& table, const TwoLevels& levels, const PriceOptions& options, PriceLayout& layout) {
  const std::size_t header = layout.first_row - 1;
  std::map<std::string, std::vector<std::size_t>> columns_of;
  if (find_field(levels.fields, kDates))
    table.fail(header, "each asset has its own column of dates; export them with one, or import a file for each");
  for (std::size_t column = 0; column < levels.fields.size(); ++column) {
    if (!levels.fields[column].empty()) columns_of[levels.assets[column]].push_back(column);
  }
  for (const auto& [asset, columns] : columns_of) {
    Headings own;
    for (const std::size_t column : columns) own.push_back(levels.fields[column]);
    if (std::ranges::none_of(own, is_field_heading)) continue;
    if (asset.empty()) table.fail(header, quote(own.front()) + " names no asset");
    PriceColumns& source = layout.price_columns.emplace_back(choose_fields(table, header, own, options));
    if (levels.is_yfinance) source.price_only = false;
    if (levels.is_yfinance && !source.columns[kAdjusted]) std::swap(source.columns[kAdjusted], source.columns[kClose]);
    for (auto& column : source.columns) {
      if (column) column = columns[*column];
    }
    source.asset = table.name_in(header, asset);
    layout.description = "fields of each asset, " + describe(source, levels.fields);
  }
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
      figures[column] = figures[column] || cells[column].find_first_of("0123456789#") != std::string_view::npos;
      words[column] = !figures[column] && (words[column] || !is_missing(cells[column]));
    }
  }
  return words;
}

void read_wide_header(const Table& table, std::size_t header, const Headings& fields, PriceLayout& layout) {
  const std::vector<bool> is_text = text_columns(table, layout.first_row, fields.size());
  std::set<std::string> seen;
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (fields[column].empty() || is_text[column]) continue;
    if (!seen.insert(fields[column]).second) table.fail(header, quote(fields[column]) + " heads two columns");
    layout.price_columns.push_back({.asset = table.name_in(header, fields[column]), .columns = {column}});
  }
  layout.is_wide = true;
  layout.description = "a column of adjusted closes for each asset";
}

/// The headings of the row `header`, without those of the dates and of a data frame's row numbers.
Headings headings_in(const Table& table, std::size_t header, PriceLayout& layout) {
  Headings fields = table.cells(header);
  const Headings first = table.cells(layout.first_row);
  // R leaves out the heading of its row names, which are the dates.
  if (layout.date == 0 && first.size() == fields.size() + 1 && !find_field(fields, kDates) && !fields.front().empty())
    fields.insert(fields.begin(), "");
  layout.width = std::max(fields.size(), layout.date + 1);
  fields.resize(layout.width);
  fields[layout.date].clear();
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (fields[column].starts_with("Unnamed: ") || (column < layout.date && has_key(fields[column], {"index", "id"})))
      fields[column].clear();
    if (column > layout.date && fields[column].empty() && column < first.size() && !first[column].empty())
      table.fail(header, std::format("column {} has no heading", column + 1));
  }
  return fields;
}

void read_one_level(const Table& table, Headings fields, const PriceOptions& options, PriceLayout& layout) {
  const std::size_t header = layout.titles;
  const Headings first = table.cells(layout.first_row);
  const auto not_a_price = [&](std::optional<std::size_t> column) {
    return column && *column < first.size() && !is_missing(first[*column]) &&
           (first[*column].find('.') == std::string::npos || !is_number(first[*column]));
  };
  for (const auto column : {find_column(fields, {"permno"}), find_asset_column(fields)}) {
    if (!options.wide && not_a_price(column)) layout.asset = column;
  }
  for (std::size_t column = 0; column < fields.size() && !layout.currency; ++column) {
    const std::string cell = column < first.size() ? first[column] : "";
    const bool holds_codes = is_currency(cell) && column != layout.asset && has_key(fields[column], {kUnits});
    if (holds_codes || (has_key(fields[column], {kCurrencies}) && !is_number(cell))) layout.currency = column;
  }
  if (!options.rates_for.empty() && !layout.asset) std::swap(layout.asset, layout.currency);
  const Headings headings = fields;
  for (const auto column : {layout.asset, layout.currency}) {
    if (column) fields[*column].clear();
  }
  const bool alone = std::ssize(fields) - std::ranges::count(fields, "") == 1;
  if (options.wide ||
      (!layout.asset && !are_fields(fields) && options.price_column.empty() && (options.asset.empty() || alone))) {
    read_wide_header(table, header, fields, layout);
    return;
  }
  PriceColumns& source = layout.price_columns.emplace_back(choose_fields(table, header, fields, options));
  if (!layout.asset) source.asset = name_from_file(table, header);
  layout.description = layout.asset ? "assets from " + quote(headings[*layout.asset]) : "one asset";
  layout.description += ", " + describe(source, headings);
}

/// Takes each asset's currency from the row of units or from a heading such as "Close (GBp)", and lists unused columns.
void finish_columns(Headings headings, Headings units, const PriceOptions& options, PriceLayout& layout) {
  units.resize(std::max(headings.size(), layout.width));
  headings.resize(units.size());
  for (PriceColumns& source : layout.price_columns) {
    if (options.price_only) source.price_only = options.price_only;
    const std::size_t price = source.columns[kClose].value_or(source.columns[kAdjusted].value_or(0));
    for (const std::string& text : {headings[price], units[price]}) {
      const std::size_t open = text.find_first_of("([");
      const std::string unit = open == std::string::npos ? units[price] : text.substr(open + 1, text.size() - open - 2);
      if (is_currency(unit)) source.currency = unit;
    }
    for (const auto column : source.columns) {
      if (column) headings[*column].clear();
    }
  }
  std::set<std::string> seen = {""};
  for (std::size_t column = 0; column < headings.size(); ++column) {
    if (column != layout.asset && column != layout.currency && seen.insert(headings[column]).second)
      layout.unused.push_back(quote(headings[column]));
  }
}

}  // namespace

std::optional<std::size_t> find_date_column(const std::vector<std::string>& headings) {
  return find_field(headings, kDates);
}

PriceLayout find_layout(const Table& table, const PriceOptions& options) {
  PriceLayout layout;
  find_first_data_row(table, layout);
  const bool has_units = has_row_of_units(table, layout);
  const std::size_t end = layout.first_row - (has_units ? 1 : 0);
  layout.titles = end - 1;
  std::optional<TwoLevels> levels = from_two_rows(table, end, layout);
  if (levels) layout.width = levels->fields.size();
  const Headings headings = levels ? levels->fields : headings_in(table, end - 1, layout);
  for (const bool field_first : {true, false}) {
    if (!levels && !options.wide) levels = from_joined_names(headings, field_first);
  }
  levels ? read_two_levels(table, *levels, options, layout) : read_one_level(table, headings, options, layout);
  if (layout.price_columns.empty()) table.fail(end - 1, "the header names no asset");
  finish_columns(levels ? levels->fields : headings, has_units ? table.cells(end) : Headings(), options, layout);
  layout.first_row = end;  // A row of units is then reported as text, or refused if it holds a price.
  return layout;
}

}  // namespace ballast::files

#include "client/files/prices.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "client/files/text_file.h"
#include "core/base/currency.h"
#include "core/base/parallel.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// One asset's prices in the order of the file.
struct SeriesInFile {
  PriceSeries column;
  const PriceColumns* source;
};

/// A volume may be abbreviated, as in 9.1M. One that is no number is unknown, which is no reason to refuse its price.
double parse_volume(std::string_view cell, char mark) {
  const std::size_t power = cell.empty() ? std::string_view::npos : std::string_view("KMB").find(cell.back());
  const double unit = power == std::string_view::npos ? 1 : std::pow(1000, power + 1);
  const double volume = parse_number(cell.substr(0, cell.size() - (unit > 1 ? 1 : 0)), mark).value_or(NAN) * unit;
  return volume >= 0 ? std::round(volume * 1e8) / 1e8 : NAN;
}

/// The value of a cell that has only digits and the decimal mark, and otherwise 0. Up to 15 digits are an exact
/// integer, and its division by a power of ten is then rounded as the decimal itself would be.
double plain_price(std::string_view cell, char mark) {
  constexpr std::array kPowers = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
  if (cell.size() > kPowers.size()) return 0;
  std::int64_t digits = 0;
  std::size_t decimals = 0;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const bool is_digit = cell[i] >= '0' && cell[i] <= '9';
    if (!is_digit && (cell[i] != mark || decimals > 0)) return 0;
    is_digit ? digits = 10 * digits + (cell[i] - '0') : decimals = cell.size() - 1 - i;
  }
  return static_cast<double>(digits) / kPowers[decimals];
}

class PriceReader {
 public:
  PriceReader(const Table& table, const PriceOptions& options)
      : table_(table), options_(options), layout_(find_layout(table, options)), seconds_(table.rows()) {
    for (const PriceColumns& source : layout_.price_columns) {
      for (const auto column : {source.columns[kAdjusted], source.columns[kClose]}) {
        if (column) price_columns_.push_back(*column);
      }
      if (!layout_.asset) series_.push_back({{.asset = source.asset, .currency = source.currency}, &source});
    }
    order_ = options.day_order ? *options.day_order : find_day_order(table, layout_.first_row, layout_.date);
    mark_ = options.decimal_mark ? *options.decimal_mark
                                 : find_decimal_mark(table, layout_.first_row, price_columns_,
                                                     "say which with --decimal point or --decimal comma");
  }

  PriceFile read() {
    // Each thread reads its share of the assets. All must split every row, which fewer than 50 assets do not repay.
    const std::size_t count = series_.size();
    const std::size_t parts = std::clamp<std::size_t>(count / 50, 1, processor_count());
    parallel_for(parts, processor_count(),
                 [&](std::size_t i) { read_rows(count * i / parts, count * (i + 1) / parts); });
    std::vector<char> has_price(table_.rows());
    for (const SeriesInFile& series : series_) {
      for (const std::uint32_t row : series.column.rows) has_price[row] = 1;
    }
    const std::size_t unpriced = std::ranges::count(has_price, 0) - layout_.first_row - text_lines_.size();
    PriceFile file{.layout = layout_.description, .date_column = layout_.date, .seconds = seconds_};
    if (layout_.titles > 0) file.skipped.push_back(std::format("{} above the header", rows_in_words(layout_.titles)));
    if (!text_lines_.empty())
      file.skipped.push_back(rows_in_words(text_lines_.size()) + " of text, at line " + listed(text_lines_, 5));
    if (unpriced > 0) file.skipped.push_back(rows_in_words(unpriced) + " with a date and no price");
    std::vector<std::string> empty;
    for (SeriesInFile& series : series_) {
      check_repeats(series);
      series.column.price_only = series.source->price_only;
      series.column.rows.empty() ? empty.push_back(printable(series.column.asset))
                                 : file.series.push_back(std::move(series.column));
    }
    if (!empty.empty()) file.skipped.push_back("columns with no price: " + listed(empty, empty.size()));
    if (!layout_.unused.empty()) file.skipped.push_back("unused columns: " + listed(layout_.unused, layout_.width));
    if (file.series.empty()) throw InvalidInput("INVALID_FILE", "{} has no prices", table_.name());
    if (!options_.asset.empty() && file.series.size() > 1)
      throw InvalidInput("INVALID_FILE", "--asset names one asset, but {} has {}", table_.name(), file.series.size());
    if (!options_.asset.empty()) file.series.front().asset = options_.asset;
    return file;
  }

 private:
  static std::string rows_in_words(std::size_t count) { return std::format("{} row{}", count, count == 1 ? "" : "s"); }

  /// A row without a date is a footer or a repeated header, unless it looks like data whose date is wrong or missing.
  void skip_or_fail(std::size_t row, const CsvRow& cells) {
    const std::string_view cell = cells[layout_.date];
    const bool has_price = std::ranges::any_of(layout_.price_columns, [&](const PriceColumns& source) {
      return is_figure(cells[source.columns[kAdjusted].value_or(source.columns[kClose].value_or(0))]);
    });
    const bool labelled = !cells[0].empty() &&
                          (cell.empty() ? !layout_.asset || heading_key(cells[0]).find("total") != std::string::npos
                                        : !is_missing(cell)) &&
                          cell.find_first_of("0123456789") == std::string_view::npos && !is_number(cells[0]) &&
                          !cell.starts_with('#');
    if (has_price && !labelled) table_.fail(row, std::format("{} is not a date", quote(cell)));
    text_lines_.push_back(std::to_string(table_.line(row)));
  }

  [[nodiscard]] double read_number(std::size_t row, const CsvRow& cells, const SeriesInFile& series,
                                   std::size_t field) const {
    const auto column = series.source->columns[field];
    if (!column || cells[*column].empty()) return NAN;
    const std::string_view cell = cells[*column];
    if (field == kVolume) return parse_volume(cell, mark_);
    const bool has_sign = options_.in_percent && cell.ends_with('%');
    const std::optional<double> value = parse_number(cell.substr(0, cell.size() - (has_sign ? 1 : 0)), mark_);
    if (field == kReturn) return value > -1 ? *value : NAN;
    if (value && field == kClose && series.source->is_crsp) return *value == 0 ? NAN : std::abs(*value);
    if (value || is_missing(cell)) return value.value_or(NAN);
    if (const std::size_t colon = cell.find_first_of(":/"); field == kSplit && colon != std::string_view::npos) {
      const auto shares = parse_number(cell.substr(0, colon), mark_);
      if (const auto before = parse_number(cell.substr(colon + 1), mark_); shares && before > 0)
        return *shares / *before;
    }
    const std::string found = quote(series.column.asset) + " has " + quote(cell);
    if (cell.ends_with('%')) table_.fail(row, found + "; the file holds returns or rates in percent, not prices");
    table_.fail(row, found + ", which is not a number with the decimal mark '" + mark_ + "'");
  }

  SeriesInFile& series_named_in(std::size_t row, std::string_view name) {
    if (const auto found = by_name_.find(name); found != by_name_.end()) return series_[found->second];
    if (name.empty()) table_.fail(row, "the row names no asset");
    by_name_.emplace(name, series_.size());
    const PriceColumns& source = layout_.price_columns.front();
    return series_.emplace_back(PriceSeries{.asset = table_.name_in(row, name), .currency = source.currency}, &source);
  }

  /// What the row's amounts are multiplied by to be in the unit of the series' first row: 100 from pounds to pence.
  double unit_factor(std::size_t row, std::string_view currency, PriceSeries& column) const {
    if (column.currency.empty() && !is_missing(currency)) column.currency = table_.name_in(row, currency);
    if (currency == column.currency || is_missing(currency)) return 1;
    const auto from = parse_price_unit(currency);
    const auto to = parse_price_unit(column.currency);
    if (from && to && from->currency == to->currency) return from->size / to->size;
    table_.fail(row, quote(column.asset) + " goes from " + quote(column.currency) + " to " + quote(currency));
  }

  void add(std::size_t row, const CsvRow& cells, Date date, SeriesInFile& series) const {
    const auto& columns = series.source->columns;
    PriceSeries& column = series.column;
    const PriceField main = columns[kAdjusted] ? kAdjusted : kClose;
    const double price = read_number(row, cells, series, main);
    if (std::isnan(price)) {
      if (main == kClose &&
          (read_number(row, cells, series, kDividend) > 0 || read_number(row, cells, series, kGain) > 0))
        table_.fail(row, std::format("{} has a dividend and no close; give both in one row", quote(column.asset)));
      return;
    }
    const double factor = layout_.currency ? unit_factor(row, cells[*layout_.currency], column) : 1;
    for (std::size_t field = main; field < kPriceFields; ++field) {
      if (!columns[field]) continue;
      const double value = field == main ? price : read_number(row, cells, series, field);
      if (field <= kClose && value <= 0 && !options_.indicator) {
        table_.fail(row, std::format("the price of {} on {} is {}, and prices must be positive; if these are returns, "
                                     "import prices instead, and for a rate or level use --indicator",
                                     quote(column.asset), to_string(date), value));
      }
      column.values[field].push_back(field == kVolume || field >= kSplit ? value : value * factor);
    }
    column.rows.push_back(static_cast<std::uint32_t>(row));
    column.days.push_back(day_number(date));
  }

  /// Reads the assets from `first` up to `end`, or those that the rows name.
  void read_rows(std::size_t first, std::size_t end) {
    // Growing hundreds of columns side by side costs more than reading them. The cap keeps a sparse file small.
    for (SeriesInFile& series : std::span(series_).subspan(first, end - first)) {
      const std::size_t rows = std::min(table_.rows(), kMostFileBytes / 8 / series_.size());
      series.column.rows.reserve(rows);
      series.column.days.reserve(rows);
      series.column.values[kAdjusted].reserve(rows);
    }
    CsvRow cells;
    for (std::size_t row = layout_.first_row; row < table_.rows(); ++row) {
      table_.read(row, cells);
      const auto date_time = parse_date_time(cells[layout_.date], order_, layout_.serial_dates);
      if (!date_time && first == 0) skip_or_fail(row, cells);
      if (!date_time) continue;
      if (first == 0) seconds_[row] = date_time->seconds;
      if (cells.size() > layout_.width)
        table_.fail(row, std::format("the row has {} cells and the header {}; is a comma in a number unquoted?",
                                     cells.size(), layout_.width));
      if (cells.width() < layout_.width && row + 1 == table_.rows() && table_.ends_mid_line())
        table_.fail(row, "the file ends in the middle of a row");
      if (layout_.asset) add(row, cells, date_time->date, series_named_in(row, cells[*layout_.asset]));
      for (std::size_t i = first; i < end; ++i) {
        const double price = layout_.is_wide && !layout_.currency ? plain_price(cells[price_columns_[i]], mark_) : 0;
        if (price == 0) {
          add(row, cells, date_time->date, series_[i]);
          continue;
        }
        series_[i].column.values[kAdjusted].push_back(price);
        series_[i].column.days.push_back(day_number(date_time->date));
        series_[i].column.rows.push_back(static_cast<std::uint32_t>(row));
      }
    }
  }

  /// Throws if two rows of one date differ. The server sorts the rows, and drops exact repeats.
  void check_repeats(const SeriesInFile& series) const {
    const auto& days = series.column.days;
    if (std::ranges::adjacent_find(days, std::greater_equal<>()) == days.end()) return;
    std::map<std::int32_t, std::size_t> first_on;
    for (std::size_t i = 0; i < days.size(); ++i) {
      const std::size_t first = first_on.try_emplace(days[i], i).first->second;
      if (first == i) continue;
      const std::size_t row = series.column.rows[i];
      const std::string when = quote(series.column.asset) + " on " + to_string(Date(Days(days[i])));
      if (seconds_[row] != seconds_[series.column.rows[first]])
        table_.fail(row, "there are several times of day for " + when + "; download daily prices, not hourly bars");
      for (const std::vector<double>& values : series.column.values) {
        if (&values != &series.column.values[kVolume] && !values.empty() && std::abs(values[i] - values[first]) > 0)
          table_.fail(row, std::format("{} conflicts with line {}", when, table_.line(series.column.rows[first])));
      }
    }
  }

  const Table& table_;
  const PriceOptions& options_;
  PriceLayout layout_;
  std::vector<int> seconds_;
  DayOrder order_;
  char mark_;
  std::vector<std::size_t> price_columns_;
  std::vector<SeriesInFile> series_;
  std::map<std::string, std::size_t, std::less<>> by_name_;
  std::vector<std::string> text_lines_;
};

}  // namespace

PriceFile read_prices(const Table& table, const PriceOptions& options) {
  return PriceReader(table, options).read();
}

}  // namespace ballast::files

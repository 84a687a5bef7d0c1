#include "client/files/prices.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "client/files/text_file.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// One asset's prices in the order of the file.
struct SeriesInFile {
  PriceSeries column;
  const PriceColumns* source;
  std::vector<std::uint32_t> rows;
  std::vector<std::pair<double, double>> actions;  // Each row's dividend and split, if the file has those.
};

/// Turns plain closes P into adjusted closes A that end at the last close. With a dividend D and a split of s new
/// shares for each old one on day t, the total return is A_t / A_(t-1) = s (P_t + D) / P_(t-1). A split that the closes
/// do not show has been allowed for already, and is ignored.
void adjust_for_dividends_and_splits(SeriesInFile& series) {
  std::vector<double>& adjusted = series.column.adjusted;
  const std::vector<double>& closes = series.column.closes;
  for (std::size_t i = series.actions.size(); i-- > 1;) {
    const auto [dividend, split] = series.actions[i];
    const double move = std::log(closes[i] / closes[i - 1]);
    const double factor = split > 0 && std::abs(move + std::log(split)) < std::abs(move) ? split : 1;
    adjusted[i - 1] = closes[i - 1] * (adjusted[i] / closes[i]) / (factor * (1 + dividend / closes[i]));
  }
}

/// Whether the values are 1 + r for daily returns r, and not prices. For independent returns the squared changes add
/// up to twice the squared distances from 1; for a price, which wanders, they add up to far less. The threshold of 1.2
/// lies between. Changes of under 0.2% a day (4e-6 when squared) are let through, as a money-market fund's are.
bool looks_like_growth_factors(const std::vector<double>& values) {
  if (values.size() < 30 || std::ranges::any_of(values, [](double value) { return value < 0.4 || value > 1.8; }))
    return false;
  double changes = 0;
  double levels = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    changes += std::pow(values[i] - values[i - 1], 2);
    levels += std::pow(values[i] - 1, 2);
  }
  return changes > 1.2 * levels && changes > 4e-6 * static_cast<double>(values.size());
}

class PriceReader {
 public:
  PriceReader(const Table& table, const PriceOptions& options)
      : table_(table), options_(options), layout_(find_layout(table, options)) {
    std::vector<std::size_t> columns;
    for (const PriceColumns& source : layout_.price_columns) {
      for (const auto column : {source.adjusted, source.close}) {
        if (column) columns.push_back(*column);
      }
      if (!layout_.asset) series_.push_back({{.asset = source.asset}, &source});
    }
    order_ = options.day_order ? *options.day_order : find_day_order(table, layout_.first_row, layout_.date);
    mark_ = options.decimal_mark ? *options.decimal_mark
                                 : find_decimal_mark(table, layout_.first_row, columns,
                                                     "say which with --decimal point or --decimal comma");
  }

  PriceFile read() {
    if (!layout_.asset) reserve_rows(table_.rows() - layout_.first_row);
    for (std::size_t row = layout_.first_row; row < table_.rows(); ++row) read_row(row);
    PriceFile file{.layout = layout_.description};
    if (layout_.titles > 0) file.skipped.push_back(std::format("{} above the header", rows_in_words(layout_.titles)));
    if (!text_lines_.empty())
      file.skipped.push_back(
          std::format("{} of text, at line {}", rows_in_words(text_lines_.size()), listed(text_lines_, 5)));
    if (rows_without_price_ > 0)
      file.skipped.push_back(rows_in_words(rows_without_price_) + " with a date and no price");
    std::vector<std::string> empty;
    for (SeriesInFile& series : series_) {
      if (series.rows.empty()) {
        empty.push_back(printable(series.column.asset));
      } else {
        file.series.push_back(finish(series));
      }
    }
    if (!empty.empty()) file.skipped.push_back("columns with no price: " + listed(empty));
    if (file.series.empty()) throw InvalidInput("INVALID_FILE", "{} has no prices", table_.name());
    if (!options_.asset.empty()) {
      if (file.series.size() > 1)
        throw InvalidInput("INVALID_FILE", "--asset names one asset, but {} has {}", table_.name(), file.series.size());
      file.series.front().asset = options_.asset;
    }
    return file;
  }

 private:
  static std::string rows_in_words(std::size_t count) { return std::format("{} row{}", count, count == 1 ? "" : "s"); }

  /// Growing hundreds of columns side by side costs more than reading them. The cap keeps a sparse file small.
  void reserve_rows(std::size_t rows) {
    rows = std::min(rows, kMostFileBytes / 8 / series_.size());
    for (SeriesInFile& series : series_) {
      series.rows.reserve(rows);
      series.column.days.reserve(rows);
      series.column.adjusted.reserve(rows);
    }
  }

  /// A row without a date is a footer or a repeated header, unless it looks like data whose date is wrong or missing.
  void skip_or_fail(std::size_t row) {
    const std::string_view cell = cells_[layout_.date];
    const bool has_price = std::ranges::any_of(layout_.price_columns, [&](const PriceColumns& source) {
      return is_number(cells_[source.adjusted.value_or(source.close.value_or(0))]);
    });
    const bool labelled = !cells_[0].empty() &&
                          (cell.empty() ? !layout_.asset || heading_key(cells_[0]).find("total") != std::string::npos
                                        : !is_missing(cell)) &&
                          cell.find_first_of("0123456789") == std::string_view::npos && !is_number(cells_[0]) &&
                          !cell.starts_with('#');
    if (has_price && !labelled) table_.fail(row, std::format("{} is not a date", quote(cell)));
    text_lines_.push_back(std::to_string(table_.line(row)));
  }

  double read_number(std::size_t row, std::optional<std::size_t> column, const std::string& asset) const {
    if (!column || cells_[*column].empty()) return NAN;
    const std::string_view cell = cells_[*column];
    if (const auto value = parse_number(cell, mark_)) return *value;
    if (is_missing(cell)) return NAN;
    if (cell.ends_with('%'))
      table_.fail(row, std::format("{} has {}; the file holds returns or rates in percent, not prices", quote(asset),
                                   quote(cell)));
    table_.fail(row, std::format("{} has {}, which is not a number with the decimal mark '{}'", quote(asset),
                                 quote(cell), mark_));
  }

  SeriesInFile& series_named_in(std::size_t row) {
    const std::string_view name = cells_[layout_.asset.value_or(0)];
    if (const auto found = by_name_.find(name); found != by_name_.end()) return series_[found->second];
    if (name.empty()) table_.fail(row, "the row names no asset");
    by_name_.emplace(name, series_.size());
    return series_.emplace_back(PriceSeries{.asset = table_.name_in(row, name)}, &layout_.price_columns.front());
  }

  bool add(std::size_t row, Date date, SeriesInFile& series) {
    const PriceColumns& source = *series.source;
    PriceSeries& column = series.column;
    const double close = read_number(row, source.close, column.asset);
    const double adjusted = source.adjusted ? read_number(row, source.adjusted, column.asset) : close;
    if (std::isnan(adjusted)) return false;
    if (!options_.indicator && (adjusted <= 0 || close <= 0)) {
      table_.fail(row, std::format("the price of {} on {} is {}, and prices must be positive; if these are returns, "
                                   "import prices instead, and for "
                                   "a rate or level use --indicator",
                                   quote(column.asset), to_string(date), adjusted <= 0 ? adjusted : close));
    }
    if (layout_.currency && !is_missing(cells_[*layout_.currency]) && cells_[*layout_.currency] != column.currency) {
      if (!column.currency.empty())
        table_.fail(row, std::format("{} changes currency from {}", quote(column.asset), quote(column.currency)));
      column.currency = table_.name_in(row, cells_[*layout_.currency]);
    }
    series.rows.push_back(static_cast<std::uint32_t>(row));
    column.days.push_back(day_number(date));
    column.adjusted.push_back(adjusted);
    if (source.close) column.closes.push_back(close);
    if (source.dividend || source.split)
      series.actions.emplace_back(std::fmax(read_number(row, source.dividend, column.asset), 0),
                                  read_number(row, source.split, column.asset));
    return true;
  }

  void read_row(std::size_t row) {
    table_.read(row, cells_);
    const auto date_time = parse_date_time(cells_[layout_.date], order_, layout_.serial_dates);
    if (!date_time) {
      skip_or_fail(row);
      return;
    }
    if (cells_.size() > layout_.width)
      table_.fail(row, std::format("the row has {} cells and the header {}; is a comma in a number unquoted?",
                                   cells_.size(), layout_.width));
    if (cells_.width() < layout_.width && row + 1 == table_.rows() && table_.ends_mid_line())
      table_.fail(row, "the file ends in the middle of a row");
    bool any = false;
    if (layout_.asset) {
      any = add(row, date_time->date, series_named_in(row));
    } else {
      for (SeriesInFile& series : series_) any = add(row, date_time->date, series) || any;
    }
    rows_without_price_ += any ? 0 : 1;
  }

  [[nodiscard]] int time_in(std::size_t row) const {
    return parse_date_time(table_.cells(row).at(layout_.date), order_, layout_.serial_dates)
        .value_or(DateTime{})
        .seconds;
  }

  /// The positions of the rows in date order, without exact repeats.
  [[nodiscard]] std::vector<std::uint32_t> ordered(const SeriesInFile& series) const {
    const PriceSeries& column = series.column;
    std::vector<std::uint32_t> order(column.days.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return column.days[i]; });
    const auto repeats = std::ranges::unique(order, [&](std::uint32_t a, std::uint32_t b) {
      if (column.days[a] != column.days[b]) return false;
      const std::string when = std::format("{} on {}", quote(column.asset), to_string(Date(Days(column.days[a]))));
      if (time_in(series.rows[a]) != time_in(series.rows[b])) {
        table_.fail(series.rows[b], "there are several times of day for " + when +
                                        "; these are hourly or other intraday bars, so download daily prices");
      }
      const bool closes_differ = !column.closes.empty() && std::abs(column.closes[a] - column.closes[b]) > 0;
      if (column.adjusted[a] != column.adjusted[b] || closes_differ) {
        table_.fail(series.rows[b], std::format("the price of {} conflicts with the one at line {}", when,
                                                table_.line(series.rows[a])));
      }
      return true;
    });
    order.erase(repeats.begin(), repeats.end());
    return order;
  }

  PriceSeries finish(SeriesInFile& series) const {
    PriceSeries& column = series.column;
    if (std::ranges::adjacent_find(column.days, std::greater_equal<>()) != column.days.end()) {
      const std::vector<std::uint32_t> order = ordered(series);
      const auto arrange = [&](auto& values) {
        std::remove_reference_t<decltype(values)> arranged;
        for (std::size_t i = 0; !values.empty() && i < order.size(); ++i) arranged.push_back(values[order[i]]);
        values = std::move(arranged);
      };
      arrange(column.days);
      arrange(column.adjusted);
      arrange(column.closes);
      arrange(series.actions);
    }
    adjust_for_dividends_and_splits(series);
    if (!options_.indicator && looks_like_growth_factors(column.adjusted)) {
      throw InvalidInput("INVALID_FILE",
                         "{}: {} holds one plus each day's return, not prices; import the price history instead",
                         table_.name(), quote(column.asset));
    }
    column.price_only = series.source->price_only;
    return std::move(column);
  }

  const Table& table_;
  const PriceOptions& options_;
  PriceLayout layout_;
  DayOrder order_;
  char mark_;
  CsvRow cells_;
  std::vector<SeriesInFile> series_;
  std::map<std::string, std::size_t, std::less<>> by_name_;
  std::vector<std::string> text_lines_;
  std::size_t rows_without_price_ = 0;
};

}  // namespace

PriceFile read_prices(const Table& table, const PriceOptions& options) {
  return PriceReader(table, options).read();
}

}  // namespace ballast::files

#include "client/files/dated_table.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "client/files/price_layout.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// At eight bytes each, these fill a message of 64 MiB.
constexpr std::size_t kMostCells = 8'000'000;

/// A header's row of units, or a heading such as "Weight (%)", stands for a percent sign in each cell below it.
bool says_percent(std::string_view cell) {
  return cell.ends_with("(%)") || cell.ends_with("[%]") || (cell.ends_with('%') && !is_figure(cell));
}

class DatedReader {
 public:
  DatedReader(const Table& table, std::optional<DayOrder> order)
      : table_(table), layout_(find_layout(table, {.wide = true})), header_(table.cells(layout_.titles)) {
    for (const PriceColumns& source : layout_.price_columns)
      columns_.push_back({.index = source.columns[kAdjusted].value_or(0), .asset = source.asset});
    if (header_.size() == layout_.width) find_long_layout();
    std::vector<std::size_t> indices;
    indices.reserve(columns_.size());
    for (const Column& column : columns_) indices.push_back(column.index);
    order_ = order ? *order : find_day_order(table, layout_.first_row, layout_.date);
    mark_ = find_decimal_mark(table, layout_.first_row, indices);
  }

  DatedRows read() {
    CsvRow cells;
    for (std::size_t row = layout_.first_row; row < table_.rows(); ++row) {
      table_.read(row, cells);
      const auto when = parse_date_time(cells[layout_.date], order_, layout_.serial_dates);
      when ? add(row, cells, when->date) : skip_or_fail(row, cells);
    }
    DatedRows file;
    for (auto& [date, dated] : by_date_) file.rows.push_back(std::move(dated));
    if (!text_lines_.empty()) file.notes.push_back("skipped text at line " + listed(text_lines_, 5));
    if (!layout_.unused.empty()) file.notes.push_back("columns not used: " + listed(layout_.unused, layout_.width));
    note_doubtful_names(file);
    return file;
  }

 private:
  struct Column {
    std::size_t index;
    std::string asset;  ///< Empty if each row names its own.
    bool in_percent = false;
  };

  /// Whether the column's first dated cell is a name. A code such as 7203 is one under a heading that no ticker has.
  [[nodiscard]] bool holds_names(std::size_t column) const {
    if (find_column(std::span(header_).subspan(column, 1), {"asset", "symbol", "ticker"})) return true;
    CsvRow cells;
    for (std::size_t row = layout_.first_row; row < table_.rows(); ++row) {
      table_.read(row, cells);
      if (is_date(cells[layout_.date], layout_.serial_dates))
        return !is_missing(cells[column]) && !is_figure(cells[column]);
    }
    return false;
  }

  /// If one column names each row's asset, keeps only the column of values.
  void find_long_layout() {
    const auto value = find_column(header_, {"target", "targetweight", "weight", "weights", "allocation", "signal",
                                             "expectedreturn", "forecast", "alpha", "return", "value"});
    std::optional<std::size_t> names = find_asset_column(header_);
    if (!names && value && layout_.width == 3 && *value != layout_.date) names = 3 - *value - layout_.date;
    if (!names || names == layout_.date || !holds_names(*names)) return;
    names_ = names;
    std::erase_if(columns_, [&](const Column& column) { return column.index == names; });
    if (!value && columns_.size() != 1) table_.fail(layout_.titles, "cannot tell which column to use; head it value");
    const std::size_t index = value ? *value : columns_.front().index;
    columns_ = {{.index = index, .in_percent = says_percent(header_[index])}};
    layout_.unused.clear();
    for (std::size_t column = 0; column < header_.size(); ++column) {
      if (column != layout_.date && column != names && column != index && !header_[column].empty())
        layout_.unused.push_back(quote(header_[column]));
    }
  }

  /// A row without a date is a footer or a repeated header, unless it looks like data whose date is wrong or missing.
  void skip_or_fail(std::size_t row, const CsvRow& cells) {
    const std::string_view cell = cells[layout_.date];
    if (cells.copy() == header_) return;
    if (by_date_.empty()) {
      for (Column& column : columns_) column.in_percent = column.in_percent || cells[column.index] == "%";
    } else if (cells.size() > 1 && layout_.date < header_.size() && cell == header_[layout_.date] && !cell.empty()) {
      table_.fail(row, "this header differs from the first; keep one, with a column for every asset");
    }
    const bool has_value =
        std::ranges::any_of(columns_, [&](const Column& column) { return is_figure(cells[column.index]); });
    const bool is_label =
        !is_missing(cell) && !cell.starts_with('#') && cell.find_first_of("0123456789") == std::string_view::npos;
    if (has_value && !is_label) table_.fail(row, quote(cell) + " is not a date");
    text_lines_.push_back(std::to_string(table_.line(row)));
  }

  /// The row's asset in a long table, which must be new for that date.
  std::string asset_named_in(std::size_t row, std::string_view cell, Date date) {
    if (cell.empty()) table_.fail(row, "the row names no asset");
    std::string asset = table_.name_in(row, cell);
    if (const auto [first, is_new] = rows_of_.try_emplace({date, asset}, row); !is_new) {
      table_.fail(row, std::format("{} on {} is also on line {}; keep one", quote(asset), to_string(date),
                                   table_.line(first->second)));
    }
    return asset;
  }

  void add(std::size_t row, const CsvRow& cells, Date date) {
    if (cells.size() > layout_.width) {
      table_.fail(row, std::format("the row has {} cells and the header {}; is a comma in a number unquoted?",
                                   cells.size(), layout_.width));
    }
    if (cells.width() < layout_.width && row + 1 == table_.rows() && table_.ends_mid_line())
      table_.fail(row, "the file ends in the middle of a row");
    DatedRow& dated = by_date_.try_emplace(date, date, row).first->second;
    if (!names_ && dated.row != row) {
      table_.fail(
          row, std::format("{} is also on line {}; give each date one row", to_string(date), table_.line(dated.row)));
    }
    const std::string named = names_ ? asset_named_in(row, cells[*names_], date) : "";
    for (const Column& column : columns_) {
      const std::string_view cell = cells[column.index];
      if (is_missing(cell)) continue;
      const double scale = column.in_percent && !cell.ends_with('%') ? 100 : 1;
      dated.entries.push_back({row, names_ ? named : column.asset, read_number(table_, row, cell, mark_) / scale,
                               column.in_percent || cell.ends_with('%')});
    }
  }

  /// A name that is misspelt in one row of a long table makes an asset of its own.
  void note_doubtful_names(DatedRows& file) const {
    std::map<std::string, int> counts;
    for (const Column& column : columns_) {
      if (!names_) counts[column.asset] = 0;
    }
    for (const DatedRow& dated : file.rows) {
      for (const NamedValue& entry : dated.entries) ++counts[entry.name];
    }
    std::vector<std::string> empty, single;
    for (const auto& [asset, count] : counts) {
      if (count == 0) empty.push_back(quote(asset));
      if (count == 1 && names_ && file.rows.size() > 2) single.push_back(quote(asset));
    }
    if (!empty.empty()) file.notes.push_back("columns with no value: " + listed(empty));
    if (!single.empty()) file.notes.push_back("on only one date, so check the spelling: " + listed(single));
  }

  const Table& table_;
  PriceLayout layout_;
  std::vector<std::string> header_;
  std::vector<Column> columns_;
  std::optional<std::size_t> names_;  // The column of assets, in a long table.
  DayOrder order_;
  char mark_;
  std::map<Date, DatedRow> by_date_;
  std::map<std::pair<Date, std::string>, std::size_t> rows_of_;
  std::vector<std::string> text_lines_;
};

}  // namespace

bool has_dated_rows(const Table& table) {
  std::optional<std::size_t> headed;
  CsvRow cells;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    table.read(row, cells);
    // Under no heading, a bare number such as 200011 is an asset's code and not a month.
    const bool starts_with_date = is_date(cells[0]) && !is_number(cells[0]);
    if ((starts_with_date && std::ranges::any_of(cells.all(), is_figure)) || (headed && is_date(cells[*headed], true)))
      return true;
    if (const auto column = find_date_column(cells.copy()); column && cells.size() > 1) headed = column;
  }
  return false;
}

DatedRows read_dated_rows(const Table& table, std::optional<DayOrder> order) {
  return DatedReader(table, order).read();
}

DatedTable tabulate(const Table& table, const DatedRows& file) {
  std::map<std::string, std::size_t> columns;
  for (const DatedRow& dated : file.rows) {
    for (const NamedValue& entry : dated.entries) columns.try_emplace(entry.name);
  }
  if (columns.empty()) table.fail("has no row with a date and a number for an asset");
  if (file.rows.size() * columns.size() > kMostCells) {
    table.fail(std::format("has {} dates of {} assets, which is over {} cells; keep the dates on which to decide",
                           file.rows.size(), columns.size(), kMostCells));
  }
  DatedTable result{.values = std::vector<double>(file.rows.size() * columns.size(), NAN), .notes = file.notes};
  for (auto& [asset, column] : columns) {
    column = result.assets.size();
    result.assets.push_back(asset);
  }
  for (const DatedRow& dated : file.rows) {
    for (const NamedValue& entry : dated.entries)
      result.values[result.dates.size() * columns.size() + columns.at(entry.name)] = entry.value;
    result.dates.push_back(dated.date);
  }
  return result;
}

DatedTable read_signal(const Table& table, std::optional<DayOrder> order) {
  const DatedRows file = read_dated_rows(table, order);
  const auto has_sign = [](const DatedRow& dated) {
    return std::ranges::any_of(dated.entries, &NamedValue::has_percent_sign);
  };
  if (std::ranges::any_of(file.rows, has_sign)) {
    // Among percentages, 0.5 could be a half or half a percent.
    for (const DatedRow& dated : file.rows) {
      for (const NamedValue& entry : dated.entries) {
        if (entry.has_percent_sign || entry.value == 0) continue;
        table.fail(entry.row,
                   std::format("{} has {} with no percent sign, which other cells have; give all or none one",
                               quote(entry.name), entry.value));
      }
    }
  }
  return tabulate(table, file);
}

}  // namespace ballast::files

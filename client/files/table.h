#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/errors.h"

namespace ballast::files {

/// One row's trimmed cells, without the empty ones at its end. Reading past them gives an empty cell.
class Cells {
 public:
  Cells() = default;
  // The cells may point into this object.
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  ~Cells() = default;

  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  [[nodiscard]] std::span<const std::string_view> all() const { return cells_; }
  [[nodiscard]] std::vector<std::string> copy() const { return {cells_.begin(), cells_.end()}; }

  /// `line` must outlive the cells. Returns how many there were, empty ones included.
  std::size_t split(std::string_view line, char separator);

 private:
  std::vector<std::string_view> cells_;
  std::vector<std::string> unquoted_;
};

/// Delimited text, as rows. Blank lines are left out, but rows keep their line numbers.
class Table {
 public:
  /// `name` is for messages. The separator is whichever of tab, semicolon, bar and comma fits most rows.
  Table(std::string name, std::string text);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] char separator() const { return separator_; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  [[nodiscard]] std::size_t line(std::size_t row) const { return rows_[row].line; }
  [[nodiscard]] bool ends_mid_line() const { return !text_.ends_with('\n') && !text_.ends_with('\r'); }

  std::size_t read(std::size_t row, Cells& cells) const { return cells.split(rows_[row].text, separator_); }
  [[nodiscard]] std::vector<std::string> cells(std::size_t row) const;

  /// Throws InvalidInput with the file's name and the row's line.
  [[noreturn]] void fail(std::size_t row, const std::string& problem) const;

  /// The cell as a name. Throws unless it is UTF-8.
  [[nodiscard]] std::string name_in(std::size_t row, std::string_view cell) const;

 private:
  struct Row {
    std::string_view text;
    std::size_t line;
  };

  void choose_separator();

  std::string name_;
  std::string text_;
  std::vector<Row> rows_;
  char separator_ = ',';
};

/// A heading reduced to its small letters and digits, without any part in brackets: "Adj. Close ($)" is "adjclose".
[[nodiscard]] std::string heading_key(std::string_view heading);

/// The first column with the first of `keys` that any has.
[[nodiscard]] std::optional<std::size_t> find_column(std::span<const std::string> headings,
                                                     std::initializer_list<std::string_view> keys);

/// The column that names each row's asset.
[[nodiscard]] std::optional<std::size_t> find_asset_column(std::span<const std::string> headings);

}  // namespace ballast::files

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "client/files/csv.h"
#include "core/base/errors.h"

namespace ballast::files {

/// Delimited text, as rows that may differ in width. Blank rows are left out, and the others keep their line numbers.
class Table {
 public:
  /// `name` is for messages. Unless a first line such as "sep=;" declares the separator, it is whichever of tab,
  /// semicolon, bar and comma fits most rows. Throws InvalidInput if there are no rows, or naming the line if a quoted
  /// cell is not closed.
  Table(std::string name, std::string text);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;
  ~Table() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] char separator() const { return dialect_.separator; }
  [[nodiscard]] std::size_t rows() const { return rows_.size(); }
  /// The line of the file on which the row starts, counting from 1.
  [[nodiscard]] std::size_t line(std::size_t row) const { return rows_[row].line; }
  [[nodiscard]] bool ends_mid_line() const { return !text_.ends_with('\n') && !text_.ends_with('\r'); }

  /// Reads a row without copying it, for loops over large files.
  void read(std::size_t row, CsvRow& cells) const { cells.parse(rows_[row].text, dialect_); }
  [[nodiscard]] std::vector<std::string> cells(std::size_t row) const;

  /// Throws InvalidInput with the file's name, and the row's line if there is one.
  [[noreturn]] void fail(std::size_t row, const std::string& problem) const;
  [[noreturn]] void fail(const std::string& fault) const { throw InvalidInput("INVALID_FILE", "{} {}", name_, fault); }

  /// The cell as the name of an asset, an account or a currency. Throws unless it is UTF-8.
  [[nodiscard]] std::string name_in(std::size_t row, std::string_view cell) const;

 private:
  struct Row {
    std::string_view text;
    std::size_t line;
  };

  std::string name_;
  std::string text_;
  CsvDialect dialect_;
  std::vector<Row> rows_;
};

/// The table in a CSV, gzip or Parquet file.
[[nodiscard]] Table read_table(const std::string& path);

}  // namespace ballast::files

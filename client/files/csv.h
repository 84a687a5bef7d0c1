#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// CSV as in RFC 4180, with the liberties that real files take. A quotation mark opens a quoted cell only at the start
// of a cell, so one anywhere else, as in `5" PIPE`, is an ordinary character. Spaces around a cell are dropped.
namespace ballast::files {

struct CsvDialect {
  char separator = ',';
  char end_of_line = '\n';  ///< A carriage return before it is dropped like a space.
};

/// One row's cells, without the empty ones at its end. Reading past them gives an empty cell.
class CsvRow {
 public:
  CsvRow() = default;
  // The cells may point into this object.
  CsvRow(const CsvRow&) = delete;
  CsvRow& operator=(const CsvRow&) = delete;
  ~CsvRow() = default;

  /// Reads the row at the start of `text`, which must outlive the cells. Returns the row's length without its end of
  /// line, or nothing if a quoted cell is not closed.
  std::optional<std::size_t> parse(std::string_view text, CsvDialect dialect);

  [[nodiscard]] std::string_view operator[](std::size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }
  [[nodiscard]] std::size_t size() const { return cells_.size(); }
  /// The number of cells, counting the empty ones at the end.
  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::span<const std::string_view> all() const { return cells_; }
  [[nodiscard]] std::vector<std::string> copy() const { return {cells_.begin(), cells_.end()}; }

  /// Whether the row has a quotation mark where RFC 4180 allows none.
  [[nodiscard]] bool has_stray_quote() const { return has_stray_quote_; }

 private:
  void split_plain(std::string_view text, char separator);
  void add_quoted(std::string_view inside, std::string_view after);

  std::vector<std::string_view> cells_;
  std::vector<std::uint32_t> ends_;
  std::deque<std::string> unescaped_;
  std::size_t width_ = 0;
  bool has_stray_quote_ = false;
};

/// A CSV cell that a spreadsheet shows as this text and never runs as a formula.
[[nodiscard]] std::string csv_text(std::string_view text);

}  // namespace ballast::files

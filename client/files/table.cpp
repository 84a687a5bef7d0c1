#include "client/files/table.h"

#include <algorithm>
#include <map>

#include <utf8_validity.h>

#include "client/files/text_file.h"

namespace ballast::files {
namespace {

constexpr std::size_t kMostRows = 30'000'000;
constexpr std::size_t kMostRowBytes = 4 << 20;

bool is_blank(std::string_view row) {
  return row.find_first_not_of(",;|\t\r\" \u00a0") == std::string_view::npos;
}

std::string_view first_line(std::string_view text, CsvDialect dialect) {
  return text.substr(0, text.find(dialect.end_of_line));
}

/// The row at the start of `text`, or nothing if it has an unclosed quotation mark. Only a quoted cell can carry a row
/// over to the next line, so a line without a quotation mark need not be parsed.
std::optional<std::string_view> first_row(std::string_view text, CsvDialect dialect, CsvRow& scratch) {
  const std::string_view line = first_line(text, dialect);
  if (line.find('"') == std::string_view::npos) return line;
  const auto length = scratch.parse(text.substr(0, kMostRowBytes + 1), dialect);
  return length ? std::optional(text.substr(0, *length)) : std::nullopt;
}

/// How well a dialect fits the top of a file: the number of rows that it splits into one and the same number of cells.
double count_fitting_rows(std::string_view text, CsvDialect dialect) {
  constexpr int kSampleRows = 60;
  // A wrong separator cuts through quoted cells and leaves stray marks, so such a row is weak evidence.
  constexpr double kStrayQuoteWeight = 0.1;
  std::map<std::size_t, double> rows_by_width;
  double most = 0;
  CsvRow cells;
  for (int sampled = 0; sampled < kSampleRows && !text.empty();) {
    const std::string_view row = first_row(text, dialect, cells).value_or(first_line(text, dialect));
    text.remove_prefix(std::min(row.size() + 1, text.size()));
    if (is_blank(row)) continue;
    ++sampled;
    if (row.size() > kMostRowBytes || row.find(dialect.separator) == std::string_view::npos) continue;
    if (cells.parse(row, dialect) && cells.size() > 1)
      most = std::max(most, rows_by_width[cells.width()] += cells.has_stray_quote() ? kStrayQuoteWeight : 1);
  }
  return most;
}

/// The separator that a first line such as "sep=;" declares, as files written for Excel have.
std::optional<char> declared_separator(std::string_view text) {
  const bool declares = text.starts_with("sep=") && text.find_first_of("\r\n") == 5;
  return declares ? std::optional(text[4]) : std::nullopt;
}

CsvDialect detect_dialect(std::string_view text) {
  // A comma may also be a decimal mark, so it has to fit clearly better than the others.
  constexpr double kCommaWeight = 0.6;
  // The first line shows how lines end. A quoted cell further on may have breaks of another kind.
  const std::size_t after_returns = text.find_first_not_of('\r', text.find_first_of("\r\n"));
  CsvDialect best{.end_of_line = after_returns < text.size() && text[after_returns] == '\n' ? '\n' : '\r'};
  if (const auto separator = declared_separator(text)) return {*separator, best.end_of_line};
  double best_fit = 0;
  for (const char separator : {'\t', ';', '|', ','}) {
    const CsvDialect dialect{separator, best.end_of_line};
    const double fit = count_fitting_rows(text, dialect) * (separator == ',' ? kCommaWeight : 1);
    if (fit <= best_fit) continue;
    best = dialect;
    best_fit = fit;
  }
  return best;
}

}  // namespace

Table::Table(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), dialect_(detect_dialect(text_)) {
  CsvRow scratch;
  std::size_t line = 1;
  for (std::string_view rest = text_; !rest.empty(); ++line) {
    const std::optional<std::string_view> row = first_row(rest, dialect_, scratch);
    if (!row) {
      throw InvalidInput("INVALID_FILE",
                         "{}, line {}: the quotation mark that opens a cell is never closed; close it, or take it out",
                         name_, line);
    }
    if (row->size() > kMostRowBytes)
      throw InvalidInput("INVALID_FILE", "{}, line {}: the row is over {} MiB", name_, line, kMostRowBytes >> 20U);
    if (!is_blank(*row) && !(line == 1 && declared_separator(text_))) rows_.push_back({*row, line});
    if (rows_.size() > kMostRows)
      throw TooLarge("FILE_TOO_LARGE", "{} has more than {} rows; split it", name_, kMostRows);
    if (row->find(dialect_.end_of_line) != std::string_view::npos)
      line += std::ranges::count(*row, dialect_.end_of_line);
    rest.remove_prefix(std::min(row->size() + 1, rest.size()));
  }
  if (rows_.empty()) throw InvalidInput("INVALID_FILE", "{} is empty", name_);
}

std::vector<std::string> Table::cells(std::size_t row) const {
  CsvRow parsed;
  read(row, parsed);
  return parsed.copy();
}

void Table::fail(std::size_t row, const std::string& problem) const {
  throw InvalidInput("INVALID_FILE", "{}, line {}: {}", name_, line(row), problem);
}

std::string Table::name_in(std::size_t row, std::string_view cell) const {
  if (!utf8_range::IsStructurallyValid(cell)) fail(row, "a name is not UTF-8 text; save the file as CSV UTF-8");
  // The apostrophe that keeps a spreadsheet from running a name as a formula is not part of it.
  if (cell.size() > 1 && cell[0] == '\'' && cell.find_first_of("=+-@", 1) == 1) cell.remove_prefix(1);
  return std::string(cell);
}

Table read_table(const std::string& path) {
  return {path, read_text(path)};
}

}  // namespace ballast::files

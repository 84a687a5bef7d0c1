#include "client/files/table.h"

#include <algorithm>
#include <map>
#include <ranges>

#include <boost/tokenizer.hpp>
#include <utf8_validity.h>

#include "core/base/text.h"

namespace ballast::files {
namespace {

constexpr std::size_t kMostRows = 30'000'000;
constexpr std::size_t kMostRowBytes = 4 << 20;

}  // namespace

std::size_t Cells::split(std::string_view line, char separator) {
  cells_.clear();
  if (line.find('"') == std::string_view::npos) {
    for (const auto cell : std::views::split(line, separator)) cells_.push_back(trim({cell.begin(), cell.end()}));
  } else {
    using Syntax = boost::escaped_list_separator<char>;
    const boost::tokenizer<Syntax, std::string_view::const_iterator> tokens(
        line, Syntax("", std::string(1, separator), "\""));
    unquoted_.assign(tokens.begin(), tokens.end());
    for (const std::string& cell : unquoted_) cells_.push_back(trim(cell));
  }
  const std::size_t count = cells_.size();
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return count;
}

Table::Table(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)) {
  const char end_of_line = text_.find('\n') == std::string::npos ? '\r' : '\n';
  const std::string_view all = text_;
  std::size_t line = 1;
  for (std::size_t start = 0; start < all.size();) {
    const Row first{{}, line};
    std::size_t end = start;
    // A quoted cell may run over several lines.
    for (bool quoted = false; end == start || (quoted && end < all.size()); ++line) {
      const std::size_t next = std::min(all.find(end_of_line, end), all.size());
      const std::string_view piece = all.substr(end, next - end);
      if (piece.find('"') != std::string_view::npos) quoted ^= std::ranges::count(piece, '"') % 2 == 1;
      end = next + 1;
      if (end - start > kMostRowBytes || (quoted && end >= all.size())) {
        throw InvalidInput("INVALID_FILE", "{}, line {}: a quotation mark is never closed, or the row is over 4 MiB",
                           name_, first.line);
      }
    }
    const std::string_view row = all.substr(start, end - 1 - start);
    if (row.find_first_not_of(",;|\t\r\" ") != std::string_view::npos) rows_.push_back({row, first.line});
    if (rows_.size() > kMostRows)
      throw TooLarge("FILE_TOO_LARGE", "{} has more than {} rows; split it", name_, kMostRows);
    start = end;
  }
  if (rows_.empty()) throw InvalidInput("INVALID_FILE", "{} is empty", name_);
  choose_separator();
}

void Table::choose_separator() {
  constexpr std::size_t kSample = 60;
  Cells cells;
  double best = 0;
  // A comma may also be a decimal mark, so it has to fit clearly better than the others.
  for (const auto& [candidate, weight] :
       {std::pair('\t', 1.0), std::pair(';', 1.0), std::pair('|', 1.0), std::pair(',', 0.6)}) {
    std::map<std::size_t, double> rows_by_width;
    for (const Row& row : std::span(rows_).first(std::min(kSample, rows_.size()))) {
      if (row.text.find(candidate) == std::string_view::npos) continue;
      const std::size_t width = cells.split(row.text, candidate);
      if (cells.size() > 1) rows_by_width[width] += weight;
      if (rows_by_width[width] > best) {
        best = rows_by_width[width];
        separator_ = candidate;
      }
    }
  }
}

std::vector<std::string> Table::cells(std::size_t row) const {
  Cells split;
  read(row, split);
  return split.copy();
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

std::string heading_key(std::string_view heading) {
  std::string key = lowercase(heading.substr(0, std::min(heading.find_first_of("([", 1), heading.size())));
  std::erase_if(key, [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); });
  return key;
}

std::optional<std::size_t> find_column(std::span<const std::string> headings,
                                       std::initializer_list<std::string_view> keys) {
  std::vector<std::string> have;
  for (const std::string& heading : headings) have.push_back(heading_key(heading));
  for (const std::string_view key : keys) {
    if (const auto found = std::ranges::find(have, key); found != have.end())
      return static_cast<std::size_t>(found - have.begin());
  }
  return std::nullopt;
}

std::optional<std::size_t> find_asset_column(std::span<const std::string> headings) {
  return find_column(headings, {"asset", "symbol", "ticker", "tickersymbol", "tic", "instrument", "securityid", "isin",
                                "code", "security", "stock", "fund", "name"});
}

}  // namespace ballast::files

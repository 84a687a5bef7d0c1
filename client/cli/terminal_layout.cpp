#include "client/cli/terminal_layout.h"

#include <algorithm>
#include <format>
#include <span>

#include "core/base/text.h"

namespace ballast::cli {
namespace {

constexpr std::size_t kTerminalWidth = 80;
constexpr std::size_t kGap = 2;
/// A heading is broken into lines of about this width, unless its figures are wider.
constexpr std::size_t kHeadingWidth = 9;

/// A word that is longer than `width` has a line to itself.
std::vector<std::string> wrap(std::string_view text, std::size_t width, std::size_t indent = 0) {
  std::vector<std::string> lines;
  for (const std::string& word : split(text, ' ')) {
    if (!lines.empty() && lines.back().size() + 1 + word.size() <= width) {
      lines.back() += " " + word;
    } else {
      lines.push_back(std::string(lines.empty() ? 0 : indent, ' ') + word);
    }
  }
  return lines;
}

struct Column {
  std::vector<std::string> heading;
  std::vector<std::string> cells;
  std::size_t width = 0;
};

Column column_of(const Rows& rows, std::size_t index) {
  Column column;
  for (const auto& row : std::span(rows).subspan(1)) {
    column.cells.push_back(row[index]);
    column.width = std::max(column.width, row[index].size());
  }
  // A long heading takes two lines where its words allow.
  const std::string& heading = rows.front()[index];
  column.heading = wrap(heading, std::max({column.width, kHeadingWidth, heading.size() * 2 / 3}));
  for (const std::string& line : column.heading) column.width = std::max(column.width, line.size());
  return column;
}

void print_block(const Column& names, std::span<const Column> columns) {
  std::size_t height = 0;
  for (const Column& column : columns) height = std::max(height, column.heading.size());
  for (std::size_t line = 0; line < height + names.cells.size(); ++line) {
    const auto text_of = [&](const Column& column) -> std::string_view {
      if (line >= height) return column.cells[line - height];
      const std::size_t blank = height - std::min(height, column.heading.size());
      return line < blank ? std::string_view() : column.heading[line - blank];
    };
    std::string text = std::format("{:<{}}", text_of(names), names.width);
    for (const Column& column : columns) text += std::format("{:>{}}", text_of(column), kGap + column.width);
    print_line(text.erase(text.find_last_not_of(' ') + 1));
  }
}

}  // namespace

void print_wrapped(std::string_view text, std::size_t indent) {
  for (const std::string& line : wrap(text, kTerminalWidth, indent)) print_line(line);
}

void print_fitted_table(const Rows& rows) {
  const Column names = column_of(rows, 0);
  std::vector<Column> block;
  std::size_t width = names.width;
  for (std::size_t index = 1; index < rows.front().size(); ++index) {
    Column column = column_of(rows, index);
    if (!block.empty() && width + kGap + column.width > kTerminalWidth) {
      print_block(names, block);
      print_line("");
      block.clear();
      width = names.width;
    }
    width += kGap + column.width;
    block.push_back(std::move(column));
  }
  print_block(names, block);
}

}  // namespace ballast::cli

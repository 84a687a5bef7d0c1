#include "client/files/csv.h"

#include <boost/algorithm/string/replace.hpp>
#include <boost/spirit/home/x3.hpp>

#include "core/base/text.h"

namespace ballast::files {
namespace {

namespace x3 = boost::spirit::x3;

/// The text that an x3::raw parser has just matched.
std::string_view matched(const auto& context) {
  return {x3::_attr(context).begin(), x3::_attr(context).end()};
}

}  // namespace

// Inlining the whole grammar makes a quoted row about 15% faster to read.
[[gnu::flatten]] std::optional<std::size_t> CsvRow::parse(std::string_view text, CsvDialect dialect) {
  cells_.clear();
  unescaped_.clear();
  has_stray_quote_ = false;

  std::string_view inside;
  const auto on_quoted_text = [&](auto& context) { inside = matched(context); };
  const auto on_quoted_cell = [&](auto& context) {
    // Text may follow the closing mark, as in the title `"Growth" fund`. But if the marks are on different lines, the
    // first was never closed and the second belongs to a later row, which must not be swallowed.
    const std::string_view after = matched(context);
    x3::_pass(context) = trim(after).empty() || inside.find(dialect.end_of_line) == std::string_view::npos;
    add_quoted(inside, after);
  };
  const auto on_plain_cell = [&](auto& context) { cells_.push_back(trim(matched(context))); };
  const auto on_stray_quote = [&](auto&) { has_stray_quote_ = true; };

  const auto quote_mark = x3::lit('"');
  const auto separator = x3::lit(dialect.separator);
  const auto end_of_line = x3::lit(dialect.end_of_line);
  const auto opening = *((x3::lit(' ') | '\t') - separator) >> quote_mark;
  const auto quoted_text = x3::raw[*(~x3::char_('"') | (quote_mark >> quote_mark))];
  const auto character = x3::char_ - separator - end_of_line;
  const auto plain_text = x3::raw[*(character - quote_mark) >> -(quote_mark[on_stray_quote] >> *character)];
  const auto cell = (!opening >> plain_text[on_plain_cell]) |
                    (opening >> quoted_text[on_quoted_text] >> quote_mark >> plain_text[on_quoted_cell]);

  const char* position = text.data();
  const std::string_view line = text.substr(0, text.find(dialect.end_of_line));
  const bool is_plain = line.find('"') == std::string_view::npos;
  if (is_plain) split_plain(line, dialect.separator);
  if (!is_plain && !x3::parse(position, text.data() + text.size(), (cell % separator) >> &(end_of_line | x3::eoi)))
    return std::nullopt;
  width_ = cells_.size();
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
  return is_plain ? line.size() : position - text.data();
}

// A row without quotation marks needs no grammar. Its separators are found without a branch, since the processor cannot
// guess where a number ends.
void CsvRow::split_plain(std::string_view text, char separator) {
  ends_.resize(text.size() + 1);
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    ends_[count] = i;
    count += text[i] == separator ? 1 : 0;
  }
  ends_[count] = static_cast<std::uint32_t>(text.size());
  for (std::size_t i = 0, start = 0; i <= count; start = ends_[i++] + 1) {
    const std::string_view cell(text.data() + start, ends_[i] - start);
    const std::string_view kept = cell.empty() || (cell.front() > ' ' && cell.back() > ' ') ? cell : trim(cell);
    cells_.emplace_back(kept.data(), kept.size());
  }
}

void CsvRow::add_quoted(std::string_view inside, std::string_view after) {
  const bool has_text_after = !trim(after).empty();
  has_stray_quote_ = has_stray_quote_ || has_text_after;
  if (has_text_after || inside.find('"') != std::string_view::npos) {
    std::string& cell = unescaped_.emplace_back(inside);
    boost::algorithm::replace_all(cell, R"("")", R"(")");
    inside = cell.append(after);
  }
  cells_.push_back(trim(inside));
}

std::string csv_text(std::string_view text) {
  std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell.find_first_of(",;\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

}  // namespace ballast::files

#include "client/files/factor_tables.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// A number with two names, in the first three cells of a row.
struct Entry {
  std::size_t row;
  std::string first;
  std::string second;
  double value;
};

bool is_remark(const std::vector<std::string>& cells) {
  return cells.size() < 2 || cells.front().starts_with('#') || cells.front().starts_with('!');
}

/// The rows from the first that is a name, a name and a number, if that is also the first with any number.
std::vector<Entry> read_entries(const Table& table) {
  const auto has_number = [&](const std::vector<std::string>& cells) {
    return !is_remark(cells) && std::ranges::any_of(std::span(cells).subspan(1), is_number);
  };
  std::size_t row = 0;
  while (row < table.rows() && !has_number(table.cells(row))) ++row;
  if (row == table.rows()) throw InvalidInput("INVALID_FILE", "{} has no numbers", table.name());
  const std::vector<std::string> first = table.cells(row);
  if (first.size() < 3 || first[1].empty() || is_number(first[1]) || !is_number(first[2])) return {};
  // A first row whose number is missing is no header, and must not be skipped as one.
  if (const auto above = row > 0 ? table.cells(row - 1) : first;
      !is_remark(above) && above.size() > 2 && !above[1].empty() && (is_missing(above[2]) || above[2].starts_with('#')))
    table.fail(row - 1, std::format("{} is not a number", quote(above[2])));
  const char mark = find_decimal_mark(table, row, std::array<std::size_t, 1>{2});
  std::vector<Entry> entries;
  for (; row < table.rows(); ++row) {
    const std::vector<std::string> cells = table.cells(row);
    if (is_remark(cells)) continue;
    if (cells.size() < 3) table.fail(row, "the row must have two names and a number");
    entries.push_back(
        {row, table.name_in(row, cells[0]), table.name_in(row, cells[1]), read_number(table, row, cells[2], mark)});
  }
  return entries;
}

/// Finds factors whatever their letter case.
class FactorPlaces {
 public:
  explicit FactorPlaces(const std::vector<std::string>& factors) {
    for (const std::string& factor : factors) places_.emplace(lowercase(factor), places_.size());
  }

  [[nodiscard]] bool has(const std::string& name) const { return places_.contains(lowercase(name)); }

  [[nodiscard]] std::size_t of(const Table& table, std::size_t row, const std::string& name) const {
    if (!has(name)) table.fail(row, std::format("{} is not among the factors of the covariance", quote(name)));
    return places_.at(lowercase(name));
  }

 private:
  std::map<std::string, std::size_t> places_;
};

/// Columns of words, and one of specific risk, may stand beside the factors'.
std::map<std::string, std::vector<double>> read_wide_exposures(const Table& table, std::size_t header,
                                                               const FactorPlaces& places, std::size_t factors) {
  const std::vector<std::string> headings = table.cells(header);
  const std::size_t asset = find_asset_column(headings).value_or(0);
  std::vector<std::size_t> columns(headings.size());
  std::iota(columns.begin(), columns.end(), 0);
  std::erase_if(columns, [&](std::size_t k) { return k == asset || heading_key(headings[k]).starts_with("spec"); });
  const char mark = find_decimal_mark(table, header + 1, columns);
  std::map<std::string, std::vector<double>> exposures;
  for (std::size_t row = header + 1; row < table.rows(); ++row) {
    std::vector<std::string> cells = table.cells(row);
    if (is_remark(cells)) continue;
    if (cells.size() > headings.size()) table.fail(row, "the row has more cells than the header");
    cells.resize(headings.size());
    const auto [own, is_new] = exposures.try_emplace(table.name_in(row, cells[asset]), factors);
    if (!is_new) table.fail(row, quote(cells[asset]) + " has a row already");
    for (const std::size_t k : columns) {
      if (!cells[k].empty() && (places.has(headings[k]) || is_number(cells[k])))
        own->second[places.of(table, header, headings[k])] = read_number(table, row, cells[k], mark);
    }
  }
  return exposures;
}

}  // namespace

NamedMatrix read_factor_covariance(const Table& table) {
  const std::vector<Entry> entries = read_entries(table);
  if (entries.empty()) return read_matrix(table);
  NamedMatrix matrix;
  for (const Entry& entry : entries) {
    if (entry.first == entry.second) matrix.assets.push_back(entry.first);
  }
  const FactorPlaces places(matrix.assets);
  const std::size_t count = matrix.assets.size();
  if (entries.size() < count * (count + 1) / 2)
    throw InvalidInput("INVALID_FILE", "{} lacks the covariance of some pair of its {} factors", table.name(), count);
  matrix.values.assign(count * count, NAN);
  for (const Entry& entry : entries) {
    const std::size_t i = places.of(table, entry.row, entry.first);
    const std::size_t j = places.of(table, entry.row, entry.second);
    matrix.values[i * count + j] = entry.value;
    if (std::isnan(matrix.values[j * count + i])) matrix.values[j * count + i] = entry.value;
  }
  return matrix;
}

std::map<std::string, std::vector<double>> read_exposures(const Table& table, const std::vector<std::string>& factors) {
  const FactorPlaces places(factors);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::vector<std::string> cells = table.cells(row);
    if (is_remark(cells)) continue;
    if (std::ranges::any_of(std::span(cells).subspan(1), is_number)) break;
    // A header is followed by numbers, so two rows in turn that name a factor are entries.
    const std::vector<std::string> next = table.cells(std::min(row + 1, table.rows() - 1));
    if (places.has(cells[1]) && next.size() > 1 && places.has(next[1])) break;
    if (std::ranges::any_of(cells, [&](const std::string& cell) { return places.has(cell); }))
      return read_wide_exposures(table, row, places, factors.size());
  }
  std::map<std::string, std::vector<double>> exposures;
  std::set<std::pair<std::string, std::size_t>> given;
  for (const Entry& entry : read_entries(table)) {
    const std::size_t place = places.of(table, entry.row, entry.second);
    if (!given.emplace(entry.first, place).second)
      table.fail(entry.row, std::format("{} has an exposure to {} already", quote(entry.first), quote(entry.second)));
    exposures.try_emplace(entry.first, factors.size()).first->second[place] = entry.value;
  }
  if (exposures.empty())
    throw InvalidInput("INVALID_FILE", "{}: no header names any factor of the covariance", table.name());
  return exposures;
}

std::map<std::string, double> read_specific_risk(const Table& table, double unit) {
  // The column is the one that is called specific, or else the other of two.
  std::string heading;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::vector<std::string> cells = table.cells(row);
    if (std::ranges::any_of(cells, is_number)) break;
    for (const std::string& cell : cells) {
      const std::string key = heading_key(cell);
      const bool named = key.starts_with("spec") || key.starts_with("idio") || key.starts_with("resid");
      if (named || (cells.size() == 2 && &cell == &cells[find_asset_column(cells) == 1U ? 0 : 1])) heading = key;
    }
  }
  if (heading.starts_with("total"))
    throw InvalidInput("INVALID_FILE", "{} has the total risk, and not the specific risk", table.name());
  const bool variances = heading.find("var") != std::string::npos;
  std::map<std::string, double> risks;
  for (const NamedValue& entry :
       read_named_rows(table, {heading.empty() ? "specificrisk" : std::string_view(heading)}, "specific risk")) {
    if (entry.value < 0) table.fail(entry.row, "a specific risk cannot be negative");
    const double risk = (variances ? std::sqrt(entry.value) : entry.value) * (entry.has_percent_sign ? 1 : unit);
    if (!risks.emplace(entry.name, risk).second) table.fail(entry.row, quote(entry.name) + " has a row already");
  }
  return risks;
}

}  // namespace ballast::files

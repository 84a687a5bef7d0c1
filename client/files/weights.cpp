#include "client/files/weights.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "client/files/headings.h"
#include "client/files/holdings.h"
#include "client/files/request_tables.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// Three weights written as 33.3% are this far from adding up. The server allows the same.
constexpr double kSumTolerance = 1e-3 + 1e-12;
/// No mandate allows weights that add up to more, so a larger sum was meant as a percentage.
constexpr double kLargestSumOfFractions = 4;
/// Funds publish their weights to a hundredth of a percent, or finer.
constexpr double kPublishedStep = 1e-4;

/// `whole` is what the numbers without a percent sign are out of: 1 or 100.
double fraction(const NamedValue& entry, double whole) {
  return entry.has_percent_sign ? entry.value : entry.value / whole;
}

double sum(const std::vector<NamedValue>& entries, double whole) {
  double total = 0;
  for (const NamedValue& entry : entries) total += fraction(entry, whole);
  return total;
}

std::optional<double> find_whole(const std::vector<NamedValue>& entries) {
  for (const double whole : {1.0, 100.0}) {
    if (std::abs(sum(entries, whole) - 1) <= kSumTolerance) return whole;
  }
  return std::nullopt;
}

bool is_cash(const std::string& name) {
  return heading_key(name) == "cash" || lowercase(name).starts_with("cash ");
}

/// `table` is null if the entries are not a file's.
Weights to_weights(const std::string& source, const std::vector<NamedValue>& entries, const Table* table = nullptr) {
  std::set<std::string> seen;
  for (const NamedValue& entry : entries) {
    if (seen.insert(is_cash(entry.name) ? "cash" : entry.name).second) continue;
    if (table != nullptr) table->fail(entry.row, quote(entry.name) + " is given twice; give each asset one row");
    throw InvalidInput("INVALID_ARGUMENT", "{}: {} is given twice", source, quote(entry.name));
  }
  const std::optional<double> whole = find_whole(entries);
  if (!whole) {
    const double total = sum(entries, std::abs(sum(entries, 1)) > kLargestSumOfFractions ? 100 : 1);
    throw InvalidInput("INVALID_TARGET", "{}: the weights add up to {}; with any cash they must add up to 100%", source,
                       percent(total));
  }
  Weights weights;
  for (const NamedValue& entry : entries)
    (is_cash(entry.name) ? weights.cash : weights.assets[entry.name]) = fraction(entry, *whole);
  return weights;
}

/// Nothing unless the text is NAME=NUMBER. A name may have an equals sign of its own, as GC=F has.
std::optional<NamedValue> parse_assignment(std::string_view text) {
  const std::size_t sign = text.rfind('=');
  if (sign == std::string_view::npos || sign == 0) return std::nullopt;
  const bool has_percent_sign = text.ends_with('%');
  if (has_percent_sign) text.remove_suffix(1);
  const std::optional<double> value = to_number(trim(text.substr(sign + 1)));
  if (!value) return std::nullopt;
  return NamedValue{.name = std::string(trim(text.substr(0, sign))),
                    .value = has_percent_sign ? *value / 100 : *value,
                    .has_percent_sign = has_percent_sign};
}

/// A missing file is told from an asset by its ending, since names such as BRK.B and BRK/B look like paths.
bool names_a_file(const std::string& text) {
  std::error_code unknown;
  const std::filesystem::file_status status = std::filesystem::status(text, unknown);
  return (std::filesystem::exists(status) && !std::filesystem::is_directory(status)) ||
         lowercase(text).ends_with(".csv");
}

bool lists_holdings(const Table& table) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto layout = find_layout(table.cells(row), {});
    if (!layout || layout->section != Section::positions) continue;
    return layout->has(Field::shares) && (layout->has(Field::weight) || layout->has(Field::value)) &&
           std::ranges::none_of(layout->headings, [](const auto& heading) { return matches(heading, "target*"); });
  }
  return false;
}

/// The rows' values give their weights, unless the published ones say otherwise: rounding makes many of those zero.
std::vector<NamedValue> find_fund_weights(const Table& table, const std::vector<HoldingsRow>& rows) {
  double total_value = 0;
  for (const HoldingsRow& row : rows) total_value += row.summand.value_or(NAN);
  std::vector<NamedValue> published, exact;
  std::set<std::string> currencies = {""};
  for (const HoldingsRow& row : rows) {
    currencies.insert(row.summand_currency.empty() ? row.currency : row.summand_currency);
    if (!row.weight && !(total_value > 0 && currencies.size() <= 2))
      table.fail(row.row, quote(row.asset) + " has no weight, and no values in one currency give it");
    exact.push_back({row.row, row.asset, row.summand.value_or(NAN) / total_value});
    published.push_back({row.row, row.asset, row.weight.value_or(exact.back().value)});
  }
  const double whole = sum(published, 1) > kLargestSumOfFractions ? 100 : 1;
  const auto agree = [&](const NamedValue& one, const NamedValue& other) {
    return std::abs(one.value - other.value / whole) <= kPublishedStep + kSumTolerance * std::abs(one.value);
  };
  if (std::ranges::equal(exact, published, agree)) return exact;
  // A long list may miss 100% by up to a point, through rounding and what the fund is owed.
  const double total = sum(published, whole);
  const bool adds_up = std::abs(total - 1) <= std::min(0.01, kSumTolerance + kPublishedStep * std::ssize(rows));
  for (NamedValue& entry : published) entry.value /= adds_up ? whole * total : 1;
  return published;
}

Weights read_fund(const Table& table) {
  HoldingsRows file = read_holdings_rows(table, Contents::fund, {});
  if (file.accounts.size() > 1) table.fail("has several accounts; keep one");
  check_totals(table, file);
  std::erase_if(file.rows, [](const auto& row) { return row.kind != RowKind::position && row.kind != RowKind::cash; });
  std::vector<NamedValue> entries = {{.name = "cash"}};
  std::vector<std::string> as_cash;
  for (auto row = file.rows.begin(); const NamedValue& entry : find_fund_weights(table, file.rows)) {
    // A right or an escrow that a takeover has left has no ticker, or a placeholder such as 2602335D.
    const bool is_unlisted = !row->has_symbol || matches(entry.name, "[0-9]?????*d");
    const bool is_remnant = is_unlisted && std::abs(entry.value) < kPublishedStep;
    const bool is_held = row->kind != RowKind::cash && row->instrument != Instrument::future && !is_remnant;
    is_held ? entries.push_back(entry) : as_cash.push_back(entry.name);
    entries[0].value += is_held ? 0 : entry.value;
    ++row;
  }
  if (!as_cash.empty()) file.notes.push_back("taken as cash: " + listed(as_cash));
  // A fund is often overdrawn by up to a point while its trades settle, which is no plan to borrow.
  if (const double overdraft = -entries[0].value; overdraft > 0 && overdraft < 0.01) {
    entries[0].value = 0;
    for (NamedValue& entry : entries) entry.value /= 1 + overdraft;
  }
  Weights weights = to_weights(table.name(), entries, &table);
  weights.notes = file.notes;
  return weights;
}

/// An asset can be called TOTAL. It is taken for one only if the weights add up with it.
std::vector<NamedValue> without_total(std::vector<NamedValue> entries) {
  const auto is_total = [](const NamedValue& entry) { return matches(entry.name, "total totals grandtotal sum"); };
  if (!find_whole(entries)) std::erase_if(entries, is_total);
  return entries;
}

DatedTable as_one_row(const Weights& weights) {
  DatedTable table{.cash = {weights.cash}, .notes = weights.notes};
  for (const auto& [asset, weight] : weights.assets) {
    table.assets.push_back(asset);
    table.values.push_back(weight);
  }
  return table;
}

}  // namespace

Weights read_weights(const Table& table) {
  if (lists_holdings(table)) return read_fund(table);
  std::vector<NamedValue> entries = read_named_rows(
      table, {"target", "targetweight", "targetallocation", "weight", "weights", "allocation", "percent"}, "weight");
  return to_weights(table.name(), without_total(std::move(entries)), &table);
}

Weights parse_weights(const std::string& source, const std::string& text) {
  if (names_a_file(text)) return read_weights(read_table(text));
  const std::vector<std::string> pieces = split(text, ',');
  std::vector<NamedValue> entries;
  for (const std::string& piece : pieces) {
    const std::optional<NamedValue> entry = parse_assignment(piece);
    if (!entry && pieces.size() == 1) return {.assets = {{piece, 1.0}}};
    if (!entry)
      throw InvalidInput("INVALID_ARGUMENT", "{}: {} is not ASSET=WEIGHT, as in SPY=0.6,AGG=0.4", source, quote(piece));
    entries.push_back(*entry);
  }
  return to_weights(source, entries);
}

DatedTable read_dated_weights(const Table& table, std::optional<DayOrder> order) {
  if (!has_dated_rows(table) || lists_holdings(table)) return as_one_row(read_weights(table));
  DatedRows file = read_dated_rows(table, order);
  std::vector<std::string> empty;
  for (const DatedRow& dated : file.rows) {
    if (dated.entries.empty()) empty.push_back(to_string(dated.date));
  }
  if (!empty.empty()) file.notes.push_back("skipped dates with no weight: " + listed(empty, 5));
  std::erase_if(file.rows, [](const DatedRow& dated) { return dated.entries.empty(); });
  std::vector<double> cash;
  for (DatedRow& dated : file.rows) {
    const std::string source =
        std::format("{}, line {} ({})", table.name(), table.line(dated.row), to_string(dated.date));
    const Weights weights = to_weights(source, without_total(std::exchange(dated.entries, {})), &table);
    for (const auto& [asset, weight] : weights.assets) dated.entries.push_back({dated.row, asset, weight});
    cash.push_back(weights.cash);
  }
  DatedTable result = tabulate(table, file);
  result.cash = std::move(cash);
  return result;
}

DatedTable parse_dated_weights(const std::string& source, const std::string& text, std::optional<DayOrder> order) {
  return names_a_file(text) ? read_dated_weights(read_table(text), order) : as_one_row(parse_weights(source, text));
}

}  // namespace ballast::files

#include "client/files/weights.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "client/files/headings.h"
#include "client/files/request_tables.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// Three weights written as 33.3% are this far from adding up. The server allows the same.
constexpr double kSumTolerance = 1e-3 + 1e-12;
/// No mandate allows weights that add up to more, so a larger sum was meant as a percentage.
constexpr double kLargestSumOfFractions = 4;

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

bool is_labelled_total(const NamedValue& entry) {
  const std::string key = heading_key(entry.name);
  return key == "total" || key == "totals" || key == "grandtotal" || key == "sum";
}

bool is_cash(const std::string& name) {
  return heading_key(name) == "cash" || lowercase(name).starts_with("cash ");
}

/// The first entry whose asset an earlier one has too.
const NamedValue* find_repeat(const std::vector<NamedValue>& entries) {
  std::set<std::string> seen;
  for (const NamedValue& entry : entries) {
    if (!seen.insert(is_cash(entry.name) ? "cash" : entry.name).second) return &entry;
  }
  return nullptr;
}

Weights to_weights(const std::string& source, const std::vector<NamedValue>& entries) {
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

}  // namespace

Weights read_weights(const Table& table) {
  std::vector<NamedValue> entries = read_named_rows(
      table, {"target", "targetweight", "targetallocation", "weight", "weights", "allocation", "percent"}, "weight");
  // An asset can be called TOTAL. It is taken for one only if the weights add up with it.
  if (!find_whole(entries)) std::erase_if(entries, is_labelled_total);
  if (const NamedValue* repeat = find_repeat(entries))
    table.fail(repeat->row, quote(repeat->name) + " is given twice; give each asset one row");
  return to_weights(table.name(), entries);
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
  if (const NamedValue* repeat = find_repeat(entries))
    throw InvalidInput("INVALID_ARGUMENT", "{}: {} is given twice", source, quote(repeat->name));
  return to_weights(source, entries);
}

}  // namespace ballast::files

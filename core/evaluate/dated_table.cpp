#include "core/evaluate/dated_table.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::evaluate {

void DatedTable::check(const char* name) const {
  const auto refuse = [&](const std::string& fault) {
    throw InvalidInput("INVALID_ARGUMENT", "the {} {}", name, fault).with("field", name);
  };
  if (std::ssize(values) != rows() * std::ssize(assets) || (!cash.empty() && std::ssize(cash) != rows()))
    refuse(std::format("has {} values for {} rows of {} assets, and {} of cash", values.size(), rows(), assets.size(),
                       cash.size()));
  if (empty() && !(dates.empty() && cash.empty())) refuse("has no assets");
  std::set<std::string> seen;
  for (const std::string& asset : assets) {
    if (!seen.insert(asset).second) refuse(std::format("names {} twice", quote(asset)));
  }
  if (const auto fall = std::ranges::adjacent_find(dates, std::greater_equal()); fall != dates.end())
    refuse(std::format("has {} after {}; its dates must rise", to_string(fall[1]), to_string(fall[0])));
  if (std::ranges::any_of(values, [](double value) { return std::isinf(value); })) refuse("has an infinite value");
}

Index DatedTable::row_on(Date date) const {
  return dates.empty() ? 0 : std::ranges::upper_bound(dates, date) - dates.begin() - 1;
}

std::map<std::string, double> DatedTable::cells(Index row) const {
  std::map<std::string, double> found;
  for (Index i = 0; i < std::ssize(assets); ++i) {
    if (const double value = values[row * std::ssize(assets) + i]; !std::isnan(value)) found[assets[i]] = value;
  }
  return found;
}

DatedTable fixed_table(const std::map<std::string, double>& values, double cash) {
  DatedTable table;
  for (const auto& [asset, value] : values) {
    table.assets.push_back(asset);
    table.values.push_back(value);
  }
  if (cash != 0) table.cash = {cash};
  return table;
}

}  // namespace ballast::evaluate

#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/base/date.h"
#include "core/base/matrix.h"

namespace ballast::evaluate {

/// The DatedTable message documents each field.
struct DatedTable {
  std::vector<std::string> assets;
  std::vector<Date> dates;
  std::vector<double> values;
  std::vector<double> cash;

  [[nodiscard]] bool empty() const { return assets.empty(); }
  [[nodiscard]] Index rows() const { return std::max<Index>(std::ssize(dates), 1); }

  /// Throws InvalidInput, with `name` as the field, unless the sizes agree, no asset is repeated, the dates rise and no
  /// value is infinite.
  void check(const char* name) const;

  /// The row that is in force on `date`, or -1 before the first.
  [[nodiscard]] Index row_on(Date date) const;
  /// The row's cells that are not empty, by asset.
  [[nodiscard]] std::map<std::string, double> cells(Index row) const;
  [[nodiscard]] double cash_in(Index row) const { return cash.empty() ? 0 : cash[row]; }
};

/// A table of one row, which is always in force.
[[nodiscard]] DatedTable fixed_table(const std::map<std::string, double>& values, double cash = 0);

}  // namespace ballast::evaluate

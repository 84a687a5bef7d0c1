#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "client/files/table.h"
#include "core/base/date.h"

// The small tables that go with a request. Each reader throws InvalidInput, naming the line.
namespace ballast::files {

/// The cell's number under that decimal mark, divided by 100 if it has a percent sign.
[[nodiscard]] double read_number(const Table& table, std::size_t row, std::string_view cell, char mark);

struct NamedValue {
  std::size_t row = 0;
  std::string name;
  double value = 0;  ///< Already divided by 100 if it has a percent sign.
  bool has_percent_sign = false;
};

/// Every row that has a name and a number. With more than two columns, the number's is headed by one of `keys`.
/// Messages call the number `what`.
[[nodiscard]] std::vector<NamedValue> read_named_rows(const Table& table, std::initializer_list<std::string_view> keys,
                                                      std::string_view what);

/// Those rows by asset, for a table such as one of lots. A row that totals the others is skipped.
[[nodiscard]] std::map<std::string, double> read_named_values(const Table& table,
                                                              std::initializer_list<std::string_view> keys);

/// Reads `asset,lot`: each board lot in shares.
[[nodiscard]] std::map<std::string, double> read_lots(const Table& table);

struct Quote {
  double price = 0;
  std::string currency;  ///< Empty unless the file names it.

  bool operator==(const Quote&) const = default;
};

struct QuotesFile {
  std::map<std::string, Quote> quotes;
  std::vector<std::string> unused;  ///< The headings of the columns that were not used.
};

/// Reads `asset,price`. Without a price, the middle of the bid and the ask is taken. A quote that is dated over four
/// days before the decision is refused.
[[nodiscard]] QuotesFile read_quotes(const Table& table, Date decision);

struct NamedMatrix {
  std::vector<std::string> assets;
  std::vector<double> values;  ///< Row by row, with the rows in the columns' order.
};

/// A square table with the assets across the top and, in any order, down the side.
[[nodiscard]] NamedMatrix read_matrix(const Table& table);

/// A portfolio's assets on each line.
[[nodiscard]] std::vector<std::vector<std::string>> read_portfolios(const Table& table);

}  // namespace ballast::files

#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

#include "client/files/table.h"

// The small tables that go with a request. Each reader throws InvalidInput, naming the line.
namespace ballast::files {

/// An asset and a number on each row, such as quotes. With more than two columns, the number's is headed by one of
/// `keys`. A number with a percent sign is divided by 100. A row that totals the others is skipped.
[[nodiscard]] std::map<std::string, double> read_named_values(const Table& table,
                                                              std::initializer_list<std::string_view> keys);

struct NamedMatrix {
  std::vector<std::string> assets;
  std::vector<double> values;  ///< Row by row, with the rows in the columns' order.
};

/// A square table with the assets across the top and, in any order, down the side.
[[nodiscard]] NamedMatrix read_matrix(const Table& table);

/// A portfolio's assets on each line.
[[nodiscard]] std::vector<std::vector<std::string>> read_portfolios(const Table& table);

}  // namespace ballast::files

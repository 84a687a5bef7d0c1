#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/files/table.h"

namespace ballast::files {

struct Position {
  std::string asset;
  double amount;  ///< Shares, negative for a sale or a short position; or a weight, as a fraction.
  std::optional<double> price;
};

struct HoldingsFile {
  std::vector<Position> positions;
  bool weights = false;
  std::optional<double> cash;  ///< The sum of the cash rows, if there are any.
  std::string account;
  std::vector<std::string> notes;  ///< What was taken as cash, and what was skipped.
};

/// Reads `asset,shares`, `asset,weight`, a broker's export of positions, or a file of orders. `account` picks one
/// where there are several. Throws InvalidInput, naming the line, for any row that it cannot account for.
[[nodiscard]] HoldingsFile read_holdings(const Table& table, const std::string& account = {});

}  // namespace ballast::files

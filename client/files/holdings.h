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

/// Reads the orders that are still working for the account and the portfolio of these names, either of which may be
/// empty. Throws InvalidInput if the file says that its orders are another's, and as `read_holdings` does.
[[nodiscard]] HoldingsFile read_open_orders(const Table& table, const std::string& account,
                                            const std::string& portfolio);

}  // namespace ballast::files

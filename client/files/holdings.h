#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/files/holdings_rows.h"

// One account's positions and cash, from the rows of a file. What a price means is settled on the server.
namespace ballast::files {

struct HoldingsFile {
  std::vector<HoldingsRow> positions;
  bool weights = false;
  std::map<std::string, double> cash;  ///< By ISO code, and under an empty one where the file names no currency.
  std::string account;
  std::optional<Date> date;        ///< The day on which the file says that it was true.
  std::vector<std::string> notes;  ///< What was taken as cash, what was skipped, and the columns that were not used.
};

struct HoldingsOptions {
  std::string account;  ///< Picks one where there are several, by its whole name or by whole words of it.
  ColumnChoices columns;
};

/// Compares rows with those that add them up. Lots must add up to their position, or stand for it if it has no row. A
/// total must be within 1% of the rows since the last total, of its account, of the file, or of the totals before it.
void check_totals(const Table& table, HoldingsRows& file);

/// Reads `asset,shares`, `asset,weight` or a broker's export of positions. Throws InvalidInput, naming the line, for a
/// row that it cannot account for, and where rows disagree with their total or lots with their position.
[[nodiscard]] HoldingsFile read_holdings(const Table& table, const HoldingsOptions& options = {});

/// Reads what is still to be filled of the orders of the account or the portfolio, either of whose names may be empty.
/// Throws InvalidInput if the file says that its orders are another's, and as `read_holdings` does.
[[nodiscard]] HoldingsFile read_open_orders(const Table& table, const HoldingsOptions& options,
                                            const std::string& portfolio);

}  // namespace ballast::files

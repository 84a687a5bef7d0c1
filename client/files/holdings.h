#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/files/holdings_layout.h"
#include "client/files/table.h"
#include "core/base/date.h"

// One account's positions and cash, from the rows of a file. What a price means is settled on the server.
namespace ballast::files {

enum class Contents : std::uint8_t { holdings, orders, fund };

/// `base_cash` restates all the cash in one currency, and `aside` counts only towards a total. `stated_cash` and
/// `stated_total` are labelled outside the table. A `conditional` order waits for a trigger.
enum class RowKind : std::uint8_t {
  position,
  lot,
  cash,
  base_cash,
  aside,
  total,
  stated_cash,
  stated_total,
  conditional
};

/// What a row states. Its value is without accrued interest, and each currency is empty unless the file names it.
struct HoldingsRow {
  RowKind kind = RowKind::position;
  std::size_t row = 0;
  std::size_t header = 0;  ///< The row of its section's header.
  std::string account, asset;
  bool has_symbol = false;  ///< If not, `asset` is an identifier or a description.
  Instrument instrument = Instrument::unspecified;
  double amount = 0;  ///< The shares, or failing them the weight; negative for a sale or a short position.
  std::optional<double> shares, weight, price, value, multiplier, accrued;
  std::optional<double> summand;  ///< The value in the column that the file's totals add up.
  std::string currency, value_currency, summand_currency;
  bool has_dollar_sign = false;
};

struct HoldingsRows {
  std::vector<HoldingsRow> rows;
  bool weights = false;
  std::map<std::string, std::string> accounts;  ///< Each account's other name, if it has one.
  std::string merged_accounts;                  ///< The accounts, if the broker has added up several.
  std::optional<Date> date;
  std::vector<std::string> notes;
};

/// Says what each row is, without comparing one with another. Throws InvalidInput, naming the line, if it cannot.
[[nodiscard]] HoldingsRows read_holdings_rows(const Table& table, Contents contents, const ColumnChoices& choices);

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
  std::string base_currency;  ///< If the user names one. A column of values may have been converted to it.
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

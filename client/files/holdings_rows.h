#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "client/files/holdings_layout.h"
#include "client/files/table.h"
#include "core/base/date.h"

// Says what each row of a holdings file is, without comparing one row with another.
namespace ballast::files {

enum class Contents : std::uint8_t { holdings, orders, fund };

/// `base_cash` restates all the cash in one currency, and `aside` counts only towards a total.
enum class RowKind : std::uint8_t { position, lot, cash, base_cash, aside, total };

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

/// Throws InvalidInput, naming the line, for a row that it cannot account for.
[[nodiscard]] HoldingsRows read_holdings_rows(const Table& table, Contents contents, const ColumnChoices& choices);

}  // namespace ballast::files

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/files/dates.h"
#include "client/files/request_tables.h"
#include "client/files/table.h"

// Numbers by date and asset: a signal, or weights that change.
namespace ballast::files {

/// What a file gives for one date. An asset whose cell is empty has no entry.
struct DatedRow {
  Date date;
  std::size_t row = 0;  ///< The first of the table that has this date.
  std::vector<NamedValue> entries;
};

struct DatedRows {
  std::vector<DatedRow> rows;      ///< In order of date.
  std::vector<std::string> notes;  ///< What was not used.
};

/// The same numbers with a column for each asset, as the server takes them.
struct DatedTable {
  std::vector<std::string> assets;  ///< In order of name. Each has a value on some date.
  std::vector<Date> dates;          ///< Rising. With none there is one row, which is always in force.
  std::vector<double> values;       ///< Row by row, and NaN for an empty cell.
  std::vector<double> cash;         ///< For weights, each row's.
  std::vector<std::string> notes;
};

/// Whether dates run down a column of the table.
[[nodiscard]] bool has_dated_rows(const Table& table);

/// Reads `date,ASSET,…` or `date,asset,value`, with the rows in any order. Throws InvalidInput, naming the line, for
/// anything that cannot be read with certainty, and for a date or an asset on a date that is given twice.
[[nodiscard]] DatedRows read_dated_rows(const Table& table, std::optional<DayOrder> order = {});

/// Throws InvalidInput if `table`, from which the rows come, has no value or more cells than a request can carry.
[[nodiscard]] DatedTable tabulate(const Table& table, const DatedRows& file);

/// Reads annual expected returns, which are fractions unless they have a percent sign.
[[nodiscard]] DatedTable read_signal(const Table& table, std::optional<DayOrder> order = {});

}  // namespace ballast::files

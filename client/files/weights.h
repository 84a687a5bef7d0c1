#pragma once

#include <map>
#include <string>
#include <vector>

#include "client/files/dated_table.h"
#include "client/files/table.h"

// A model portfolio or a benchmark, as people write one.
namespace ballast::files {

/// Fractions, which with the cash add up to one to within rounding.
struct Weights {
  std::map<std::string, double> assets;
  double cash = 0;
  std::vector<std::string> notes;  ///< Of a fund's holdings: what was taken as cash, and what was not used.
};

/// Reads `asset,weight`, with or without a row for cash and one for the total. Numbers without a percent sign are
/// fractions, or percentages if that is how they add up. Throws InvalidInput, naming the line, for an asset that is
/// given twice; and with their sum for weights that do not add up. A file with a column of shares, and none
/// headed as a target, is read as the list of holdings that a fund publishes.
[[nodiscard]] Weights read_weights(const Table& table);

/// Reads one asset's name, a list such as `SPY=0.6,AGG=0.4`, or the name of a file for `read_weights`. The same rules
/// hold for the list as for a file. `source` says in messages where the text came from.
[[nodiscard]] Weights parse_weights(const std::string& source, const std::string& text);

/// Reads weights that change, as `read_dated_rows` does, and holds each date's to the rules of `read_weights`. A date
/// with no weight at all is skipped. A table that `read_weights` takes gives one row and no dates.
[[nodiscard]] DatedTable read_dated_weights(const Table& table, std::optional<DayOrder> order = {});

/// As `parse_weights`, with a file for `read_dated_weights`.
[[nodiscard]] DatedTable parse_dated_weights(const std::string& source, const std::string& text,
                                             std::optional<DayOrder> order = {});

}  // namespace ballast::files

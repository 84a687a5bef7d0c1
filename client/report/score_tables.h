#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ballast/v1/backtest.pb.h"

// A backtest's tables, with the words that explain them. The terminal and the report both show these.
namespace ballast::report {

/// Stands for a figure that does not exist, such as a ratio with no denominator.
inline constexpr std::string_view kMissing = "n/a";

/// How one field of StrategyResult is shown.
struct Score {
  std::string_view field;
  std::string_view heading;
  std::string_view meaning;  ///< One line.
  bool percent;
  int decimals;
};

struct Column {
  std::string heading;
  std::string meaning;  ///< Empty if the heading says it all.
};

struct Table {
  std::string id;
  std::string title;
  std::vector<Column> columns;
  /// In the order of `entries_of`: the entry's name, and then a cell for each column.
  std::vector<std::vector<std::string>> rows;
};

/// The scores that mean something for this result, in the order of its tables.
[[nodiscard]] std::vector<Score> scores_of(const v1::BacktestResult& result);

/// The tables of scores, worst falls, calendar years and crises, less any for which the result has nothing.
[[nodiscard]] std::vector<Table> score_tables(const v1::BacktestResult& result);

/// As "-3.2%" or "0.851". What rounds to zero has no sign, and what is not finite is kMissing.
[[nodiscard]] std::string format_figure(double value, bool percent, int decimals);

}  // namespace ballast::report

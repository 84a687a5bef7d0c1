#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/files/dates.h"
#include "client/files/table.h"

namespace ballast::files {

/// What the user says of a price file, to settle what it leaves open.
struct PriceOptions {
  std::string asset;         ///< For a file of one asset; by default the file's name.
  std::string price_column;  ///< The heading of the adjusted close.
  std::string rates_for;     ///< The series are currencies, in units for one of this.
  bool wide = false;         ///< Every column is an asset, even if it is called Low or Open.
  bool indicator = false;
  bool in_percent = false;  ///< The values are rates in percent, so a percent sign changes nothing.
  std::optional<bool> price_only;
  std::optional<DayOrder> day_order;
  std::optional<char> decimal_mark;
};

/// What a column can hold of one asset.
enum PriceField : std::uint8_t { kAdjusted, kClose, kVolume, kDividend, kGain, kSplit, kReturn, kPriceFields };

/// The columns of one asset. There is an adjusted close, a close, or both.
struct PriceColumns {
  std::string asset;  ///< Empty if each row names its own.
  std::array<std::optional<std::size_t>, kPriceFields> columns;
  std::optional<bool> price_only;
  std::string currency;  ///< From a row of units.
  bool is_crsp = false;  ///< A negative close is then a midpoint of bid and ask, and codes stand for missing returns.
};

struct PriceLayout {
  std::size_t first_row = 0;  ///< The first row of data.
  std::size_t width = 0;      ///< The number of cells in the header.
  std::size_t date = 0;       ///< The column of dates.
  bool serial_dates = false;  ///< Whether a date may be a spreadsheet's day count or a Unix time.
  bool is_wide = false;       ///< Whether each asset has one column, of adjusted closes.
  std::optional<std::size_t> asset;
  std::optional<std::size_t> currency;
  std::vector<PriceColumns> price_columns;
  std::size_t titles = 0;           ///< The number of rows above the header.
  std::vector<std::string> unused;  ///< The headings of the columns that are not read.
  std::string description;          ///< The layout in words, for the user to check.
};

/// The column that is headed as one of dates.
[[nodiscard]] std::optional<std::size_t> find_date_column(const std::vector<std::string>& headings);

/// Recognises a wide, long or single-asset table, or one with several fields of several assets. Throws, naming the flag
/// that settles it, where the price column cannot be told.
[[nodiscard]] PriceLayout find_layout(const Table& table, const PriceOptions& options);

}  // namespace ballast::files

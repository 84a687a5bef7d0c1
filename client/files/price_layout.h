#pragma once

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
  bool wide = false;         ///< Every column is an asset, even if it is called Low or Open.
  bool indicator = false;
  std::optional<bool> price_only;
  std::optional<DayOrder> day_order;
  std::optional<char> decimal_mark;
};

/// Where one asset's figures stand in each row. There is an adjusted close, a close, or both.
struct Source {
  std::string asset;  ///< Empty if each row names its own.
  std::optional<std::size_t> adjusted;
  std::optional<std::size_t> close;
  std::optional<std::size_t> dividend;
  std::optional<std::size_t> split;
  std::optional<bool> price_only;
};

struct PriceLayout {
  std::size_t first_row = 0;  ///< Of data.
  std::size_t width = 0;      ///< Of the header.
  std::size_t date = 0;
  bool serial_dates = false;
  std::optional<std::size_t> asset;
  std::optional<std::size_t> currency;
  std::vector<Source> sources;
  std::size_t titles = 0;   ///< Rows above the header.
  std::string description;  ///< In words.
};

/// Recognises a wide, long, single-asset or three-row-header table. Throws, naming the flag that settles it, where the
/// price column cannot be told.
[[nodiscard]] PriceLayout find_layout(const Table& table, const PriceOptions& options);

}  // namespace ballast::files

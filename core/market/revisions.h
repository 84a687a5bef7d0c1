#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/market/history.h"

// Each function works out what a new revision would change, and changes nothing itself.
namespace ballast::market {

/// A series as a caller sent it.
struct Incoming {
  std::string name;
  Kind kind = Kind::asset;
  std::string currency;            ///< Empty keeps what is stored.
  std::optional<bool> price_only;  ///< Unset where the source does not say: as stored, or else total return.
  std::vector<Row> rows;           ///< In any order; exact repeats are allowed.
};

/// What an import does to one series.
struct Imported {
  SeriesInfo info;
  Date first;
  Date last;
  int added = 0;
  int corrected = 0;
  int unchanged = 0;
  double rescaled = 1;  ///< The factor applied to the stored history.
  std::vector<Alert> new_alerts;
};

struct ImportPlan {
  std::vector<Change> changes;  ///< Empty if everything is stored already.
  std::vector<Imported> series;
};

/// Throws InvalidInput unless the name can be a series'.
void check_asset_name(const std::string& name);

/// Joins each series to its history, or with `replace` puts it in its history's place, and looks for bad prices.
/// Throws InvalidInput, naming the asset and date, for what cannot be stored.
[[nodiscard]] ImportPlan plan_import(const PriceHistory& history, std::vector<Incoming> incoming, bool replace,
                                     Date today);

/// Accepts as real the alerts of `asset` (of every asset if empty) on `date` (or all that hold it).
[[nodiscard]] std::vector<Change> plan_acceptance(const PriceHistory& history, const std::string& asset,
                                                  std::optional<Date> date);

[[nodiscard]] std::vector<Change> plan_rename(const PriceHistory& history, const std::string& from,
                                              const std::string& to);

/// Puts back what the revision between `before` and `after` changed. Throws Refused if it has changed again since.
[[nodiscard]] std::vector<Change> plan_undo(const PriceHistory& history, const PriceHistory& before,
                                            const PriceHistory& after);

}  // namespace ballast::market

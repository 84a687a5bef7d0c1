#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/market/history.h"

// The ways in which the price history is revised. Each function works out what a new revision would change, and changes
// nothing itself.
namespace ballast::market {

/// A series as a caller sent it, before it is checked and joined to what is stored.
struct SeriesToImport {
  std::string name;
  Kind kind = Kind::asset;
  std::string currency;            ///< If empty, the stored currency is kept.
  std::optional<bool> price_only;  ///< If unset, it is as stored, or false for a new series.
  std::vector<Row> rows;           ///< In any order; exact repeats are allowed.
};

/// What an import does to one series.
struct ImportSummary {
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
  std::vector<ImportSummary> series;
};

/// Throws InvalidInput unless a series may have this name.
void check_asset_name(const std::string& name);

/// Joins each series to its history, or with `replace` puts it in its history's place, and looks for bad prices.
/// Throws InvalidInput, naming the asset and date, for what cannot be stored.
[[nodiscard]] ImportPlan plan_import(const PriceHistory& history, std::vector<SeriesToImport> incoming, bool replace,
                                     Date today);

/// Marks alerts as accepted: those of `asset`, or of every asset if it is empty. With a `date`, only the alerts of
/// that date are accepted; without one, all jumps and flat stretches are.
[[nodiscard]] std::vector<Change> plan_acceptance(const PriceHistory& history, const std::string& asset,
                                                  std::optional<Date> date);

/// Gives a series another name. Throws Conflict if the name is taken.
[[nodiscard]] std::vector<Change> plan_rename(const PriceHistory& history, const std::string& from,
                                              const std::string& to);

/// Puts back what the revision between `before` and `after` changed. Throws Refused if it has changed again since.
[[nodiscard]] std::vector<Change> plan_undo(const PriceHistory& history, const PriceHistory& before,
                                            const PriceHistory& after);

}  // namespace ballast::market

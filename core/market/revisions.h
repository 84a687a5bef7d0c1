#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/market/history.h"

// The ways in which the price history is revised. Each function works out what a new revision would change, and changes
// nothing itself.
namespace ballast::market {

/// What a source states of one date beside its prices.
struct CorporateAction {
  Date date;
  double dividend = 0;        ///< The cash paid for each share, with any distribution of capital gains.
  double split = 1;           ///< The new shares for each old one.
  double total_return = NAN;  ///< Since the row before. If it is given, it stands for the other two.
};

/// A series as a caller sent it, before it is checked and joined to what is stored.
struct SeriesToImport {
  std::string name;
  Kind kind = Kind::asset;
  std::string currency;              ///< If empty, the stored currency is kept.
  std::optional<bool> price_only;    ///< If unset, it is as stored, or false for a new series.
  std::vector<Row> rows;             ///< In any order; exact repeats are allowed.
  std::optional<double> multiplier;  ///< If unset, the stored multiplier is kept.
  Dating dating = Dating::unstated;  ///< If unstated, it is as stored.
  bool kind_from_name = false;       ///< Whether an asset that is named as a currency pair is an exchange rate.
  std::vector<CorporateAction> actions;
  bool lists_dividends = false;    ///< Whether `actions` has every dividend on the dates of the rows.
  bool needs_adjustment = false;   ///< Whether the adjusted closes are still copies of the plain ones.
  std::vector<std::string> notes;  ///< What the import has made of the series so far.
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
  std::vector<std::string> notes;
};

struct ImportPlan {
  std::vector<Change> changes;  ///< Empty if everything is stored already.
  std::vector<ImportSummary> series;
};

/// What to do with daily prices that fall on Sundays and never on Fridays.
enum class SundayDates : std::uint8_t { ask, shift, as_written };

/// Throws InvalidInput unless a series may have this name.
void check_asset_name(const std::string& name);

/// Joins each series to its history, or with `replace` puts it in its history's place, and looks for bad prices.
/// Throws InvalidInput, naming the asset and date, for what cannot be stored.
[[nodiscard]] ImportPlan plan_import(const PriceHistory& history, std::vector<SeriesToImport> incoming, bool replace,
                                     Date today, SundayDates sundays = SundayDates::ask);

/// Adds a further piece of the same series. Throws InvalidInput if the two contradict each other.
void append_piece(SeriesToImport& series, SeriesToImport piece);

/// Marks alerts as accepted: those of `asset`, or of every asset if it is empty. With a `date`, only the alerts of
/// that date are accepted; without one, all jumps and flat stretches are. A possible change of unit is never accepted:
/// naming its asset throws Refused.
[[nodiscard]] std::vector<Change> plan_acceptance(const PriceHistory& history, const std::string& asset,
                                                  std::optional<Date> date);

/// Ends the quarantine of an asset whose prices moved a hundredfold. If `unit_changed`, its currency or multiplier
/// changes so that a share is worth what it was; otherwise its shares were split. Throws NotFound if it has no such
/// alert.
[[nodiscard]] std::vector<Change> plan_unit_settlement(const PriceHistory& history, const std::string& asset,
                                                       bool unit_changed);

/// What a user declares of stored series. What is not given stays as it is.
struct Declaration {
  std::string currency;
  std::optional<double> multiplier;
  Dating dating = Dating::unstated;
};

/// No price is converted. A declaration that accounts for a hundredfold move of the prices ends their quarantine.
[[nodiscard]] std::vector<Change> plan_declaration(const PriceHistory& history, const std::vector<std::string>& assets,
                                                   const Declaration& declaration, Date today);

/// Gives a series another name. Throws Conflict if the name is taken.
[[nodiscard]] std::vector<Change> plan_rename(const PriceHistory& history, const std::string& from,
                                              const std::string& to);

/// Puts back what the revision between `before` and `after` changed. Throws Refused if it has changed again since.
[[nodiscard]] std::vector<Change> plan_undo(const PriceHistory& history, const PriceHistory& before,
                                            const PriceHistory& after);

}  // namespace ballast::market

#include <algorithm>
#include <set>
#include <utility>

#include "core/base/errors.h"
#include "core/market/currency_pairs.h"
#include "core/market/dating.h"
#include "core/market/download_alerts.h"
#include "core/market/quality.h"
#include "core/market/restatement.h"
#include "core/market/revisions.h"
#include "core/market/units.h"

namespace ballast::market {
namespace {

std::span<const Row> rows_of(const SeriesPtr& series) {
  return series ? series->stored_rows() : std::span<const Row>();
}

bool same_series(const SeriesPtr& a, const SeriesPtr& b) {
  return a == b || (a && b && a->info() == b->info() && difference(rows_of(a), rows_of(b)).empty());
}

/// Accepts the alerts of a date, or without one the jumps and flat stretches. Returns whether there were any. A spike
/// is put back only if it is named by its date, and a split or an unadjusted stretch only if no bad price shares that
/// date.
bool accept_alerts(std::vector<Alert>& alerts, std::optional<Date> date) {
  const bool names_bad_price =
      std::ranges::any_of(alerts, [&](const Alert& alert) { return alert.date == date && is_quality_alert(alert); });
  bool found = false;
  for (Alert& alert : alerts) {
    const bool chosen = date ? alert.date == date && is_quality_alert(alert) == names_bad_price
                             : alert.kind == AlertKind::jump || alert.kind == AlertKind::flat;
    if (chosen) found = alert.accepted = true;
  }
  return found;
}

void declare_dating(SeriesInfo& info, std::vector<Row>& rows, Dating dating, Date today) {
  if (dating == Dating::unstated || dating == info.dating) return;
  if (info.frequency == Frequency::daily) {
    throw InvalidInput("INVALID_ARGUMENT", "{} has daily prices, and only weekly and monthly ones have a dating",
                       info.name)
        .with("asset", info.name);
  }
  if (info.dating == Dating::period_start) {
    throw Refused("INCOMPATIBLE_SERIES",
                  "the dates of {} have been moved to each period's end; undo that revision, or import it afresh",
                  info.name)
        .with("asset", info.name);
  }
  info.dating = dating;
  if (dating == Dating::period_start) move_to_period_ends(info, rows, today);
}

Change declare(const Series& series, const Declaration& declaration, Date today) {
  SeriesInfo info = series.info();
  std::vector<Row> rows(series.stored_rows().begin(), series.stored_rows().end());
  check_multiplier(info.name, info.kind, declaration.multiplier);
  if (declaration.multiplier) info.multiplier = declaration.multiplier;
  info.currency = declared_currency(info.name, declaration.currency, info.currency);
  if (info.kind == Kind::exchange_rate && info.currency != series.info().currency) {
    throw InvalidInput("NOT_AN_ASSET", "{} is an exchange rate, whose name gives its currency", info.name)
        .with("asset", info.name);
  }
  const bool explains_move = std::ranges::any_of(info.alerts, [&](const Alert& alert) {
    return is_unsettled_unit(alert) && (declaration.multiplier || currency_explains(declaration.currency, alert.ratio));
  });
  if (explains_move) settle_unit_alerts(info, rows, true);
  declare_dating(info, rows, declaration.dating, today);
  return {.info = std::move(info), .rows = difference(series.stored_rows(), rows)};
}

}  // namespace

std::vector<Change> plan_acceptance(const PriceHistory& history, const std::string& asset, std::optional<Date> date) {
  if (!asset.empty()) {
    const SeriesPtr series = history.get(asset);
    if (std::ranges::any_of(series->info().alerts, is_unsettled_unit))
      require_not_quarantined(*series, series->rows().back().date);
  }
  std::vector<Change> changes;
  bool found = false;
  for (const auto& [name, series] : history.series()) {
    if (!asset.empty() && name != asset) continue;
    SeriesInfo info = series->info();
    found = accept_alerts(info.alerts, date) || found;
    if (info != series->info()) changes.push_back({.info = std::move(info)});
  }
  if (!found && !asset.empty()) {
    throw NotFound("UNKNOWN_ALERT", "{} has no alert{}", asset, date ? " on " + ballast::to_string(*date) : "")
        .with("asset", asset);
  }
  return changes;
}

std::vector<Change> plan_unit_settlement(const PriceHistory& history, const std::string& asset, bool unit_changed) {
  const SeriesPtr series = history.get(asset);
  SeriesInfo info = series->info();
  if (std::ranges::none_of(info.alerts, is_unsettled_unit))
    throw NotFound("UNKNOWN_ALERT", "{} has no alert about its unit", asset).with("asset", asset);
  for (const Alert& alert : series->info().alerts) {
    if (unit_changed && is_unsettled_unit(alert)) follow_unit_change(info, alert.ratio);
  }
  std::vector<Row> rows(series->stored_rows().begin(), series->stored_rows().end());
  settle_unit_alerts(info, rows, unit_changed);
  return {Change{.info = std::move(info), .rows = difference(series->stored_rows(), rows)}};
}

std::vector<Change> plan_declaration(const PriceHistory& history, const std::vector<std::string>& assets,
                                     const Declaration& declaration, Date today) {
  if (assets.empty()) throw InvalidInput("NO_ASSETS", "no assets are named; give at least one");
  if (declaration.currency.empty() && !declaration.multiplier && declaration.dating == Dating::unstated)
    throw InvalidInput("NOTHING_DECLARED", "give a currency, a multiplier or a dating");
  std::vector<Change> changes;
  for (const std::string& name : std::set(assets.begin(), assets.end())) {
    const SeriesPtr series = history.get(name);
    if (Change change = declare(*series, declaration, today); change.info != series->info())
      changes.push_back(std::move(change));
  }
  return changes;
}

std::vector<Change> plan_rename(const PriceHistory& history, const std::string& from, const std::string& to) {
  SeriesInfo info = history.get(from)->info();
  check_asset_name(to);
  info.name = info.kind == Kind::exchange_rate ? require_currency_pair(to) : to;
  if (info.kind == Kind::exchange_rate) info.currency = info.name.substr(3);
  if (history.find(info.name)) {
    throw Conflict("NAME_TAKEN", "there is already a series called {}; rename that one first", info.name)
        .with("asset", info.name);
  }
  return {{.info = std::move(info)}};
}

std::vector<Change> plan_undo(const PriceHistory& history, const PriceHistory& before, const PriceHistory& after) {
  std::vector<Change> changes;
  for (std::int64_t id = 1; id <= after.last_id(); ++id) {
    const SeriesPtr original = before.find(id);
    const SeriesPtr revised = after.find(id);
    const SeriesPtr current = history.find(id);
    if (same_series(original, revised)) continue;
    const SeriesInfo& info = (original ? original : revised)->info();
    const SeriesPtr namesake = history.find(info.name);
    if (!same_series(revised, current) || (namesake && namesake->info().id != id)) {
      throw Refused("CHANGED_SINCE", "{} has changed again since revision {}; undo the later revisions first",
                    info.name, after.revision())
          .with("asset", info.name);
    }
    changes.push_back({.info = info, .rows = difference(rows_of(current), rows_of(original))});
  }
  return changes;
}

}  // namespace ballast::market

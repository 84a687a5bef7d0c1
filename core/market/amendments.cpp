#include <tuple>

#include "core/base/errors.h"
#include "core/market/restatement.h"
#include "core/market/revisions.h"

namespace ballast::market {
namespace {

std::span<const Row> rows_of(const SeriesPtr& series) {
  return series ? series->stored_rows() : std::span<const Row>();
}

bool same_series(const SeriesPtr& a, const SeriesPtr& b) {
  return a == b || (a && b && a->info() == b->info() && difference(rows_of(a), rows_of(b)).empty());
}

}  // namespace

std::vector<Change> plan_acceptance(const PriceHistory& history, const std::string& asset, std::optional<Date> date) {
  if (!asset.empty()) std::ignore = history.get(asset);
  std::vector<Change> changes;
  bool found = false;
  for (const auto& [name, series] : history.series()) {
    if (!asset.empty() && name != asset) continue;
    SeriesInfo info = series->info();
    for (Alert& alert : info.alerts) {
      // A spike that reversed is put back only if it is named by its date.
      if (date ? alert.date != *date : alert.kind == AlertKind::spike) continue;
      found = alert.accepted = true;
    }
    if (info != series->info()) changes.push_back({.info = std::move(info)});
  }
  if (!found && !asset.empty()) {
    throw NotFound("UNKNOWN_ALERT", "{} has no alert{}", asset, date ? " on " + ballast::to_string(*date) : "")
        .with("asset", asset);
  }
  return changes;
}

std::vector<Change> plan_rename(const PriceHistory& history, const std::string& from, const std::string& to) {
  SeriesInfo info = history.get(from)->info();
  check_asset_name(to);
  if (history.find(to))
    throw Conflict("NAME_TAKEN", "there is already a series called {}; rename that one first", to).with("asset", to);
  info.name = to;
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

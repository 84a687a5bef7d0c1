#include "core/market/join.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <utility>

#include "core/market/adjustment.h"
#include "core/market/currency_pairs.h"
#include "core/market/dating.h"
#include "core/market/download_alerts.h"
#include "core/market/import_checks.h"
#include "core/market/restatement.h"
#include "core/market/units.h"

namespace ballast::market {
namespace {

/// The series' description after the import, but for its frequency, its dating and the alerts that are yet to be found.
/// New prices in pounds are converted to join stored ones in pence.
SeriesInfo describe_series(const Series* stored, SeriesToImport& series, bool replace) {
  SeriesInfo info = stored != nullptr ? stored->info() : SeriesInfo{.name = series.name};
  if (stored == nullptr || replace) {
    if (info.kind != series.kind) info = {.id = info.id, .name = info.name, .kind = series.kind};
    info.price_only = series.price_only.value_or(false);
  } else if (const double ratio = unit_ratio(series.currency, info.currency).value_or(1); ratio != 1) {
    scale_prices(series, ratio);
    series.notes.push_back(std::format("Converted from {} to the stored {}", series.currency, info.currency));
    series.currency.clear();
  }
  info.currency = declared_currency(info.name, series.currency, info.currency);
  if (series.multiplier) info.multiplier = series.multiplier;
  return info;
}

/// Puts the new rows on the days of their prices, and sets the frequency and dating. Returns the stored rows that they
/// join, if those had to change too.
std::optional<std::vector<Row>> settle_dates(const Series* stored, SeriesInfo& info, SeriesToImport& series,
                                             const JoinOptions& options) {
  const bool joins = stored != nullptr && !options.replace;
  const std::size_t stored_rows = joins ? stored->stored_rows().size() : 0;
  if (stored_rows <= kTooFewForFrequency && stored_rows < series.rows.size())
    info.frequency = frequency_of(info.name, series.rows);
  if (info.frequency == Frequency::daily) {
    info.dating = Dating::unstated;
    if (series.dating != Dating::unstated)
      series.notes.emplace_back("Taken as daily prices, whose dates stay as they are");
    if (series.dating != Dating::day_of_price || options.sundays != SundayDates::shift)
      settle_sunday_dates(series, stored, options.sundays, options.today);
    return std::nullopt;
  }
  if (options.sundays == SundayDates::shift) series.notes.emplace_back("No date moved, since the prices are not daily");
  const Dating stored_dating = info.dating;
  if (series.dating != Dating::unstated) info.dating = series.dating;
  if (info.dating != Dating::period_start) return std::nullopt;
  move_to_period_ends(series, info.frequency, options.today);
  if (!joins) return std::nullopt;
  std::vector<Row> old(stored->stored_rows().begin(), stored->stored_rows().end());
  if (stored_dating != Dating::period_start) move_to_period_ends(info, old, options.today);
  drop_superseded_rows(old, series.rows, info.frequency);
  return old;
}

Download describe_download(const SeriesToImport& series, std::span<const Row> old, bool replace) {
  Download download{.first = series.rows.front().date,
                    .last = series.rows.back().date,
                    .rows = series.rows.size(),
                    .splits = find_splits(series),
                    .replaces = replace};
  for (const CorporateAction& action : series.actions) {
    if (old.empty() || action.date <= old.back().date) continue;
    const Row& row = series.rows[std::max<std::size_t>(count_until(series.rows, action.date), 1) - 1];
    download.listed_split *= action.split;
    download.dividend_scale /= 1 + action.dividend / (std::isnan(row.close) ? row.adjusted : row.close);
  }
  return download;
}

/// The change that joins new rows to `old`, of which there are some.
Change join_rows(const SeriesInfo& info, std::span<const Row> old, SeriesToImport& series, Download& download) {
  Change change;
  if (info.kind != Kind::asset) {
    // A rate or a level is never rescaled, and keeps the stored rows that the import lacks.
    std::ranges::copy_if(difference(old, series.rows), std::back_inserter(change.rows),
                         [](const Row& row) { return !std::isnan(row.adjusted); });
  } else if (download.first > old.back().date) {
    const double split = split_at_join(old, series);
    const Row last{old.back().date, old.back().adjusted / split, old.back().close / split};
    const std::optional<double> scale = scale_across_seam(last, series);
    const bool has_dividend =
        std::ranges::any_of(series.actions, [](const auto& action) { return action.dividend > 0; });
    download.may_lack_dividend =
        !info.price_only && !(series.lists_dividends && (scale || (split != 1 && !has_dividend)));
    change = {.rows = std::move(series.rows), .scale = scale.value_or(1) / split, .scale_until = last.date};
  } else {
    const double split = split_at_join(old, series);
    change = restate(old, series.rows, info.alerts);
    // The shared days may be too few, or agree too little, to show the new scale by themselves.
    if (split != 1 && change.scale == 1)
      change = {.rows = std::move(series.rows), .scale = 1 / split, .scale_until = old.back().date};
  }
  download.scale = change.scale;
  return change;
}

/// Counts the change's rows as added or corrected. After a rescaling, a difference within rounding is neither.
void count_changes(std::span<const Row> old, const Change& change, ImportSummary& summary) {
  summary.rescaled = change.scale;
  // The rows after the stored ones are all new.
  const std::size_t earlier = old.empty() ? 0 : count_until(change.rows, old.back().date);
  summary.added = static_cast<int>(change.rows.size() - earlier);
  for (const Row& row : std::span(change.rows).first(earlier)) {
    if (std::isnan(row.adjusted)) continue;
    const std::size_t count = count_until(old, row.date);
    if (count == 0 || old[count - 1].date != row.date) {
      ++summary.added;
      continue;
    }
    const double previous = old[count - 1].adjusted * change.scale;
    if (change.scale == 1 ? row.adjusted != previous : is_correction(previous, row.adjusted)) ++summary.corrected;
  }
  summary.unchanged -= summary.added + summary.corrected;
}

/// An import that declares the unit to which its prices have moved leaves no question to ask. Returns whether so.
bool settle_declared_unit(const SeriesInfo& stored, SeriesInfo& info, std::vector<Row>& rows) {
  const bool declared = std::ranges::any_of(info.alerts, [&](const Alert& alert) {
    return is_unsettled_unit(alert) &&
           ((info.currency != stored.currency && currency_explains(info.currency, alert.ratio)) ||
            hundredfold(stored.multiplier.value_or(1) / info.multiplier.value_or(1)) == alert.ratio);
  });
  if (declared) settle_unit_alerts(info, rows, true);
  return declared;
}

}  // namespace

JoinedSeries join_series(const SeriesPtr& stored, SeriesToImport series, const JoinOptions& options) {
  const bool joins = stored && !options.replace;
  check_and_sort(series, options.today);
  if (series.kind == Kind::asset && series.needs_adjustment && !series.price_only)
    series.price_only = !series.lists_dividends;
  if (joins) check_joinable(*stored, series);
  SeriesInfo info = describe_series(stored.get(), series, options.replace);
  const std::optional<std::vector<Row>> redated = settle_dates(stored.get(), info, series, options);
  if (joins && info.kind == Kind::exchange_rate) check_rates_agree(*stored, series);
  if (info.kind == Kind::asset) find_missing_adjustment(series);
  if (info.kind == Kind::asset && series.needs_adjustment) {
    adjust_closes(series);
    check_and_sort(series, options.today);
  }

  std::span<const Row> old;
  if (stored) old = redated ? std::span<const Row>(*redated) : stored->stored_rows();
  Download download = describe_download(series, old, options.replace);
  JoinedSeries joined{.stored = stored,
                      .summary = ImportSummary{.first = download.first,
                                               .last = download.last,
                                               .unchanged = static_cast<int>(download.rows),
                                               .notes = std::move(series.notes)}};
  if (old.empty()) {
    joined.change.rows = std::move(series.rows);
  } else {
    joined.change = joins ? join_rows(info, old, series, download) : Change{.rows = difference(old, series.rows)};
  }
  joined.merged.assign(old.begin(), old.end());
  if (stored) apply_change(joined.change, joined.merged);
  count_changes(old, joined.change, joined.summary);
  if (joins && old.size() <= kTooFewForFrequency && info.dating == Dating::unstated)
    info.frequency = frequency_of(info.name, joined.merged);

  download.changes_prices = joined.summary.added + joined.summary.corrected > 0 || download.scale != 1;
  if (info.kind == Kind::asset) {
    // Prices of another kind or currency say nothing about the new ones.
    const bool comparable =
        stored && stored->info().kind == Kind::asset && unit_ratio(stored->info().currency, info.currency);
    if (!comparable) std::erase_if(info.alerts, is_unsettled_unit);
    update_download_alerts(info, comparable ? old : std::span<const Row>(), joined.rows(), download);
  }
  const bool unit_settled = stored && settle_declared_unit(stored->info(), info, joined.merged);
  if (redated || unit_settled) joined.change = {.rows = difference(stored->stored_rows(), joined.merged)};
  joined.change.info = std::move(info);
  return joined;
}

}  // namespace ballast::market

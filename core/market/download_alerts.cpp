#include "core/market/download_alerts.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/market/adjustment.h"
#include "core/market/quality.h"
#include "core/market/restatement.h"
#include "core/market/units.h"

namespace ballast::market {
namespace {

/// Dividends leave plain closes alone, so where those are restated too, even a stock dividend of 5% is a split.
constexpr double kSmallestRestatedSplit = 0.04;

/// A high dividend yield, by which an adjusted history shrinks each year without any split.
constexpr double kHighYield = 0.06;

/// Sources date one split up to a few days apart, and a rescaling includes the dividends around it.
constexpr Days kSameSplitDays{7};
constexpr double kSameSplitSize = 0.1;

/// Unadjusted stretches this close together are one alert, which bounds their number whatever a feed does.
constexpr Days kUnadjustedMergeGap{31};

double order_price(const Row& row) {
  return std::isnan(row.close) ? row.adjusted : row.close;
}

const Row* row_on(std::span<const Row> rows, Date date) {
  const std::size_t count = count_until(rows, date);
  return count > 0 && rows[count - 1].date == date ? &rows[count - 1] : nullptr;
}

/// The rows of a series before and after an import.
struct Comparison {
  std::span<const Row> old;
  std::span<const Row> merged;
  /// The last of `merged` that is no later than the stored rows, or the first if all are later.
  std::size_t anchor;

  /// The stored row that corresponds to the anchor.
  [[nodiscard]] const Row& old_anchor() const {
    return old[std::max<std::size_t>(count_until(old, merged[anchor].date), 1) - 1];
  }
  /// The first date after the anchor, if there is one.
  [[nodiscard]] Date first_new_date() const { return merged[std::min(anchor + 1, merged.size() - 1)].date; }
};

/// 100 or 0.01 if the import moves the price of orders by that much, apart from the asset's own returns; otherwise 1.
double shift_of_unit(const Comparison& rows, const Download& download) {
  double shift = order_price(rows.merged.back()) / order_price(rows.old_anchor()) * download.listed_split;
  for (std::size_t i = rows.anchor + 1; i < rows.merged.size(); ++i) {
    const double growth = rows.merged[i].adjusted / rows.merged[i - 1].adjusted;
    shift /= growth / hundredfold(growth);
  }
  return hundredfold(shift);
}

/// The hundredfold move that the stored prices have made and that nobody has yet explained, or 1.
double unexplained_move(const std::vector<Alert>& alerts, Date last_stored) {
  double units = 1;
  double jumps = 1;
  for (const Alert& alert : alerts) {
    if (is_unsettled_unit(alert)) units *= alert.ratio;
    if (alert.kind == AlertKind::jump && !alert.accepted && last_stored <= alert.date + kQuarantinePeriod)
      jumps *= hundredfold(alert.ratio);
  }
  return hundredfold(units != 1 ? units : jumps);
}

/// Returns whether the import has to do with a change of unit, and so with no split.
bool update_unit_alerts(std::vector<Alert>& alerts, const Comparison& rows, const Download& download) {
  const double shift = shift_of_unit(rows, download);
  const double unexplained = unexplained_move(alerts, rows.old.back().date);
  const Date last = rows.merged.back().date;
  if (shift != 1 && unexplained != 1 && shift != unexplained) {
    std::erase_if(alerts, is_unsettled_unit);  // The prices are back in their earlier unit.
    return true;
  }
  if (shift != 1) {
    alerts.push_back({AlertKind::unit, rows.first_new_date(), last, shift, true});
    return true;
  }
  // A download that smooths over a hundredfold jump ends that jump's quarantine, and leaves the question open.
  if (unexplained == 1 || hundredfold(download.scale) != unexplained) return false;
  if (std::ranges::none_of(alerts, is_unsettled_unit))
    alerts.push_back({AlertKind::unit, rows.first_new_date(), last, unexplained, true});
  return true;
}

/// The split that a rescaling of the history shows, if it is of that size.
std::optional<Alert> split_from_rescaling(const Comparison& rows, const Download& download) {
  const Date last_stored = rows.old.back().date;
  // A replacement may differ in any way in the past, so it is compared only at its end.
  const Date from = download.replaces ? rows.merged[rows.anchor].date : download.first;
  const std::span<const Row> shared = rows.old.subspan(count_until(rows.old, from - Days(1)));
  const Row* restated = shared.empty() ? nullptr : row_on(rows.merged, shared.front().date);
  const double scale =
      download.replaces && restated != nullptr ? restated->adjusted / shared.front().adjusted : download.scale;
  if (shared.empty() || scale == 1) return std::nullopt;

  double ratio = scale / download.dividend_scale;
  if (const double plain = restated == nullptr ? NAN : restated->close / shared.front().close; !std::isnan(plain)) {
    if (std::min(std::abs(std::log(plain)), std::abs(std::log(scale))) < kSmallestRestatedSplit) return std::nullopt;
    ratio = plain;
  } else {
    const double years = std::max(0, day_number(download.last) - day_number(last_stored)) / 365.25;
    if (!is_split_sized(ratio < 1 ? std::min(1.0, ratio * std::exp(kHighYield * years)) : ratio)) return std::nullopt;
  }
  // The stored prices from the split on need no rescaling. If all of them do, it came later than they.
  for (const Row& old : shared) {
    const Row* row = row_on(rows.merged, old.date);
    if (row != nullptr && std::abs(std::log(row->adjusted / old.adjusted)) < std::abs(std::log(scale)) / 2)
      return Alert{AlertKind::split, old.date, old.date, ratio, false};
  }
  return Alert{AlertKind::split, rows.first_new_date(), rows.merged.back().date, ratio, false};
}

void add_split(std::vector<Alert>& alerts, const Alert& split) {
  const bool known = std::ranges::any_of(alerts, [&](const Alert& other) {
    return (other.kind == AlertKind::split || other.kind == AlertKind::unit) &&
           other.date <= split.until + kSameSplitDays && split.date <= other.until + kSameSplitDays &&
           std::abs(std::log(other.ratio / split.ratio)) < kSameSplitSize;
  });
  if (!known) alerts.push_back(split);
}

void add_unadjusted_days(std::vector<Alert>& alerts, const Download& download) {
  const auto recent = std::ranges::find_if(alerts, [&](const Alert& alert) {
    return alert.kind == AlertKind::unadjusted && !alert.accepted &&
           download.first - alert.until <= kUnadjustedMergeGap;
  });
  if (recent == alerts.end()) {
    alerts.push_back({AlertKind::unadjusted, download.first, download.last, 1, false});
  } else {
    recent->until = download.last;
  }
}

/// A download gives the true return into each of its days but the first. Stretches are shortened and never cut in two,
/// and a file that is merely imported again shortens none from the end.
void mend_unadjusted_days(std::vector<Alert>& alerts, const Comparison& rows, const Download& download) {
  const std::size_t covered =
      count_until(rows.merged, download.last) - count_until(rows.merged, download.first - Days(1));
  const bool is_list_of_corrections = 2 * download.rows <= covered || (download.rows < kFewestDatesForRescaling &&
                                                                       download.last <= rows.old.back().date);
  if (is_list_of_corrections) return;
  for (Alert& alert : alerts) {
    if (alert.kind != AlertKind::unadjusted) continue;
    if (download.first < alert.date && alert.date <= download.last) {
      alert.date = download.last + Days(1);
    } else if (download.changes_prices && download.first < alert.until && alert.until <= download.last) {
      alert.until = download.first;
    }
  }
  std::erase_if(alerts, [](const Alert& alert) { return alert.date > alert.until; });
}

}  // namespace

bool is_quality_alert(const Alert& alert) {
  return alert.kind == AlertKind::spike || alert.kind == AlertKind::jump || alert.kind == AlertKind::flat;
}

void update_download_alerts(SeriesInfo& info, std::span<const Row> old, std::span<const Row> merged,
                            const Download& download) {
  std::vector<Alert>& alerts = info.alerts;
  const Comparison rows{old, merged,
                        old.empty() ? 0 : std::max<std::size_t>(count_until(merged, old.back().date), 1) - 1};
  const bool of_unit = !old.empty() && update_unit_alerts(alerts, rows, download);
  for (const Alert& split : download.splits) {
    if (!of_unit || hundredfold(split.ratio) == 1) add_split(alerts, split);
  }
  if (old.empty()) return;
  if (const auto split = split_from_rescaling(rows, download); split && !of_unit) add_split(alerts, *split);
  if (download.replaces) {
    std::erase_if(alerts, [](const Alert& alert) { return alert.kind == AlertKind::unadjusted; });
  } else if (download.may_lack_dividend) {
    add_unadjusted_days(alerts, download);
  } else {
    mend_unadjusted_days(alerts, rows, download);
  }
}

}  // namespace ballast::market

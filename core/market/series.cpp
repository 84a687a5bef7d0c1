#include "core/market/series.h"

#include <algorithm>
#include <cmath>

namespace ballast::market {

const char* to_string(Frequency frequency) {
  if (frequency == Frequency::daily) return "daily";
  return frequency == Frequency::weekly ? "weekly" : "monthly";
}

double periods_per_month(Frequency frequency) {
  if (frequency == Frequency::daily) return 21;
  return frequency == Frequency::weekly ? 52.0 / 12 : 1;
}

// Each is long enough for an exchange's longest holidays or one missing price, so that only a real gap loses a return.
Days longest_step(Frequency frequency) {
  if (frequency == Frequency::daily) return Days(14);
  return Days(frequency == Frequency::weekly ? 24 : 65);
}

std::size_t count_until(std::span<const Row> rows, Date date) {
  return static_cast<std::size_t>(std::ranges::upper_bound(rows, date, {}, &Row::date) - rows.begin());
}

Series::Series(SeriesInfo info, std::vector<Row> stored) : info_(std::move(info)), stored_(std::move(stored)) {
  if (info_.kind == Kind::indicator) return;
  for (const Alert& alert : info_.alerts) {
    if (alert.kind != AlertKind::spike || alert.accepted) continue;
    if (without_spikes_.empty()) without_spikes_ = stored_;
    std::erase_if(without_spikes_, [&](const Row& row) { return row.date == alert.date; });
  }
  const std::span<const Row> kept = rows();
  if (kept.empty()) return;
  first_word_ = day_number(kept.front().date) >> 6;
  quoted_.resize((day_number(kept.back().date) >> 6) - first_word_ + 1);
  for (const Row& row : kept) quoted_[(day_number(row.date) >> 6) - first_word_] |= 1ULL << (day_number(row.date) & 63);
  log_returns_.assign(kept.size(), NAN);
  const Days longest = longest_step(info_.frequency);
  for (std::size_t i = 1; i < kept.size(); ++i) {
    if (kept[i].date - kept[i - 1].date <= longest) log_returns_[i] = std::log(kept[i].adjusted / kept[i - 1].adjusted);
  }
  for (const Alert& alert : info_.alerts) {
    const std::size_t count = count_until(alert.date);
    if (alert.kind == AlertKind::jump && !alert.accepted && count > 0) log_returns_[count - 1] = NAN;
  }
}

std::size_t Series::count_until(Date date) const {
  return market::count_until(rows(), date);
}

bool Series::in_spike(Date date) const {
  return std::ranges::any_of(info_.alerts, [&](const Alert& alert) {
    return alert.kind == AlertKind::spike && !alert.accepted && alert.date <= date && date <= alert.until;
  });
}

std::optional<Row> Series::last_row(Date date) const {
  const std::span<const Row> known = in_spike(date) ? stored_rows() : rows();
  const std::size_t count = market::count_until(known, date);
  return count == 0 ? std::nullopt : std::optional(known[count - 1]);
}

SeriesPtr Series::known_on(Date date) const {
  SeriesInfo info = info_;
  std::erase_if(info.alerts, [&](const Alert& alert) { return alert.date > date; });
  // Until it reverses, a spike looks like a jump; and one too small to be a jump raises no alert at all.
  for (Alert& alert : info.alerts) {
    if (alert.kind == AlertKind::spike && date <= alert.until) alert.kind = AlertKind::jump;
  }
  std::erase_if(info.alerts, [](const Alert& alert) { return alert.kind == AlertKind::jump && !alert.quarantines; });
  const auto known = stored_rows().first(market::count_until(stored_, date));
  return std::make_shared<Series>(std::move(info), std::vector(known.begin(), known.end()));
}

}  // namespace ballast::market

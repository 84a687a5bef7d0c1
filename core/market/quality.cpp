#include "core/market/quality.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/errors.h"

namespace ballast::market {
namespace {

// Sizes of log returns.
constexpr double kSpike = 0.35;       // a rise of 42% or a fall of 30%
constexpr double kSplit = 0.6;        // a 2-for-1 split on a day that gains up to 10%
constexpr double kLargeSplit = 0.92;  // a 3-for-1 split on a day that gains up to 20%
constexpr double kCrashingMarket = 0.04;
constexpr double kWildAsset = 0.07;  // as the mean size of its last ten returns

constexpr std::size_t kFlatDays = 15;
constexpr Days kFlatMerge{90};

/// The mean size of the last ten returns that were not themselves alerts.
class RecentSize {
 public:
  void add(double ratio) { ratios_[count_++ % ratios_.size()] = ratio; }

  [[nodiscard]] double mean() const {
    const std::size_t count = std::min(count_, ratios_.size());
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) total += std::abs(std::log(ratios_[i]));
    return total / static_cast<double>(std::max<std::size_t>(count, 1));
  }

 private:
  std::array<double, 10> ratios_{};
  std::size_t count_ = 0;
};

/// A move of a split's size is believed only if the asset was already wild or the whole market crashed with it.
bool looks_like_a_split(double move, double recent, double market) {
  if (std::abs(market) > 0.25) market = 0;  // no market moves so far; a whole file has changed its unit
  const double own = std::abs(move - market);
  const bool turbulent = recent > kWildAsset || market * std::copysign(1.0, move) > kCrashingMarket;
  return own >= (turbulent ? kLargeSplit : kSplit);
}

void note_flat(std::vector<Alert>& alerts, Date date) {
  if (!alerts.empty() && alerts.back().kind == AlertKind::flat && date - alerts.back().until <= kFlatMerge) {
    alerts.back().until = date;
  } else {
    alerts.push_back({AlertKind::flat, date, date, 1, true});
  }
}

}  // namespace

std::vector<Alert> find_alerts(std::span<const Row> rows, Frequency frequency, const MarketMove& market) {
  const double quiet = std::exp(kSpike);
  std::vector<Alert> alerts;
  RecentSize recent;
  std::size_t unchanged = 0;
  for (std::size_t i = 1, previous = 0; i < rows.size(); ++i) {
    const Row& before = rows[std::exchange(previous, i)];
    const Date date = rows[i].date;
    const double ratio = rows[i].adjusted / before.adjusted;
    unchanged = ratio == 1 ? unchanged + 1 : 0;
    if (unchanged >= kFlatDays) note_flat(alerts, date);
    if (ratio < quiet && ratio * quiet > 1) {
      recent.add(ratio);
      continue;
    }
    if (date - before.date > longest_step(frequency)) continue;  // no return is taken across a hole

    const double move = std::log(ratio);
    const bool holds = looks_like_a_split(move, recent.mean(), market(date));
    const bool reverses = frequency == Frequency::daily && i + 1 < rows.size() &&
                          rows[i + 1].date - date <= longest_step(frequency) &&
                          std::abs(std::log(rows[i + 1].adjusted / before.adjusted)) < 0.15 * std::abs(move);
    if (reverses && (holds || std::abs(move) > 10 * recent.mean())) {
      alerts.push_back({AlertKind::spike, date, rows[i + 1].date - Days(1), ratio, holds});
      previous = static_cast<std::size_t>(&before - rows.data());
    } else if (holds) {
      alerts.push_back({AlertKind::jump, date, date, ratio, true});
    } else {
      recent.add(ratio);
    }
  }
  return alerts;
}

const Alert* holding_alert(const Series& series, Date as_of) {
  for (const Alert& alert : series.info().alerts) {
    const Date end = alert.kind == AlertKind::spike ? alert.until : alert.until + kHoldDays;
    if (alert.holds && !alert.accepted && alert.date <= as_of && as_of <= end) return &alert;
  }
  return nullptr;
}

void require_no_hold(const Series& series, Date as_of) {
  const Alert* alert = holding_alert(series, as_of);
  if (alert == nullptr) return;
  const std::string what = alert->kind == AlertKind::flat
                               ? std::format("had not moved for {} prices", kFlatDays)
                               : std::format("went to {:.4g} times the one before", alert->ratio);
  throw Refused("PRICE_HELD",
                "the price of {0} on {1} {2}, and is held as a possible error; if it is real, accept it, and otherwise "
                "import the right price",
                series.name(), ballast::to_string(alert->date), what)
      .with("asset", series.name())
      .with("date", ballast::to_string(alert->date));
}

std::string describe(const Alert& alert) {
  if (alert.kind == AlertKind::flat) return "unchanged, on and off, until " + ballast::to_string(alert.until);
  return std::format("{:.4g} times the price before{}", alert.ratio,
                     alert.kind == AlertKind::spike ? ", and back the next day" : "");
}

}  // namespace ballast::market

// The quality checks.
//
// Let r be an asset's log return on a date, m the market's median log return on that date, and v the mean of |r| over
// the asset's last ten ordinary returns. There are three kinds of alert:
//
//   jump   |r - m| >= kSplitMove, or >= kTurbulentSplitMove if the asset or the market is turbulent. The usual cause is
//          a split, or a change of unit, that the prices were not adjusted for.
//   spike  |r| >= kSuspectMove, the next day's price undoes the move, and it is either as large as a jump or more than
//          kSpikeMultiple times v. The usual cause is one mistyped price.
//   flat   kFlatPrices unchanged prices in a row. The usual cause is a vendor that repeats its last price.
//
// The constants are empirical. Each trades bad prices that are missed against real ones that stop decisions until an
// operator accepts them. tests/system/test_real_data.py measures both on real prices with planted splits.

#include "core/market/quality.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/errors.h"

namespace ballast::market {
namespace {

/// No smaller log return is examined: a rise of 42% or a fall of 30%. Real one-day moves below this size are common.
constexpr double kSuspectMove = 0.35;

/// ln 2 - ln 1.1 = 0.6, which catches a 2-for-1 split even on a day when the asset gains 10%.
constexpr double kSplitMove = 0.6;

/// ln 3 - ln 1.2 = 0.92, which catches a 3-for-1 split on a day when the asset gains 20%. In turbulence a price can
/// really halve, so a 2-for-1 split is then let through.
constexpr double kTurbulentSplitMove = 0.92;

/// The market is turbulent if its median asset moves this far in the same direction. That is about four standard
/// deviations of a stock index's ordinary day.
constexpr double kTurbulentMarket = 0.04;

/// An asset is turbulent if v exceeds this. For normal returns it is an annual volatility of 0.07 sqrt(252 pi / 2) =
/// 140%.
constexpr double kTurbulentAsset = 0.07;

/// A median move beyond this is not the market's: a whole file has changed its unit, and that must not excuse its
/// assets.
constexpr double kLargestMarketMove = 0.25;

/// A move is undone if less than this share of it remains the next day, which leaves room for two days of real returns.
constexpr double kSpikeRemainder = 0.15;

/// A move that is undone but smaller than a jump must be this many times v, so that a volatile asset keeps its real
/// swings.
constexpr double kSpikeMultiple = 10;

/// Three weeks of trading days, which is longer than an exchange closes for a holiday.
constexpr std::size_t kFlatPrices = 15;

/// Flat stretches this close together are one alert, so that a thinly traded asset is accepted once and not many times.
constexpr Days kFlatMergeGap{90};

/// The quantity v: the mean absolute log return over the last ten returns that raised no alert. Ten is few enough to
/// follow a crisis as it builds. The logarithms are taken only when v is needed, which is seldom.
class RecentVolatility {
 public:
  void add(double price_ratio) { ratios_[count_++ % ratios_.size()] = price_ratio; }

  [[nodiscard]] double mean_absolute_return() const {
    const std::size_t count = std::min(count_, ratios_.size());
    double total = 0;
    for (std::size_t i = 0; i < count; ++i) total += std::abs(std::log(ratios_[i]));
    return total / static_cast<double>(std::max<std::size_t>(count, 1));
  }

 private:
  std::array<double, 10> ratios_{};
  std::size_t count_ = 0;
};

bool is_jump(double move, double recent_volatility, double market_move) {
  if (std::abs(market_move) > kLargestMarketMove) market_move = 0;
  const bool turbulent =
      recent_volatility > kTurbulentAsset || market_move * std::copysign(1.0, move) > kTurbulentMarket;
  return std::abs(move - market_move) >= (turbulent ? kTurbulentSplitMove : kSplitMove);
}

void add_flat_day(std::vector<Alert>& alerts, Date date) {
  if (!alerts.empty() && alerts.back().kind == AlertKind::flat && date - alerts.back().until <= kFlatMergeGap) {
    alerts.back().until = date;
  } else {
    alerts.push_back({AlertKind::flat, date, date, 1, true});
  }
}

}  // namespace

std::vector<Alert> find_alerts(std::span<const Row> rows, Frequency frequency, const MarketMove& market) {
  const double suspect_ratio = std::exp(kSuspectMove);
  std::vector<Alert> alerts;
  RecentVolatility recent;
  std::size_t unchanged = 0;
  for (std::size_t i = 1, previous = 0; i < rows.size(); ++i) {
    const Row& before = rows[std::exchange(previous, i)];
    const Date date = rows[i].date;
    const double ratio = rows[i].adjusted / before.adjusted;
    unchanged = ratio == 1 ? unchanged + 1 : 0;
    if (unchanged >= kFlatPrices) add_flat_day(alerts, date);
    if (ratio < suspect_ratio && ratio * suspect_ratio > 1) {
      recent.add(ratio);
      continue;
    }
    if (date - before.date > longest_step(frequency)) continue;  // No return is taken across a gap.

    const double move = std::log(ratio);
    const double volatility = recent.mean_absolute_return();
    const bool jump = is_jump(move, volatility, market(date));
    const bool reverses = frequency == Frequency::daily && i + 1 < rows.size() &&
                          rows[i + 1].date - date <= longest_step(frequency) &&
                          std::abs(std::log(rows[i + 1].adjusted / before.adjusted)) < kSpikeRemainder * std::abs(move);
    if (reverses && (jump || std::abs(move) > kSpikeMultiple * volatility)) {
      // On its own day nobody can know that a spike will reverse, so it quarantines that day only if a jump would.
      alerts.push_back({AlertKind::spike, date, rows[i + 1].date - Days(1), ratio, jump});
      // The next return is measured from the price before the spike.
      previous = static_cast<std::size_t>(&before - rows.data());
    } else if (jump) {
      alerts.push_back({AlertKind::jump, date, date, ratio, true});
    } else {
      recent.add(ratio);
    }
  }
  return alerts;
}

const Alert* quarantining_alert(const Series& series, Date as_of) {
  for (const Alert& alert : series.info().alerts) {
    const Date end = alert.kind == AlertKind::spike ? alert.until : alert.until + kQuarantinePeriod;
    if (alert.quarantines && !alert.accepted && alert.date <= as_of && as_of <= end) return &alert;
  }
  return nullptr;
}

void require_not_quarantined(const Series& series, Date as_of) {
  const Alert* alert = quarantining_alert(series, as_of);
  if (alert == nullptr) return;
  const std::string date = ballast::to_string(alert->date);
  const std::string finding = alert->kind == AlertKind::flat
                                  ? std::format("had not moved for {} prices", kFlatPrices)
                                  : std::format("went to {:.4g} times the one before", alert->ratio);
  throw Refused("PRICE_HELD",
                "the price of {} on {} {}, and is quarantined as a possible error until it is accepted or corrected",
                series.name(), date, finding)
      .with("asset", series.name())
      .with("date", date);
}

std::string describe(const Alert& alert) {
  if (alert.kind == AlertKind::flat) return "unchanged, on and off, until " + ballast::to_string(alert.until);
  return std::format("{:.4g} times the price before{}", alert.ratio,
                     alert.kind == AlertKind::spike ? ", and back the next day" : "");
}

}  // namespace ballast::market

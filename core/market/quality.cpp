// The quality checks.
//
// Let r be an asset's log return on a date, m the market's median log return on that date, and v the mean of |r| over
// the asset's last ten ordinary returns. There are three kinds of alert:
//
//   jump   |r - m| >= kSplitMove, or >= kTurbulentSplitMove if the asset or the market is turbulent. The usual cause is
//          a split, or a change of unit, that the prices were not adjusted for. It counts across a gap too.
//   spike  |r| >= kSuspectMove, the next day's price undoes the move, and it is either as large as a jump or more than
//          kSpikeMultiple times v. The usual cause is one mistyped price.
//   flat   kFlatPrices unchanged prices in a row. The usual cause is a vendor that repeats its last price. An
//          asset whose last moves were as small as a bill fund's may really stand still, and raises none.
//
// An exchange rate moves far less than a stock, has no market to move with, and stands still if it is pegged. So it has
// spikes and jumps of its own sizes, and no flat stretches.
//
// The constants are empirical. Each trades bad prices that are missed against real ones that stop decisions until an
// operator accepts them. tests/system/test_real_data.py measures both on real prices with planted splits.

#include "core/market/quality.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/base/errors.h"
#include "core/market/units.h"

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

/// The same for an exchange rate, whose spikes can be small beside two days of real moves.
constexpr double kRateSpikeRemainder = 0.3;

/// A move that is undone but smaller than a jump must be this many times v, so that a volatile asset keeps its real
/// swings.
constexpr double kSpikeMultiple = 10;

/// Three weeks of trading days, which is longer than an exchange closes for a holiday.
constexpr std::size_t kFlatPrices = 15;

/// Flat stretches this close together are one alert, so that a thinly traded asset is accepted once and not many times.
constexpr Days kFlatMergeGap{90};

/// The median move below which an asset may stand still. A bill fund moves by a tick or two, 0.01% to 0.04% of its
/// price; a broad bond fund's median move is above 0.1%, and a stock's above 0.5%.
constexpr double kQuietMove = 6e-4;
constexpr std::size_t kQuietSample = 10;

/// No smaller move of an exchange rate is examined. Major currencies have made it a few times in twenty years.
constexpr double kSuspectRateMove = 0.04;

/// A move of a calm rate that is a jump. The Swiss franc's, when its cap ended in 2015, was 0.156.
constexpr double kRateJump = 0.17;

/// A rate is turbulent if v exceeds this, which is three times a major currency's. It then needs the larger move, which
/// is beyond the Turkish lira's 0.31 in 2021. So does a weekly or monthly rate.
constexpr double kTurbulentRate = 0.012;
constexpr double kTurbulentRateJump = 0.35;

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

/// Whether the last moves of these rows, leaving out the days with none, are as small as a bill fund's.
bool is_quiet(std::span<const Row> rows) {
  std::size_t moves = 0;
  std::size_t quiet = 0;
  for (std::size_t i = rows.size(); i-- > 1 && moves < kQuietSample;) {
    const double move = std::abs(rows[i].adjusted / rows[i - 1].adjusted - 1);
    moves += move > 0 ? 1 : 0;
    quiet += move > 0 && move < kQuietMove ? 1 : 0;
  }
  return 2 * quiet > moves;
}

/// Whether the daily price after row `i` undoes its move from `before`. `share` of the move may remain.
bool is_undone(std::span<const Row> rows, std::size_t i, const Row& before, Frequency frequency, double share) {
  return frequency == Frequency::daily && i + 1 < rows.size() &&
         rows[i + 1].date - rows[i].date <= longest_step(frequency) &&
         std::abs(std::log(rows[i + 1].adjusted / before.adjusted)) <
             share * std::abs(std::log(rows[i].adjusted / before.adjusted));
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
  bool may_stand_still = false;
  for (std::size_t i = 1, previous = 0; i < rows.size(); ++i) {
    const Row& before = rows[std::exchange(previous, i)];
    const Date date = rows[i].date;
    const double ratio = rows[i].adjusted / before.adjusted;
    unchanged = ratio == 1 ? unchanged + 1 : 0;
    if (unchanged == kFlatPrices) may_stand_still = is_quiet(rows.first(i));
    if (unchanged >= kFlatPrices && !may_stand_still) add_flat_day(alerts, date);
    if (ratio < suspect_ratio && ratio * suspect_ratio > 1) {
      recent.add(ratio);
      continue;
    }

    const double move = std::log(ratio);
    const double volatility = recent.mean_absolute_return();
    const bool jump = is_jump(move, volatility, market(date));
    const bool follows_gap = date - before.date > longest_step(frequency);
    const bool reverses = !follows_gap && is_undone(rows, i, before, frequency, kSpikeRemainder);
    if (reverses && (jump || std::abs(move) > kSpikeMultiple * volatility)) {
      // On its own day nobody can know that a spike will reverse, so it quarantines that day only if a jump would.
      alerts.push_back({AlertKind::spike, date, rows[i + 1].date - Days(1), ratio, jump});
      // The next return is measured from the price before the spike.
      previous = static_cast<std::size_t>(&before - rows.data());
    } else if (jump) {
      alerts.push_back({AlertKind::jump, date, date, ratio, true});
    } else if (!follows_gap) {
      recent.add(ratio);
    }
  }
  return alerts;
}

std::vector<Alert> find_rate_alerts(std::span<const Row> rows, Frequency frequency) {
  std::vector<Alert> alerts;
  RecentVolatility recent;
  for (std::size_t i = 1, previous = 0; i < rows.size(); ++i) {
    const Row& before = rows[std::exchange(previous, i)];
    const Date date = rows[i].date;
    if (date - before.date > longest_step(frequency)) continue;
    const double ratio = rows[i].adjusted / before.adjusted;
    const double move = std::abs(std::log(ratio));
    if (move < kSuspectRateMove) {
      recent.add(ratio);
      continue;
    }
    const double volatility = recent.mean_absolute_return();
    const bool daily = frequency == Frequency::daily;
    const bool unusual = daily && move > kSpikeMultiple * volatility;
    // A rate that is within two days' moves of the last one's inverse has been written the wrong way round.
    const bool inverted = unusual && std::abs(std::log(rows[i].adjusted * before.adjusted)) < 2 * volatility;
    const bool jump = inverted || move >= (daily && volatility < kTurbulentRate ? kRateJump : kTurbulentRateJump);
    if ((jump || unusual) && is_undone(rows, i, before, frequency, kRateSpikeRemainder)) {
      alerts.push_back({AlertKind::spike, date, rows[i + 1].date - Days(1), ratio, true});
      previous = static_cast<std::size_t>(&before - rows.data());
    } else if (jump || (unusual && i + 1 == rows.size())) {
      // Orders are converted at the latest rate, so an unusual one waits for the next to confirm it.
      alerts.push_back({AlertKind::jump, date, date, ratio, true});
    } else {
      recent.add(ratio);
    }
  }
  return alerts;
}

const Alert* quarantining_alert(const Series& series, Date as_of) {
  const std::vector<Alert>& alerts = series.info().alerts;
  // A change of unit rescales the past as well, and does not wear off.
  if (const auto unit = std::ranges::find_if(alerts, is_unsettled_unit); unit != alerts.end()) return &*unit;
  for (const Alert& alert : alerts) {
    const Date end = alert.kind == AlertKind::spike ? alert.until : alert.until + kQuarantinePeriod;
    if (alert.quarantines && !alert.accepted && alert.date <= as_of && as_of <= end) return &alert;
  }
  return nullptr;
}

void require_not_quarantined(const Series& series, Date as_of) {
  const Alert* alert = quarantining_alert(series, as_of);
  if (alert == nullptr) return;
  const std::string date = ballast::to_string(alert->date);
  std::string finding = alert->kind == AlertKind::flat
                            ? std::format("had not moved for {} prices", kFlatPrices)
                            : std::format("went to {:.4g} times the one before", alert->ratio);
  finding += alert->kind == AlertKind::unit
                 ? " in a new download, and is quarantined until it is known whether its unit changed, as between "
                   "pence and pounds, or its shares were split"
                 : ", and is quarantined as a possible error until it is accepted or corrected";
  throw Refused("PRICE_HELD", "the price of {} on {} {}", series.name(), date, finding)
      .with("asset", series.name())
      .with("date", date)
      .with("kind", to_string(alert->kind));
}

const char* to_string(AlertKind kind) {
  constexpr std::array kNames = {"spike", "jump", "flat", "unit", "split", "unadjusted"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::string describe(const Alert& alert) {
  const std::string until = ballast::to_string(alert.until);
  switch (alert.kind) {
    case AlertKind::flat:
      return "unchanged, on and off, until " + until;
    case AlertKind::unit:
      return std::format("a download has {:.4g} times the stored prices, as after a change of unit", alert.ratio);
    case AlertKind::split:
      return std::format("{:.4g} new shares for each old one{}", 1 / alert.ratio,
                         alert.until == alert.date ? "" : ", by " + until);
    case AlertKind::unadjusted:
      return "appended without an overlap until " + until + ", so a dividend may be missing";
    default:
      return std::format("{:.4g} times the price before{}", alert.ratio,
                         alert.kind == AlertKind::spike ? ", and back the next day" : "");
  }
}

}  // namespace ballast::market

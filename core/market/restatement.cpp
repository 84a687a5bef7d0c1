// The restatement rule.
//
// An adjusted close is A_t = P_t F_t, where P_t is the plain close and F_t is the product of the factors of all the
// dividends and splits between t and the day of the download. A later download has met more of them, so on the dates
// that it shares with the stored history the ratio q_t = A_t(new) / A_t(stored) is one constant up to the first new
// event. Returns depend only on ratios of neighbouring prices, so multiplying the earlier stored prices by that
// constant joins the two histories and changes no return.
//
// With h the ratio at the first shared dates, and e the ratio at the last ones if the new rows end before the stored
// history does (otherwise e = 1), the joined history is
//
//   A_t(stored) h / e   before the new rows,
//   A_t(new) / e        on their dates,
//   A_t(stored)         after them.
//
// A vendor also corrects single prices, and a correction must not be mistaken for a new scale, which would move the
// whole history. So h and e are medians of several dates, and are 1 wherever the evidence points to a correction.

#include "core/market/restatement.h"

#include <algorithm>
#include <cmath>

#include "core/base/statistics.h"

namespace ballast::market {
namespace {

/// How many shared dates estimate a ratio. A median of five survives two corrected prices, and a span of one trading
/// week seldom contains a dividend, at which the ratio would change.
constexpr std::size_t kSampleDates = 5;

/// The relative difference that vendors' rounding can explain. Two prices of 5.00, each rounded to the cent, give a
/// ratio that is off by up to 0.002. A larger value would absorb real corrections; a smaller one would miss a new
/// scale.
constexpr double kRoundingTolerance = 2e-3;

/// A relative difference below this is floating-point error from an earlier rescaling, and not a change of price.
constexpr double kArithmeticTolerance = 1e-9;

/// A log return above this is large enough to be a split or a wrong unit: a 5-for-4 split is 0.22. A vendor's late
/// correction of a close is taken to be smaller.
constexpr double kLargeMove = 0.1;

/// A step in the ratio that is larger than this is a dividend. Adjusted closes have four decimals or more, and the
/// dividends of large stocks are seldom under 0.02% of the price.
constexpr double kSmallestDividend = 1e-4;

/// A date on which both the stored and the new rows have a price.
struct OverlapDate {
  std::size_t stored_index;
  double ratio;  // The new adjusted close divided by the stored one.
  bool plain_close_changed;
};

std::vector<OverlapDate> find_overlap(std::span<const Row> stored, std::span<const Row> incoming) {
  std::vector<OverlapDate> overlap;
  std::size_t i = count_until(stored, incoming.front().date - Days(1));
  for (const Row& row : incoming) {
    while (i < stored.size() && stored[i].date < row.date) ++i;
    if (i < stored.size() && stored[i].date == row.date) {
      overlap.push_back(
          {i, row.adjusted / stored[i].adjusted, std::abs(row.close / stored[i].close - 1) > kArithmeticTolerance});
    }
  }
  return overlap;
}

/// The median ratio of the sample, if it shows a new scale, and otherwise 1. A new scale changes every price by the
/// same factor, so most of the ratios must agree with the median and none may be 1.
double common_ratio(std::span<const OverlapDate> sample) {
  // A download has consecutive dates. Rows that skip half of the stored ones are a list of corrections.
  if (sample.back().stored_index - sample.front().stored_index >= 2 * sample.size()) return 1;
  std::vector<double> ratios;
  for (const OverlapDate& day : sample) ratios.push_back(day.ratio);
  const double median = quantile(ratios, 0.5);
  const auto agreeing =
      std::ranges::count_if(ratios, [&](double ratio) { return std::abs(ratio / median - 1) < kRoundingTolerance; });
  const bool some_unchanged =
      std::ranges::any_of(ratios, [](double ratio) { return std::abs(ratio - 1) < kArithmeticTolerance; });
  return 2 * agreeing > std::ssize(ratios) && !some_unchanged ? median : 1;
}

/// Whether the stored history has a large step from `outside`, the row just beyond the new rows, to `edge`, the row
/// just within them, and the new price removes more than half of it. The new rows then repair a stretch that was stored
/// on a wrong scale, and rescaling the rest would bring the step back.
bool repairs_jump(const Row& outside, const Row& edge, double ratio) {
  const double step = std::log(edge.adjusted / outside.adjusted);
  return std::abs(step) > kLargeMove && std::abs(step + std::log(ratio)) < std::abs(step) / 2;
}

/// The start of `sample`, up to a day whose dividend or split the stored prices lack. Such a day was appended without
/// an overlap, and the ratio steps there from one level to another.
std::span<const OverlapDate> before_lost_action(std::span<const OverlapDate> sample, std::span<const Row> stored,
                                                std::span<const Alert> alerts) {
  const auto differs = [](const OverlapDate& a, const OverlapDate& b) {
    return std::abs(a.ratio / b.ratio - 1) > kSmallestDividend;
  };
  const auto before = std::ranges::adjacent_find(sample, differs);
  if (before == sample.end() || is_correction(before[1].ratio, sample.back().ratio)) return sample;
  const double step = std::log(before[1].ratio / before->ratio);
  const Date date = stored[before[1].stored_index].date;
  const bool appended = std::ranges::any_of(alerts, [&](const Alert& alert) {
    return alert.kind == AlertKind::unadjusted && alert.date <= date && date <= alert.until;
  });
  const bool is_action = std::abs(step) > kLargeMove || (step > 0 && !before->plain_close_changed);
  return appended && is_action ? std::span(sample.begin(), before + 1) : sample;
}

bool same_value(double a, double b) {
  return a == b || (std::isnan(a) && std::isnan(b));
}

bool same_row(const Row& a, const Row& b) {
  return same_prices(a, b) && same_value(a.volume, b.volume);
}

/// The ratios h and e of the rule above.
struct ScaleRatios {
  double at_start = 1;
  double at_end = 1;
};

ScaleRatios estimate_ratios(std::span<const Row> stored, std::span<const Row> incoming, std::span<const Alert> alerts) {
  const std::vector<OverlapDate> overlap = find_overlap(stored, incoming);
  if (overlap.empty()) return {};
  const bool adds_dates = incoming.back().date > stored.back().date || incoming.front().date < stored.front().date;
  if (overlap.size() < kFewestDatesForRescaling && !adds_dates) return {};

  const std::size_t count = std::min(kSampleDates, overlap.size());
  ScaleRatios ratios{.at_start = common_ratio(before_lost_action(std::span(overlap).first(count), stored, alerts))};
  const OverlapDate& first = overlap.front();
  if (first.stored_index > 0 && repairs_jump(stored[first.stored_index - 1], stored[first.stored_index], first.ratio))
    ratios.at_start = 1;
  // A dividend leaves the plain close alone and a split moves it far, so a small move in it is a late correction.
  if (count == 1 && first.plain_close_changed && std::abs(std::log(ratios.at_start)) < kLargeMove) ratios.at_start = 1;

  const OverlapDate& last = overlap.back();
  const bool ends_early = incoming.back().date < stored.back().date;
  if (ends_early && !repairs_jump(stored[last.stored_index + 1], stored[last.stored_index], last.ratio))
    ratios.at_end = common_ratio(std::span(overlap).last(count));
  return ratios;
}

}  // namespace

bool same_prices(const Row& a, const Row& b) {
  return a.adjusted == b.adjusted && same_value(a.close, b.close);
}

Change restate(std::span<const Row> stored, std::vector<Row> incoming, std::span<const Alert> alerts) {
  const ScaleRatios ratios = estimate_ratios(stored, incoming, alerts);
  // Rescaled new rows carry their vendor's rounding with them, so they replace only prices that differ by more.
  const bool incoming_rescaled = ratios.at_end != 1;
  const double tolerance = incoming_rescaled ? kRoundingTolerance : 0;
  Change change{.scale = ratios.at_start / ratios.at_end, .scale_until = incoming.back().date};
  if (std::abs(change.scale - 1) < std::max(tolerance, kArithmeticTolerance)) change.scale = 1;

  std::size_t i = 0;
  for (Row& row : incoming) {
    row.adjusted /= ratios.at_end;
    while (i < stored.size() && stored[i].date < row.date) ++i;
    if (i < stored.size() && stored[i].date == row.date) {
      const Row old{row.date, stored[i].adjusted * change.scale, stored[i].close, stored[i].volume};
      if (std::abs(row.adjusted / old.adjusted - 1) <= tolerance) row.adjusted = old.adjusted;
      // Unless the price was corrected, the stored plain close is better than none or than an older download's.
      const bool corrected = is_correction(old.adjusted, row.adjusted);
      if (!corrected && (std::isnan(row.close) || (incoming_rescaled && !std::isnan(old.close)))) row.close = old.close;
      if (std::isnan(row.volume) || (incoming_rescaled && !std::isnan(old.volume))) row.volume = old.volume;
      if (same_row(row, old)) continue;
    }
    change.rows.push_back(row);
  }
  return change;
}

bool is_correction(double stored, double incoming) {
  return std::abs(incoming / stored - 1) > kRoundingTolerance;
}

std::vector<Row> difference(std::span<const Row> from, std::span<const Row> to) {
  std::vector<Row> rows;
  auto old = from.begin();
  for (const Row& row : to) {
    for (; old != from.end() && old->date < row.date; ++old) rows.push_back({old->date, NAN, NAN});
    const bool shared = old != from.end() && old->date == row.date;
    if (!shared || !same_row(*old, row)) rows.push_back(row);
    if (shared) ++old;
  }
  for (; old != from.end(); ++old) rows.push_back({old->date, NAN, NAN});
  return rows;
}

}  // namespace ballast::market

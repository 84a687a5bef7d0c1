#include "core/market/calendars.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>

#include "core/market/dating.h"

namespace ballast::market {
namespace {

/// The latest rows from which the usual day of a weekly or monthly series is told.
constexpr std::size_t kRowsForUsualDay = 24;

double days_per_period(Frequency frequency) {
  if (frequency == Frequency::daily) return 365.25 / 252;
  return frequency == Frequency::weekly ? 7 : 365.2425 / 12;
}

/// The time since a period's end in periods, counted from Friday 1970-01-02 or from 1969-12-31.
double period_position(Date date, Frequency frequency) {
  return (day_number(date) + (frequency == Frequency::weekly ? -1 : 1)) / days_per_period(frequency);
}

std::span<const Row> latest_rows(const Series& series, Date as_of, std::size_t most) {
  const std::size_t count = series.count_until(as_of);
  return series.rows().first(count).last(std::min(count, most));
}

/// The dates whose bits are set. `bits_of` gives the word for the 64 days from day number 64 * word.
template <class Bits>
std::vector<Date> dates_where(Date from, Date to, const Bits& bits_of) {
  std::vector<Date> dates;
  if (to < from) return dates;
  for (std::int64_t word = day_number(from) >> 6; word <= day_number(to) >> 6; ++word) {
    for (std::uint64_t bits = bits_of(word); bits != 0; bits &= bits - 1) {
      if (const Date date(Days(64 * word + std::countr_zero(bits))); date >= from && date <= to) dates.push_back(date);
    }
  }
  return dates;
}

std::uint64_t weekends(std::int64_t word) {
  std::uint64_t bits = 0;
  const unsigned first = std::chrono::weekday(Date(Days(64 * word))).c_encoding();
  for (unsigned bit = 0; bit < 64; ++bit) bits |= (first + bit + 1) % 7 < 2 ? 1ULL << bit : 0;
  return bits;
}

/// The days that end a run of seven quoted ones. An exchange's odd Saturday session, or a week from Sunday to Thursday,
/// makes no such run.
std::uint64_t after_full_weeks(const Series& series, std::int64_t word) {
  const std::uint64_t days = series.quoted_days(word);
  const std::uint64_t earlier = series.quoted_days(word - 1);
  std::uint64_t runs = days;
  for (unsigned back = 1; back < 7; ++back) runs &= days << back | earlier >> (64 - back);
  return runs;
}

bool is_quoted(const Series& series, Date date) {
  return (series.quoted_days(day_number(date) >> 6) >> (day_number(date) & 63) & 1U) != 0;
}

/// Whether two dates within one period come from different assets' calendars.
bool periods_are_split(std::span<const SeriesPtr> assets, const std::vector<Date>& dates, Frequency frequency) {
  return std::ranges::adjacent_find(dates, [&](Date first, Date second) {
           return static_cast<double>((second - first).count()) < 0.6 * days_per_period(frequency) &&
                  std::ranges::none_of(
                      assets,
                      [&](const SeriesPtr& series) { return is_quoted(*series, first) && is_quoted(*series, second); });
         }) != dates.end();
}

/// The circular mean of the series' positions within their periods, from -1/2 to 1/2.
double usual_phase(const Series& series, Date as_of) {
  constexpr double kTurn = 2 * std::numbers::pi;
  std::complex<double> sum;
  for (const Row& row : latest_rows(series, as_of, kRowsForUsualDay))
    sum += std::polar(1.0, kTurn * period_position(row.date, series.info().frequency));
  return std::arg(sum) / kTurn;
}

/// Whether so many steps in that time come about once a period. The exchanges with the most holidays trade on some 240
/// days a year, and a year has 261 weekdays. A few steps either way allow for a long holiday in a short history.
bool keeps_pace(std::size_t steps, Days elapsed, Frequency frequency) {
  const double periods = static_cast<double>(elapsed.count()) / days_per_period(frequency);
  const auto count = static_cast<double>(steps);
  return count >= 239.0 / 252 * periods - (frequency == Frequency::daily ? 8 : 2) && count <= 266.0 / 252 * periods + 3;
}

}  // namespace

std::vector<Date> calendar(std::span<const SeriesPtr> assets, Date from, Date to) {
  return dates_where(from, to, [&](std::int64_t word) {
    std::uint64_t quoted = 0;
    for (const SeriesPtr& series : assets) quoted |= series->quoted_days(word);
    return quoted;
  });
}

PanelCalendar::PanelCalendar(std::span<const SeriesPtr> assets, Date start, Date end)
    : start_(start), frequency_(assets.front()->info().frequency) {
  dates_ = dates_where(start + Days(1), end, [&](std::int64_t word) {
    const std::uint64_t weekend = weekends(word);
    std::uint64_t kept = 0;
    for (const SeriesPtr& series : assets) {
      const std::uint64_t quoted = series->quoted_days(word);
      const std::uint64_t dropped = (quoted & weekend) == 0 ? 0 : weekend & after_full_weeks(*series, word);
      by_date_ = by_date_ && dropped == 0;
      kept |= quoted & ~dropped;
    }
    return kept;
  });
  if (frequency_ != Frequency::daily && periods_are_split(assets, dates_, frequency_)) {
    align_by_period(assets, end);
    return;
  }
  rows_.assign(static_cast<std::size_t>(std::max<long>((end - start).count(), 0)) + 1, -1);
  for (int row = 0; row < std::ssize(dates_); ++row) rows_[(dates_[row] - start).count()] = row;
}

// A price belongs to the period whose end is nearest, once its series' usual distance from that end is taken away. So a
// holiday that moves a date by a day or two never moves it into another period.
void PanelCalendar::align_by_period(std::span<const SeriesPtr> assets, Date end) {
  by_date_ = false;
  first_period_ = std::lround(period_position(start_, frequency_)) - 1;
  std::vector<Date> latest(std::lround(period_position(end, frequency_)) + 2 - first_period_, Date::min());
  for (const SeriesPtr& series : assets) {
    const double phase = phases_.emplace_back(usual_phase(*series, end));
    for (const Row& row : series->rows().first(series->count_until(end)).subspan(series->count_until(start_))) {
      Date& date = latest[std::lround(period_position(row.date, frequency_) - phase) - first_period_];
      date = std::max(date, row.date);
    }
  }
  dates_.clear();
  for (const Date date : latest) {
    if (date != Date::min()) dates_.push_back(dates_.empty() ? date : std::max(date, dates_.back()));
    rows_.push_back(static_cast<int>(dates_.size()) - 1);
  }
}

int PanelCalendar::row(std::size_t asset, Date date) const {
  if (phases_.empty()) return rows_[(date - start_).count()];
  return rows_[std::lround(period_position(date, frequency_) - phases_[asset]) - first_period_];
}

OwnReturns own_returns(const Series& series, Date as_of) {
  const std::span<const Row> rows = series.rows().first(series.count_until(as_of));
  const Frequency frequency = series.info().frequency;
  const auto regular_over = [&](std::size_t most) {
    const std::span<const Row> latest = rows.last(std::min(rows.size(), most));
    return latest.empty() || keeps_pace(latest.size() - 1, latest.back().date - latest.front().date, frequency);
  };
  // The pace is judged over four years of daily prices, and again over half a year, which notices a recent change.
  return {series.log_returns().first(rows.size()), rows, regular_over(1024) && regular_over(128),
          1 / days_per_period(frequency)};
}

double dates_per_month(std::span<const Date> dates, Frequency frequency) {
  if (dates.size() < 2 || keeps_pace(dates.size() - 1, dates.back() - dates.front(), frequency))
    return periods_per_month(frequency);
  return days_per_period(Frequency::monthly) * static_cast<double>(dates.size() - 1) /
         static_cast<double>((dates.back() - dates.front()).count());
}

void require_clear_dating(std::span<const SeriesPtr> assets, Date as_of) {
  if (assets.empty() || assets.front()->info().frequency == Frequency::daily) return;
  const auto is_unclear = [&](const SeriesPtr& series) { return has_unclear_dating(*series, as_of); };
  const auto unclear = std::ranges::find_if(assets, is_unclear);
  const auto clear = std::ranges::find_if_not(assets, is_unclear);
  if (unclear == assets.end() || clear == assets.end()) return;
  refuse_unclear_dating(**unclear, as_of, "lined up with those of " + (*clear)->name());
}

}  // namespace ballast::market

#include "core/market/early_weeks.h"

#include <algorithm>
#include <chrono>
#include <cstdint>

namespace ballast::market {
namespace {

using std::chrono::Sunday;
using std::chrono::weekday;

/// A Sunday with fewer rows in its week may be a month's end, in a history that starts with monthly prices.
constexpr int kFewestRows = 3;

enum class Look : std::uint8_t { early, on_time, short_week, long_week };

struct Week {
  Date start;
  int rows = 0;
  bool sunday = false;
  bool after_thursday = false;
  bool friday = false;
  Look look = Look::short_week;
};

Date week_start(Date date) {
  return date - (weekday(date) - Sunday);
}

/// Europe's clocks are forward from the last Sunday of March to the last of October.
bool in_summer_time(Date date) {
  const std::chrono::year year = std::chrono::year_month_day(date).year();
  return date >= Date(year / std::chrono::March / Sunday[std::chrono::last]) &&
         date < Date(year / std::chrono::October / Sunday[std::chrono::last]);
}

std::vector<Week> weeks_of(std::span<const Row> rows) {
  std::vector<Week> weeks;
  for (const Row& row : rows) {
    if (weeks.empty() || row.date >= weeks.back().start + Days(7)) weeks.push_back({week_start(row.date)});
    Week& week = weeks.back();
    const auto day = (row.date - week.start).count();
    ++week.rows;
    week.sunday = week.sunday || day == 0;
    week.friday = week.friday || day == 5;
    week.after_thursday = day >= 5;
  }
  for (Week& week : weeks) {
    if (week.after_thursday) {
      week.look = week.sunday ? Look::long_week : Look::on_time;
    } else if (week.sunday && (week.rows >= kFewestRows || &week == &weeks.back())) {
      week.look = Look::early;
    }
  }
  return weeks;
}

bool is_clear(const Week& week) {
  return week.look == Look::early || week.look == Look::on_time;
}

/// A week that does not show it is like the clear weeks on both sides. Where they differ, the clocks have changed.
std::vector<Date> early_starts(const std::vector<Week>& weeks) {
  const bool follows_clocks = std::ranges::all_of(weeks, [](const Week& week) {
    return !is_clear(week) || (week.look == Look::early) == in_summer_time(week.start);
  });
  std::vector<Date> starts;
  auto previous = std::ranges::find_if(weeks, is_clear);
  auto next = previous;
  for (auto week = weeks.begin(); week != weeks.end(); ++week) {
    if (is_clear(*week)) previous = week;
    if (next < week) next = std::find_if(week, weeks.end(), is_clear);
    const bool before = previous->look == Look::early;
    const bool after = next == weeks.end() ? before : next->look == Look::early;
    const bool by_clock = week->look == Look::short_week && (follows_clocks || before != after);
    if (by_clock ? in_summer_time(week->start) : before && after) starts.push_back(week->start);
  }
  return starts;
}

}  // namespace

bool EarlyWeeks::contains(Date date) const {
  return std::ranges::binary_search(starts, week_start(date));
}

EarlyWeeks find_early_weeks(std::span<const Row> rows) {
  const std::vector<Week> weeks = weeks_of(rows);
  const bool has_friday = std::ranges::any_of(weeks, &Week::friday);
  EarlyWeeks early;
  for (const Week& week : weeks) {
    if (has_friday ? week.look == Look::early : week.sunday) early.sundays.push_back(week.start);
    if (!has_friday) early.starts.push_back(week.start);
  }
  if (!has_friday) return early;
  // A market that opens on Sunday evenings lacks a Friday only on a holiday.
  if (std::ssize(early.sundays) <= std::ranges::count(weeks, Look::long_week, &Week::look)) return {};
  early.starts = early_starts(weeks);
  return early;
}

}  // namespace ballast::market

#include "core/market/dating.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "core/base/errors.h"

namespace ballast::market {
namespace {

using std::chrono::Friday;
using std::chrono::Saturday;
using std::chrono::Sunday;
using std::chrono::weekday;

/// Four weeks of trading days, which show an exchange's week whatever its holidays.
constexpr std::size_t kRecentRows = 20;

bool has_weekday(std::span<const Row> rows, weekday day) {
  return std::ranges::any_of(rows, [&](const Row& row) { return weekday(row.date) == day; });
}

Date next_friday(Date date) {
  return date + (Friday - weekday(date));
}

/// Tel Aviv until 2026, Riyadh, Doha, Kuwait and Cairo trade from Sunday to Thursday.
bool has_sunday_exchange(std::string_view name) {
  constexpr std::array kSuffixes = {".TA", ".SR", ".QA", ".KW", ".CA"};
  return std::ranges::any_of(kSuffixes, [&](const char* suffix) { return name.ends_with(suffix); });
}

/// Whether rows that have no Friday are in doubt. A few rows may merely stop short of one, so they are in doubt only
/// if the stored series is known to rest on Sundays.
bool looks_shifted(const SeriesToImport& series, const Series* stored) {
  const std::span<const Row> rows = series.rows;
  if (!has_weekday(rows, Sunday) || has_sunday_exchange(series.name)) return false;
  if (stored != nullptr) {
    const std::span<const Row> old = stored->stored_rows();
    const std::span<const Row> recent = old.last(std::min(old.size(), kRecentRows));
    if (has_weekday(recent, Sunday)) return false;
    if (has_weekday(recent, Friday)) return true;
  }
  return next_friday(rows.front().date) < rows.back().date && !has_weekday(rows, Saturday);
}

Date period_end(Date date, Frequency frequency) {
  return frequency == Frequency::weekly ? next_friday(date) : month_end(date);
}

Date stored_date(Date date, Frequency frequency, Date today) {
  return std::max(date, std::min(period_end(date, frequency), today));
}

void move_rows(std::vector<Row>& rows, Frequency frequency, Date today) {
  std::vector<Row> moved;
  for (Row row : rows) {
    row.date = stored_date(row.date, frequency, today);
    if (!moved.empty() && moved.back().date == row.date) moved.pop_back();
    moved.push_back(row);
  }
  rows = std::move(moved);
}

}  // namespace

void settle_sunday_dates(SeriesToImport& series, const Series* stored, SundayDates choice, Date today) {
  if (choice == SundayDates::as_written || has_weekday(series.rows, Friday)) return;
  if (choice == SundayDates::ask) {
    if (!looks_shifted(series, stored)) return;
    const Date sunday = std::ranges::find(series.rows, Sunday, [](const Row& row) { return weekday(row.date); })->date;
    throw Refused("SUNDAY_DATES",
                  "{} has prices on Sundays, such as {}, and none on Fridays; a time zone may have put every date a "
                  "day early, unless its exchange trades from Sunday to Thursday",
                  series.name, ballast::to_string(sunday))
        .with("asset", series.name)
        .with("date", ballast::to_string(sunday));
  }
  if (has_sunday_exchange(series.name) && !has_weekday(series.rows, Saturday)) return;
  if (series.rows.back().date >= today) {
    throw InvalidInput("INVALID_PRICE", "{} has a price dated {}, and a day later is in the future", series.name,
                       ballast::to_string(series.rows.back().date))
        .with("asset", series.name);
  }
  for (Row& row : series.rows) row.date += Days(1);
  for (CorporateAction& action : series.actions) action.date += Days(1);
  series.notes.emplace_back("Dates moved one day later");
}

void move_to_period_ends(SeriesToImport& series, Frequency frequency, Date today) {
  move_rows(series.rows, frequency, today);
  for (CorporateAction& action : series.actions) action.date = stored_date(action.date, frequency, today);
  series.notes.emplace_back("Dates moved to the end of each period");
}

void move_to_period_ends(SeriesInfo& info, std::vector<Row>& rows, Date today) {
  move_rows(rows, info.frequency, today);
  for (Alert& alert : info.alerts) {
    alert.date = stored_date(alert.date, info.frequency, today);
    alert.until = stored_date(alert.until, info.frequency, today);
  }
}

void drop_superseded_rows(std::vector<Row>& stored, std::span<const Row> incoming, Frequency frequency) {
  std::erase_if(stored, [&](const Row& row) {
    return count_until(incoming, period_end(row.date, frequency)) > count_until(incoming, row.date);
  });
}

}  // namespace ballast::market

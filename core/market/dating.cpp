#include "core/market/dating.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <string>

#include "core/base/errors.h"
#include "core/market/early_weeks.h"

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

/// The latest rows from which the usual day of a weekly or monthly series is told.
constexpr std::size_t kRowsForDating = 24;

const Row* row_on(std::span<const Row> rows, Date date) {
  const std::size_t count = count_until(rows, date);
  return count > 0 && rows[count - 1].date == date ? &rows[count - 1] : nullptr;
}

/// Whether the Sundays of `early` are in doubt. A few rows may merely stop short of a Friday, and one week may have a
/// special session, so those are in doubt only if the stored series is known to rest on Sundays.
bool looks_shifted(const SeriesToImport& series, const EarlyWeeks& early, std::span<const Row> old) {
  const std::span<const Row> rows = series.rows;
  if (early.sundays.empty() || has_sunday_exchange(series.name)) return false;
  const std::span<const Row> recent = old.last(std::min(old.size(), kRecentRows));
  if (has_weekday(recent, Sunday) || row_on(old, early.sundays.front()) != nullptr) return false;
  if (has_weekday(recent, Friday)) return true;
  if (has_weekday(rows, Friday)) return early.sundays.size() > 1;
  return next_friday(rows.front().date) < rows.back().date && !has_weekday(rows, Saturday);
}

/// How many of the rows contradict the stored price of their own date, if each that can be compared has the stored
/// price of the day after. Otherwise it is 0.
int contradictions_if_early(std::span<const Row> rows, std::span<const Row> old) {
  const auto agree = [](const Row& a, const Row& b) { return a.adjusted == b.adjusted || a.close == b.close; };
  int matches = 0;
  int contradictions = 0;
  for (const Row& row : rows) {
    const Row* next = row_on(old, row.date + Days(1));
    if (next != nullptr && !agree(row, *next)) return 0;
    const Row* same = row_on(old, row.date);
    matches += next != nullptr ? 1 : 0;
    contradictions += same != nullptr && !agree(row, *same) ? 1 : 0;
  }
  return matches > 0 ? contradictions : 0;
}

void ask_if_shifted(const SeriesToImport& series, const EarlyWeeks& early, std::span<const Row> old) {
  const auto refusal = [&](Date date, const std::string& finding) {
    return Refused("SUNDAY_DATES", "{} {}", series.name, finding)
        .with("asset", series.name)
        .with("date", ballast::to_string(date));
  };
  const bool has_friday = has_weekday(series.rows, Friday);
  if (looks_shifted(series, early, old)) {
    const Date sunday = early.sundays.front();
    throw refusal(sunday,
                  std::format("has prices on Sundays, such as {}, and none on {}; a time zone may have put {} a "
                              "day early, unless its exchange trades from Sunday to Thursday",
                              ballast::to_string(sunday), has_friday ? "those weeks' Fridays" : "Fridays",
                              has_friday ? "those weeks" : "every date"));
  }
  // One price that is corrected to the next day's is no evidence.
  if (!has_friday && contradictions_if_early(series.rows, old) > 1) {
    const Date first = series.rows.front().date;
    throw refusal(first, std::format("has prices from {} on that equal the stored ones of a day later; a time zone may "
                                     "have put every date a day early",
                                     ballast::to_string(first)));
  }
}

/// Whether rows that stop short of a Friday have the very prices that are stored for their own dates.
bool agrees_as_dated(std::span<const Row> rows, std::span<const Row> old) {
  const auto agrees = [&](const Row& row, Days later) {
    const Row* stored = row_on(old, row.date + later);
    return stored != nullptr && stored->adjusted == row.adjusted;
  };
  const auto count = [&](Days later) {
    return std::ranges::count_if(rows, [&](const Row& row) { return agrees(row, later); });
  };
  return !has_weekday(rows, Sunday) && count(Days(0)) > count(Days(1));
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
  if (choice == SundayDates::as_written) return;
  const std::span<const Row> old = stored != nullptr ? stored->stored_rows() : std::span<const Row>();
  const EarlyWeeks early = find_early_weeks(series.rows);
  if (choice == SundayDates::ask) {
    ask_if_shifted(series, early, old);
    return;
  }
  if (early.starts.empty() || agrees_as_dated(series.rows, old) ||
      (has_sunday_exchange(series.name) && !has_weekday(series.rows, Saturday))) {
    series.notes.emplace_back("No date moved, since none looks a day early");
    return;
  }
  if (const Date last = series.rows.back().date; last >= today && early.contains(last)) {
    throw InvalidInput("INVALID_PRICE", "{} has a price dated {}, and a day later is in the future", series.name,
                       ballast::to_string(last))
        .with("asset", series.name);
  }
  const bool all = std::ranges::all_of(series.rows, [&](const Row& row) { return early.contains(row.date); });
  for (Row& row : series.rows) row.date += Days(all || early.contains(row.date) ? 1 : 0);
  for (CorporateAction& action : series.actions) action.date += Days(all || early.contains(action.date) ? 1 : 0);
  series.notes.emplace_back(all ? "Dates moved one day later"
                                : "Dates moved one day later in the weeks that were early");
}

bool has_unclear_dating(const Series& series, Date as_of) {
  const SeriesInfo& info = series.info();
  if (info.frequency == Frequency::daily || info.dating != Dating::unstated) return false;
  const std::size_t count = series.count_until(as_of);
  const std::span<const Row> rows = series.rows().first(count).last(std::min(count, kRowsForDating));
  const auto early = std::ranges::count_if(rows, [&](const Row& row) {
    if (info.frequency == Frequency::weekly) return weekday(row.date).c_encoding() <= 1;
    return std::chrono::year_month_day(row.date).day() <= std::chrono::day(7);
  });
  return 2 * early > std::ssize(rows);
}

void refuse_unclear_dating(const Series& series, Date as_of, std::string_view purpose) {
  throw Refused("AMBIGUOUS_DATES",
                "the prices of {0} are dated at the start of each {1}, and cannot be {2} until it is known what its "
                "dates mean: is its price of {3} that day's, or the last of the {1} that then began?",
                series.name(), series.info().frequency == Frequency::weekly ? "week" : "month", purpose,
                ballast::to_string(series.rows()[series.count_until(as_of) - 1].date))
      .with("asset", series.name());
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

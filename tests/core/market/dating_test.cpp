#include <gmock/gmock.h>

#include "tests/support/imports.h"

namespace ballast::test {
namespace {

using market::Dating;
using market::PriceHistory;
using market::SeriesToImport;
using market::SundayDates;
using testing::ElementsAre;

PriceHistory imported_on(const PriceHistory& history, const SeriesToImport& series, const char* today,
                         SundayDates sundays = SundayDates::ask) {
  return revised(history, market::plan_import(history, {series}, false, day(today), sundays).changes);
}

SeriesToImport a_day_early(std::size_t first, std::size_t last) {
  SeriesToImport series = download(first, last);
  for (market::Row& row : series.rows) row.date -= Days(1);
  return series;
}

SeriesToImport labelled(const std::vector<std::pair<const char*, double>>& prices, Dating dating = Dating::unstated) {
  SeriesToImport series{.name = "A", .dating = dating};
  for (const auto& [date, price] : prices) series.rows.push_back({day(date), price, NAN});
  return series;
}

std::vector<std::string> listing(const PriceHistory& history) {
  std::vector<std::string> rows;
  for (const market::Row& row : history.get("A")->rows())
    rows.push_back(std::format("{} {}", to_string(row.date), row.adjusted));
  return rows;
}

TEST(SundayDates, AreAskedAboutAndThenShiftedOrKept) {
  EXPECT_FAILS(after_imports({a_day_early(0, 30)}), "SUNDAY_DATES", "A has prices on Sundays");
  const PriceHistory shifted = imported_on({}, a_day_early(0, 30), "2030-01-01", SundayDates::shift);
  EXPECT_EQ(listing(shifted), listing(after_imports({download(0, 30)})));
  EXPECT_EQ(listing(shifted), listing(imported_on({}, download(0, 30), "2030-01-01", SundayDates::shift)));
  const std::size_t monday = std::chrono::weekday(trading_day(30)) == std::chrono::Monday ? 30 : 31;
  EXPECT_FAILS(imported(shifted, {a_day_early(monday, monday + 2)}), "SUNDAY_DATES");

  const PriceHistory kept = imported_on({}, a_day_early(0, 30), "2030-01-01", SundayDates::as_written);
  EXPECT_EQ(imported(kept, {a_day_early(25, 60)}).get("A")->rows().back().date, trading_day(59) - Days(1));
}

TEST(SundayDates, OfTheSummerAloneAreAskedAboutAndShiftedAcrossHolidays) {
  // Good Friday and Easter Monday lie on either side of the change of clocks, so neither week shows where it belongs.
  SeriesToImport right{.name = "A", .rows = weekdays(day("2024-03-04"), std::vector(190, 0.0))};
  std::erase_if(right.rows,
                [](const market::Row& row) { return row.date >= day("2024-03-29") && row.date <= day("2024-04-01"); });
  SeriesToImport london = right;
  for (std::size_t i = 0; i < right.rows.size(); ++i) {
    london.rows[i].adjusted = right.rows[i].adjusted = 500 + static_cast<double>(i);
    if (right.rows[i].date > day("2024-03-31") && right.rows[i].date < day("2024-10-27"))
      london.rows[i].date -= Days(1);
  }
  EXPECT_FAILS(imported_on({}, london, "2030-01-01"), "SUNDAY_DATES", "2024-04-07", "those weeks");
  EXPECT_EQ(listing(imported_on({}, london, "2030-01-01", SundayDates::shift)), listing(after_imports({right})));
  EXPECT_THAT(market::plan_import({}, {right}, false, day("2030-01-01"), SundayDates::shift).series[0].notes,
              ElementsAre("No date moved, since none looks a day early"));
}

TEST(SundayDates, AShortFileThatRepeatsTheStoredPricesADayEarlyIsAskedAbout) {
  const PriceHistory stored = after_imports({labelled({{"2024-01-08", 50}, {"2024-01-09", 51}, {"2024-01-10", 52}})});
  const SeriesToImport early = labelled({{"2024-01-09", 52}, {"2024-01-10", 53}});
  EXPECT_FAILS(imported(stored, {early}), "SUNDAY_DATES", "2024-01-09", "a day later");
  const auto expected = ElementsAre("2024-01-08 50", "2024-01-09 51", "2024-01-10 52", "2024-01-11 53");
  for (const SeriesToImport& series : {early, labelled({{"2024-01-10", 52}, {"2024-01-11", 53}})})
    EXPECT_THAT(listing(imported_on(stored, series, "2030-01-01", SundayDates::shift)), expected);
}

TEST(SundayDates, AreNotInDoubtForAnExchangeThatTradesThenOrForWeeklyPrices) {
  SeriesToImport riyadh = a_day_early(0, 30);
  riyadh.name = "2222.SR";
  EXPECT_EQ(after_imports({riyadh}).get("2222.SR")->rows().back().date, riyadh.rows.back().date);
  EXPECT_THAT(listing(after_imports({labelled({{"2024-01-07", 10}, {"2024-01-14", 11}})})),
              ElementsAre("2024-01-07 10", "2024-01-14 11"));
}

TEST(PeriodStarts, AreMovedToTheEndButNeverIntoTheFuture) {
  PriceHistory history = imported_on(
      {}, labelled({{"2024-01-01", 10}, {"2024-02-01", 11}, {"2024-03-01", 12}}, Dating::period_start), "2024-03-12");
  EXPECT_THAT(listing(history), ElementsAre("2024-01-31 10", "2024-02-29 11", "2024-03-12 12"));
  history = imported_on(history, labelled({{"2024-03-01", 13}, {"2024-04-01", 14}, {"2024-04-04", 15}}), "2024-04-05");
  EXPECT_THAT(listing(history), ElementsAre("2024-01-31 10", "2024-02-29 11", "2024-03-31 13", "2024-04-05 15"));
  EXPECT_FAILS(imported(history, {labelled({{"2024-04-30", 15}}, Dating::day_of_price)}), "INCOMPATIBLE_SERIES");
}

TEST(PeriodStarts, CanBeDeclaredForStoredPrices) {
  const auto declared = [](const PriceHistory& history, Dating dating) {
    return revised(history, market::plan_declaration(history, {"A"}, {.dating = dating}, day("2030-01-01")));
  };
  const SeriesToImport mondays = labelled({{"2024-01-08", 10}, {"2024-01-15", 11}});
  const PriceHistory history = after_imports({mondays});
  EXPECT_EQ(listing(declared(history, Dating::day_of_price)), listing(history));
  const PriceHistory moved = declared(history, Dating::period_start);
  EXPECT_THAT(listing(moved), ElementsAre("2024-01-12 10", "2024-01-19 11"));
  EXPECT_EQ(listing(imported(moved, {mondays})), listing(moved));
  EXPECT_EQ(listing(imported(history, {labelled({{"2024-01-15", 11}}, Dating::period_start)})), listing(moved));
  EXPECT_EQ(listing(revised(moved, market::plan_undo(moved, history, moved))), listing(history));
  EXPECT_FAILS(declared(moved, Dating::day_of_price), "INCOMPATIBLE_SERIES", "undo");
  EXPECT_FAILS(declared(after_imports({download(0, 30)}), Dating::period_start), "INVALID_ARGUMENT", "daily");
}

}  // namespace
}  // namespace ballast::test

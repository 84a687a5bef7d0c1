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

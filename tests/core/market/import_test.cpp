#include "core/base/random.h"
#include "core/market/quality.h"
#include "core/market/view.h"
#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using market::PriceHistory;
using market::Row;
using Rows = std::vector<Row>;

const Rows& clean() {
  static const Rows rows = rows_of(small_market(), "SIM01");
  return rows;
}

/// Rows `first` up to `last` of the clean series, times `scale`.
Rows part(std::size_t first, std::size_t last, double scale = 1) {
  Rows rows;
  for (const Row& row : std::span(clean()).subspan(first, last - first))
    rows.push_back({row.date, row.adjusted * scale, NAN});
  return rows;
}

Rows joined(Rows first, const Rows& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

PriceHistory after(const std::vector<Rows>& files) {
  PriceHistory history;
  for (const Rows& rows : files) history = imported(history, {{.name = "A", .rows = rows}});
  return history;
}

market::ImportPlan plan(const PriceHistory& history, Rows rows) {
  return market::plan_import(history, {{.name = "A", .rows = std::move(rows)}}, false, day("2030-01-01"));
}

Vector prices(std::span<const Row> rows) {
  return Vector::NullaryExpr(std::ssize(rows), [&](Index i) { return rows[i].adjusted; });
}

::testing::AssertionResult has_prices(const PriceHistory& history, const Rows& expected) {
  return near(prices(history.get("A")->rows()), prices(expected), 1e-9);
}

TEST(Import, OfTheSameFileAgainChangesNothing) {
  EXPECT_TRUE(plan(after({part(0, 500)}), part(0, 500)).changes.empty());
  EXPECT_TRUE(plan(after({part(0, 500), part(480, 600, 0.245)}), part(480, 600, 0.245)).changes.empty());
  EXPECT_TRUE(plan(after({part(0, 500), part(480, 600, 0.245)}), part(0, 500)).changes.empty());
}

TEST(Import, CarriesHistoryOntoARestatedScaleAndStoresOnlyTheNewRows) {
  for (const std::size_t overlap : {1, 2, 20}) {
    EXPECT_TRUE(has_prices(after({part(0, 500), part(500 - overlap, 600, 0.245)}), part(0, 600, 0.245))) << overlap;
  }
  EXPECT_LE(plan(after({part(0, 500)}), part(480, 600, 0.25)).changes.at(0).rows.size(), 100U);
}

TEST(Import, RescalesAnOlderDownloadAndLeavesTheLatestPrices) {
  EXPECT_TRUE(has_prices(after({part(400, 600), part(0, 450, 4)}), part(0, 600)));
}

TEST(Import, TellsACorrectionFromARescaling) {
  Rows corrected = part(0, 600);
  corrected[490].adjusted *= 1.02;
  EXPECT_TRUE(has_prices(after({part(0, 600), {corrected[490]}}), corrected));
  EXPECT_TRUE(has_prices(after({part(0, 500), Rows(corrected.begin() + 490, corrected.end())}), corrected));
  EXPECT_EQ(plan(after({part(0, 500)}), Rows(corrected.begin() + 490, corrected.end())).series[0].corrected, 1);
  // A stretch that was stored in pence is mended, not taken as the scale of the rest.
  EXPECT_TRUE(has_prices(after({joined(joined(part(0, 300), part(300, 310, 100)), part(310, 600)), part(300, 310)}),
                         part(0, 600)));
}

TEST(Import, QuarantinesASplitThatHasNoOverlapUntilItIsAcceptedOrCorrected) {
  const PriceHistory history = after({part(0, 500), part(500, 600, 0.25)});
  const auto decide_on = [](const PriceHistory& prices, std::size_t row) {
    market::MarketView({prices.get("A")}, clean()[row].date).require_usable(4);
  };
  decide_on(history, 499);
  EXPECT_FAILS(decide_on(history, 599), "PRICE_HELD", "quarantined", "A on " + to_string(clean()[500].date));
  decide_on(history.with(9, market::plan_acceptance(history, "", std::nullopt)), 599);
  const PriceHistory corrected = imported(history, {{.name = "A", .rows = part(490, 600, 0.25)}});
  EXPECT_TRUE(has_prices(corrected, part(0, 600, 0.25)));
  EXPECT_EQ(
      corrected.get("A")->info().alerts,
      std::vector<market::Alert>({{market::AlertKind::split, clean()[500].date, clean()[500].date, 0.25, false}}));
}

TEST(Import, RefusesWhatCannotBeStored) {
  EXPECT_FAILS(after({weekdays(day("2024-01-01"), {1, 0, 2})}), "INVALID_PRICE", "A on 2024-01-02");
  EXPECT_FAILS(after({joined(part(0, 5), part(4, 5, 2))}), "CONFLICTING_PRICES", "A", "2016-01-07");
  EXPECT_FAILS(after({weekdays(day("2031-01-01"), {1})}), "INVALID_PRICE", "future");
  EXPECT_FAILS(imported(after({part(0, 50)}), {{.name = "A", .price_only = true, .rows = part(40, 90)}}),
               "INCOMPATIBLE_SERIES", "price-only", "total-return");
}

TEST(Import, NeverTakesGrowthFactorsForPrices) {
  std::vector<double> factors;
  factors.reserve(60);
  for (int i = 0; i < 60; ++i) factors.push_back(1 + 0.01 * std::sin(i * i));
  EXPECT_FAILS(after({weekdays(day("2024-01-01"), factors)}), "INVALID_PRICE", "one plus each day's return");
}

TEST(Import, RefusesTomorrow) {
  EXPECT_EQ(plan({}, {{day("2030-01-01"), 1, NAN}}).series[0].added, 1);
  EXPECT_FAILS(plan({}, {{day("2030-01-02"), 1, NAN}}), "INVALID_PRICE", "future");
}

TEST(Import, AddsVolumesToStoredPricesAndKeepsThemWhenAFileHasNone) {
  Rows rows = part(0, 50);
  for (Row& row : rows) row.volume = 700;
  EXPECT_EQ(plan(after({part(0, 50)}), rows).series[0].unchanged, 50);
  const PriceHistory history = after({part(0, 50), rows, part(40, 60, 0.99)});
  EXPECT_EQ(history.get("A")->rows()[45].volume, 700);
  EXPECT_TRUE(std::isnan(history.get("A")->rows()[55].volume));
  rows[3].volume = -1;
  EXPECT_FAILS(after({rows}), "INVALID_PRICE", "volume");
}

TEST(Import, DoesNotLetLetterCaseSplitAnAsset) {
  EXPECT_FAILS(imported(after({part(0, 50)}), {{.name = "a", .rows = part(40, 90)}}), "INVALID_NAME", "'a'", "'A'");
}

TEST(Import, KeepsEachFrequencyAndDoesNotMixThem) {
  Rows weekly;
  for (std::size_t i = 0; i < 600; i += 5) weekly.push_back(clean()[i]);
  EXPECT_EQ(after({weekly}).get("A")->info().frequency, market::Frequency::weekly);
  EXPECT_FAILS(after({weekly, part(600, 700)}), "INCOMPATIBLE_SERIES", "weekly", "daily");
}

TEST(Import, TakesTheShorterOfTwoMiddleStepsForTheFrequency) {
  EXPECT_EQ(after({{clean()[0], clean()[1], clean()[6]}}).get("A")->info().frequency, market::Frequency::daily);
  EXPECT_EQ(after({{clean()[0], clean()[1], clean()[6], clean()[11]}}).get("A")->info().frequency,
            market::Frequency::weekly);
}

TEST(Revisions, CanBeUndoneAndSeriesRenamed) {
  const PriceHistory first = after({part(0, 500)});
  const PriceHistory second =
      imported(first, {{.name = "A", .rows = part(490, 600, 3)}, {.name = "B", .rows = part(0, 9)}});
  const PriceHistory undone = second.with(3, market::plan_undo(second, first, second));
  EXPECT_TRUE(has_prices(undone, part(0, 500)));
  EXPECT_EQ(undone.find("B"), nullptr);
  EXPECT_EQ(undone.find(second.get("B")->info().id), nullptr);
  EXPECT_FAILS(market::plan_undo(second, {}, first), "CHANGED_SINCE", "A");

  const PriceHistory renamed = first.with(2, market::plan_rename(first, "A", "Z"));
  EXPECT_EQ(renamed.find(first.get("A")->info().id), renamed.get("Z"));
  EXPECT_EQ(renamed.get("Z")->rows().size(), 500U);
  EXPECT_FAILS(market::plan_rename(second, "A", "B"), "NAME_TAKEN");
}

TEST(Quality, SetsASpikeAsideOnlyFromTheDayItReverses) {
  for (const double size : {1.55, 10.0}) {
    Rows rows = part(0, 600);
    rows[500].adjusted *= size;
    const PriceHistory whole = after({rows});
    const PriceHistory then = after({Rows(rows.begin(), rows.begin() + 501)});
    EXPECT_EQ(whole.get("A")->rows().size(), 599U);
    EXPECT_TRUE(market::usable(*whole.get("A"), rows[501].date));
    EXPECT_EQ(market::usable(*whole.get("A"), rows[500].date), size < 2);
    EXPECT_EQ(market::usable(*then.get("A"), rows[500].date), size < 2);
    const market::MarketView later = market::MarketView({whole.get("A")}, rows[599].date).at(rows[500].date);
    EXPECT_TRUE(
        near(later.returns(9).values, market::MarketView({then.get("A")}, rows[500].date).returns(9).values, 0));
  }
}

TEST(Quality, BelievesAHalvingOnlyWhenTheMarketCrashesWithIt) {
  const Rows rows = joined(part(0, 500), part(500, 600, 0.47));
  EXPECT_EQ(market::find_alerts(rows, market::Frequency::daily, [](Date) { return 0.0; }).size(), 1U);
  EXPECT_TRUE(market::find_alerts(rows, market::Frequency::daily, [](Date) { return -0.08; }).empty());
}

TEST(Quality, QuarantinesAFlatStretchFromTheDayItBecomesTooLong) {
  Rows rows = part(0, 600);
  for (Row& row : std::span(rows).subspan(400, 40)) row.adjusted = rows[399].adjusted;
  const PriceHistory history = after({rows});
  EXPECT_TRUE(market::usable(*history.get("A"), rows[413].date));
  EXPECT_FALSE(market::usable(*history.get("A"), rows[414].date));
}

TEST(Quality, LetsABillFundStandStillAndClearsAnEarlierAlertOnIt) {
  std::vector<double> levels;
  levels.reserve(80);
  for (int i = 0; i < 80; ++i) levels.push_back(91.5 + 0.02 * std::floor(std::min(i, 40) / 3.0));
  const Rows rows = weekdays(day("2021-01-04"), levels);
  EXPECT_TRUE(after({rows}).get("A")->info().alerts.empty());

  const market::Alert flat{market::AlertKind::flat, rows[54].date, rows[79].date, 1, true};
  const PriceHistory stored =
      PriceHistory().with(1, {{.info = {.id = 1, .name = "A", .alerts = {flat}}, .rows = rows}});
  EXPECT_FALSE(market::usable(*stored.get("A"), rows[79].date));
  EXPECT_TRUE(market::usable(*imported(stored, {{.name = "A", .rows = rows}}).get("A"), rows[79].date));
}

}  // namespace
}  // namespace ballast::test

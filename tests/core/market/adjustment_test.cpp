#include <gmock/gmock.h>

#include "tests/support/imports.h"

namespace ballast::test {
namespace {

using market::Alert;
using market::AlertKind;
using market::CorporateAction;
using market::PriceHistory;
using market::Row;
using market::SeriesToImport;
using testing::ElementsAre;
using testing::IsEmpty;

/// Plain closes from trading day `first` on, with every dividend listed.
SeriesToImport plain(std::size_t first, const std::vector<double>& closes, std::vector<CorporateAction> actions = {}) {
  SeriesToImport series{.name = "A", .actions = std::move(actions), .lists_dividends = true, .needs_adjustment = true};
  for (const double close : closes) series.rows.push_back({trading_day(first++), close, close});
  return series;
}

::testing::AssertionResult has_closes(const PriceHistory& history, const std::vector<double>& expected) {
  return near(adjusted_closes(history.get("A")->rows()), vector_of(expected), 1e-9);
}

Alert unadjusted(std::size_t first, std::size_t last) {
  return {AlertKind::unadjusted, trading_day(first), trading_day(last), 1, false};
}

TEST(Adjustment, UsesDividendsAndSplitsOnce) {
  const CorporateAction split{.date = trading_day(2), .split = 2};
  const PriceHistory history = after_imports({plain(0, {100, 98, 49}, {{trading_day(1), 2}, split})});
  EXPECT_TRUE(has_closes(history, {49, 49, 49}));
  EXPECT_EQ(history.get("A")->rows()[0].close, 100);
  EXPECT_THAT(history.get("A")->info().alerts,
              ElementsAre(Alert{AlertKind::split, split.date, split.date, 0.5, false}));
  EXPECT_TRUE(has_closes(after_imports({plain(0, {49, 49, 49}, {split})}), {49, 49, 49}));
}

TEST(Adjustment, FollowsAStatedTotalReturn) {
  EXPECT_TRUE(
      has_closes(after_imports({plain(0, {50, 26}, {{.date = trading_day(1), .total_return = 0.3}})}), {20, 26}));
}

TEST(Adjustment, GivesOneTotalReturnWhetherOrNotTheClosesFallByTheirDividends) {
  const SeriesToImport truth = download(0, 1000);
  SeriesToImport falling = plain(0, {});
  SeriesToImport adjusted = plain(0, {});
  for (std::size_t i = 0; i < 1000; ++i) {
    const Row& row = truth.rows[i];
    const double close = row.adjusted * std::pow(1.02, 15 - static_cast<int>((i + 20) / 64));
    falling.rows.push_back({row.date, close, close});
    adjusted.rows.push_back({row.date, row.adjusted, row.adjusted});
    if ((i + 20) % 64 == 0) falling.actions.push_back({row.date, 0.02 * close});
  }
  adjusted.actions = falling.actions;
  SeriesToImport mislabelled = falling;
  mislabelled.needs_adjustment = false;
  for (Row& row : mislabelled.rows) row.close = NAN;
  for (const SeriesToImport& series : {falling, adjusted, mislabelled})
    EXPECT_TRUE(stores(after_imports({series}), truth));
}

TEST(Adjustment, CountsTheIncomeOfAFundWhosePriceNeverFallsByIt) {
  const PriceHistory history =
      after_imports({plain(0, std::vector(50, 1.0), {{trading_day(20), 0.004}, {trading_day(41), 0.004}})});
  EXPECT_NEAR(history.get("A")->rows()[0].adjusted, 1 / 1.004 / 1.004, 1e-12);
}

TEST(Adjustment, CarriesADailyFeedsDividendsAndSplitsIntoTheStoredHistory) {
  const PriceHistory history =
      after_imports({plain(0, {100, 100}), plain(2, {98}, {{trading_day(2), 2}}), plain(3, {98}),
                     plain(4, {98, 49}, {{.date = trading_day(5), .split = 2}})});
  EXPECT_TRUE(has_closes(history, std::vector(6, 49.0)));
  EXPECT_THAT(history.get("A")->info().alerts,
              ElementsAre(Alert{AlertKind::split, trading_day(5), trading_day(5), 0.5, false}));
}

TEST(Splits, ThatADownloadListsAndAllowsForRescaleTheStoredHistoryIfTheJoinShowsThem) {
  const std::vector<CorporateAction> split = {{.date = trading_day(4), .split = 1.5}};
  const SeriesToImport later = plain(3, {60, 60, 60}, split);
  SeriesToImport adjusted = later;
  adjusted.needs_adjustment = false;
  for (Row& row : adjusted.rows) row.close = NAN;
  for (const SeriesToImport& series :
       {later, adjusted, plain(2, {60, 60, 60, 60}, split), plain(3, {90, 60, 60}, split)}) {
    const PriceHistory history = after_imports({plain(0, {90, 90, 90}), series});
    EXPECT_TRUE(has_closes(history, std::vector(6, 60.0)));
    EXPECT_EQ(history.get("A")->info().alerts.size(), 1U);
  }
  EXPECT_TRUE(has_closes(after_imports({plain(0, {61, 61, 61}), later}), {61, 61, 61, 60, 60, 60}));
  EXPECT_TRUE(has_closes(
      after_imports({plain(0, {63, 63, 63}), plain(2, {60, 60, 60}, {{.date = trading_day(4), .split = 1.05}})}),
      std::vector(5, 60.0)));
}

TEST(Splits, AreNotedFromARescalingOfTheirSizeAndOnlyOnce) {
  const PriceHistory history = after_imports({download(0, 100), download(90, 110, 0.5), download(100, 120, 0.5)});
  EXPECT_THAT(history.get("A")->info().alerts,
              ElementsAre(Alert{AlertKind::split, trading_day(100), trading_day(109), 0.5, false}));
  EXPECT_EQ(alerts_of(replaced(after_imports({download(0, 100)}), download(0, 110, 0.25)), AlertKind::split).size(),
            1U);
  EXPECT_THAT(after_imports({download(0, 100), download(90, 110, 0.97)}).get("A")->info().alerts, IsEmpty());
}

TEST(Splits, AreNotedFromAStepInThePlainCloseButNotFromOneBadCloseOrALargeDividend) {
  SeriesToImport series = download(0, 100);
  for (Row& row : series.rows) row.close = row.adjusted * (row.date < trading_day(60) ? 1.5 : 1);
  series.rows[20].close *= 3;
  const std::vector<Alert> splits = alerts_of(after_imports({series}), AlertKind::split);
  ASSERT_EQ(splits.size(), 1U);
  EXPECT_EQ(splits[0].date, trading_day(60));
  EXPECT_NEAR(splits[0].ratio, 2.0 / 3, 1e-12);
  EXPECT_THAT(after_imports({plain(0, {100, 100, 100}), plain(1, {100, 100, 70}, {{trading_day(3), 30}})})
                  .get("A")
                  ->info()
                  .alerts,
              IsEmpty());
}

TEST(UnadjustedDays, AreOneStretchForADailyFeedAndNoneForAPriceOnlySeries) {
  std::vector<SeriesToImport> feed = {download(0, 100)};
  for (std::size_t i = 100; i < 160; ++i) feed.push_back(download(i, i + 1));
  const PriceHistory history = after_imports(feed);
  EXPECT_THAT(history.get("A")->info().alerts, ElementsAre(unadjusted(100, 159)));
  EXPECT_THAT(market::plan_import(history, {download(160, 161)}, false, day("2030-01-01")).series[0].new_alerts,
              IsEmpty());
  EXPECT_THAT(market::plan_import(history, {download(150, 160)}, false, day("2030-01-01")).changes, IsEmpty());
  feed[0].price_only = true;
  EXPECT_THAT(after_imports(feed).get("A")->info().alerts, IsEmpty());
}

TEST(UnadjustedDays, GetTheirDividendBackFromAnOverlappingDownload) {
  // A dividend of 1% fell on the first appended day, so the vendor has since lowered all the earlier prices.
  const PriceHistory history = after_imports({download(0, 100, 1.01), download(100, 110)});
  for (const std::size_t first : {0, 90, 97, 99}) {
    const PriceHistory mended = imported(history, {download(first, 110)});
    EXPECT_TRUE(stores(mended, download(0, 110))) << first;
    EXPECT_THAT(mended.get("A")->info().alerts, IsEmpty()) << first;
  }
  EXPECT_THAT(imported(history, {download(104, 115)}).get("A")->info().alerts, ElementsAre(unadjusted(100, 104)));
  EXPECT_THAT(imported(history, {download(99, 101)}).get("A")->info().alerts, ElementsAre(unadjusted(100, 109)));
}

}  // namespace
}  // namespace ballast::test

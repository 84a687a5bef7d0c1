#include <gmock/gmock.h>

#include "core/market/quality.h"
#include "core/market/view.h"
#include "tests/support/imports.h"

namespace ballast::test {
namespace {

using market::AlertKind;
using market::PriceHistory;
using market::Row;
using market::SeriesToImport;
using testing::IsEmpty;

PriceHistory declared(const PriceHistory& history, const market::Declaration& declaration) {
  return revised(history, market::plan_declaration(history, {"A"}, declaration, day("2030-01-01")));
}

PriceHistory settled(const PriceHistory& history, bool unit_changed) {
  return revised(history, market::plan_unit_settlement(history, "A", unit_changed));
}

bool is_usable(const PriceHistory& history) {
  return market::usable(*history.get("A"), history.get("A")->rows().back().date);
}

SeriesToImport with_closes(SeriesToImport series) {
  for (Row& row : series.rows) row.close = row.adjusted;
  return series;
}

TEST(Units, AreDeclaredValidatedAndKeptByAReplacement) {
  const PriceHistory history = declared(after_imports({download(0, 100)}), {.currency = "usd", .multiplier = 0.01});
  const market::SeriesInfo info = replaced(history, download(50, 150)).get("A")->info();
  EXPECT_EQ(info.currency, "USD");
  EXPECT_EQ(info.multiplier, 0.01);
  EXPECT_FAILS(declared(history, {.currency = "dollars"}), "INVALID_CURRENCY", "'dollars'");
  EXPECT_FAILS(declared(history, {.multiplier = 0}), "INVALID_ARGUMENT", "multiplier");
  EXPECT_FAILS(declared(history, {}), "NOTHING_DECLARED");
  EXPECT_FAILS(imported(history, {download(90, 120, 1, "EUR")}), "INCOMPATIBLE_SERIES", "USD", "EUR");
}

TEST(Units, LetASeriesKeepAnyTextThatItWasStoredWith) {
  const PriceHistory history =
      revised({}, {{.info = {.id = 1, .name = "A", .currency = "dollars"}, .rows = download(0, 100).rows}});
  EXPECT_EQ(imported(history, {download(90, 120, 1, "dollars")}).get("A")->info().currency, "dollars");
  EXPECT_EQ(imported(history, {download(90, 120, 1, "USD")}).get("A")->info().currency, "USD");
}

TEST(Units, ConvertPoundsToJoinPence) {
  const PriceHistory history =
      after_imports({download(0, 100, 1, "GBp"), download(90, 120, 1, "GBX"), download(110, 150, 0.01, "GBP")});
  EXPECT_TRUE(stores(history, download(0, 150)));
  EXPECT_EQ(history.get("A")->info().currency, "GBp");
  EXPECT_THAT(history.get("A")->info().alerts, IsEmpty());
}

TEST(Units, QuarantineAHundredfoldDownloadHoweverItMeetsTheHistory) {
  const PriceHistory pence = after_imports({with_closes(download(0, 100))});
  SeriesToImport turning = download(90, 150);
  for (Row& row : std::span(turning.rows).subspan(30)) row.adjusted /= 100;
  for (const PriceHistory& history :
       {imported(pence, {download(90, 150, 0.01)}), imported(pence, {download(100, 150, 0.01)}),
        imported(pence, {with_closes(download(0, 150, 0.01))}), imported(pence, {turning}),
        imported(imported(pence, {download(100, 120, 0.01)}), {download(90, 150, 0.01)}),
        replaced(pence, download(0, 150, 0.01))}) {
    const PriceHistory all_accepted = revised(history, market::plan_acceptance(history, "", std::nullopt));
    EXPECT_FALSE(is_usable(all_accepted));
    EXPECT_FAILS(market::plan_acceptance(history, "A", std::nullopt), "PRICE_HELD", "unit");

    const PriceHistory in_pounds = settled(all_accepted, true);
    EXPECT_TRUE(is_usable(in_pounds));
    EXPECT_TRUE(stores(in_pounds, download(0, 150, 0.01)));
    EXPECT_EQ(in_pounds.get("A")->info().multiplier, 100);
    for (const Row& row : in_pounds.get("A")->rows()) EXPECT_FALSE(std::abs(row.close / row.adjusted - 1) > 1e-9);
    EXPECT_THAT(alerts_of(in_pounds, AlertKind::split), IsEmpty());

    const PriceHistory split = settled(history, false);
    EXPECT_TRUE(is_usable(split));
    EXPECT_EQ(split.get("A")->info().multiplier, std::nullopt);
    EXPECT_EQ(alerts_of(split, AlertKind::split).size(), 1U);
  }
}

TEST(Units, FollowAChangeBetweenPenceAndPoundsInTheCurrency) {
  const PriceHistory pounds = settled(after_imports({download(0, 100, 1, "GBX"), download(90, 150, 0.01)}), true);
  EXPECT_EQ(pounds.get("A")->info().currency, "GBP");
  const market::SeriesInfo pence = settled(imported(pounds, {download(140, 170)}), true).get("A")->info();
  EXPECT_EQ(pence.currency, "GBp");
  EXPECT_EQ(pence.multiplier, std::nullopt);
}

TEST(Units, AskNothingOnceTheNewUnitIsDeclaredOrTheOldOneIsBack) {
  const PriceHistory history = after_imports({download(0, 100), download(90, 150, 0.01)});
  EXPECT_TRUE(is_usable(declared(history, {.currency = "GBP"})));
  EXPECT_FALSE(is_usable(declared(history, {.currency = "GBp"})));
  EXPECT_TRUE(is_usable(after_imports({download(0, 100), download(90, 150, 0.01, "GBP")})));
  EXPECT_TRUE(is_usable(imported(history, {download(140, 160)})));
  EXPECT_TRUE(is_usable(after_imports({download(0, 100), download(100, 101, 0.01), download(101, 102)})));
  EXPECT_TRUE(is_usable(after_imports({download(0, 100), download(100, 101, 0.01), download(100, 101)})));
}

/// A rate near 1.1 that moves by 0.3% a day.
SeriesToImport rate(const std::string& name, int days = 60) {
  std::vector<double> values;
  values.reserve(days);
  for (int i = 0; i < days; ++i) values.push_back(1.1 + 0.003 * std::abs(i % 8 - 4));
  return {.name = name, .rows = weekdays(day("2024-01-01"), values), .kind_from_name = true};
}

TEST(ExchangeRates, AreKnownByTheirVendorsNames) {
  for (const auto& [name, pair] : {std::pair("EURUSD=X", "EURUSD"), std::pair("EUR/USD", "EURUSD"),
                                   std::pair("eurusd", "EURUSD"), std::pair("JPY=X", "USDJPY")}) {
    const market::SeriesInfo info = after_imports({rate(name)}).get(pair)->info();
    EXPECT_EQ(info.kind, market::Kind::exchange_rate);
    EXPECT_EQ(info.currency, pair + 3);
  }
  for (const char* name : {"USD", "BTC-USD", "USDUSD", "GOOGLE"})
    EXPECT_EQ(after_imports({rate(name)}).get(name)->info().kind, market::Kind::asset) << name;
}

TEST(ExchangeRates, AreStoredBesideAnAssetThatAlreadyHasTheirName) {
  SeriesToImport latest = rate("EURUSD=X", 70);
  latest.rows.erase(latest.rows.begin(), latest.rows.begin() + 55);
  const PriceHistory history = imported(with_series({}, "EURUSD=X", rate("").rows), {latest});
  EXPECT_EQ(history.get("EURUSD=X")->info().kind, market::Kind::asset);
  EXPECT_EQ(history.get("EURUSD=X")->rows().size(), 70U);
  EXPECT_EQ(history.get("EURUSD")->info().kind, market::Kind::exchange_rate);
  EXPECT_EQ(history.get("EURUSD")->rows().size(), 70U);

  const PriceHistory namesake = imported(with_series({}, "EURUSD", rate("").rows), {rate("EURUSD", 70)});
  EXPECT_EQ(namesake.get("EURUSD")->info().kind, market::Kind::asset);
  EXPECT_EQ(replaced(namesake, rate("EURUSD")).get("EURUSD")->info().kind, market::Kind::exchange_rate);
}

TEST(ExchangeRates, HaveSpikesAndJumpsOfTheirOwnSizeAndMayBePegged) {
  const auto edited_from = [](std::size_t first, std::size_t count, const std::function<double(double)>& edit) {
    SeriesToImport series = rate("EURUSD");
    for (Row& row : std::span(series.rows).subspan(first, count)) row.adjusted = edit(row.adjusted);
    return after_imports({series}).get("EURUSD");
  };
  const auto is_quarantined = [](const market::SeriesPtr& series) {
    return market::quarantining_alert(*series, series->rows().back().date) != nullptr;
  };
  const auto tenth_more = [](double value) { return 1.1 * value; };
  EXPECT_EQ(edited_from(30, 1, tenth_more)->rows().size(), 59U);
  EXPECT_FALSE(is_quarantined(edited_from(30, 1, tenth_more)));
  EXPECT_TRUE(is_quarantined(edited_from(59, 1, tenth_more)));
  EXPECT_FALSE(is_quarantined(edited_from(58, 2, tenth_more)));
  EXPECT_TRUE(is_quarantined(edited_from(30, 30, [](double value) { return 1.3 * value; })));
  EXPECT_TRUE(is_quarantined(edited_from(30, 30, [](double value) { return 1 / value; })));
  EXPECT_THAT(edited_from(0, 60, [](double) { return 1.9558; })->info().alerts, IsEmpty());
}

TEST(ExchangeRates, AreNotOverwrittenByTheirInverses) {
  SeriesToImport inverse = rate("EURUSD");
  for (Row& row : inverse.rows) row.adjusted = 1 / row.adjusted;
  EXPECT_FAILS(after_imports({rate("EURUSD"), inverse}), "INCOMPATIBLE_SERIES", "USD that one EUR buys");
}

}  // namespace
}  // namespace ballast::test

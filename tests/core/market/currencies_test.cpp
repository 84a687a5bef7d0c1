#include "tests/support/currencies.h"

#include <gmock/gmock.h>

#include "core/market/conversion.h"

namespace ballast::test {
namespace {

using market::ExchangeRate;

market::PriceHistory rates() {
  const Date monday = day("2024-01-08");
  return history_of({rate_of("EURUSD", weekdays(monday, {1.25, 1.5, 1.25, 1, 2})),
                     rate_of("EURGBP", weekdays(monday, {0.5, 0.5, 0.5, 0.5, 0.5})),
                     rate_of("GBPUSD", weekdays(monday, {2.51})), rate_of("USDTWD", weekdays(monday, {30, 30})),
                     rate_of("EURCHF", weekdays(monday, {1, 0.75}))});
}

TEST(ExchangeRate, IsThePairItsInverseOrACrossAndNeverOneFromALaterDay) {
  const market::PriceHistory history = rates();
  const auto on = [&](const char* from, const char* to, const char* date, int age = 4) {
    return ExchangeRate(history, from, to).on(day(date), Days(age));
  };
  EXPECT_EQ(on("EUR", "USD", "2024-01-09").rate, 1.5);
  EXPECT_EQ(on("USD", "EUR", "2024-01-10").rate, 0.8);
  EXPECT_EQ(on("CHF", "USD", "2024-01-09").rate, 2);
  EXPECT_EQ(on("CHF", "TWD", "2024-01-09").rate, 60);
  EXPECT_EQ(on("CHF", "USD", "2024-01-11").date, day("2024-01-09"));
  EXPECT_EQ(on("EUR", "USD", "2024-01-14").rate, 2);
  EXPECT_EQ(on("GBP", "USD", "2024-01-09").rate, 2.51);
  EXPECT_EQ(on("GBP", "USD", "2024-01-12", 1).rate, 4) << "a fresh cross stands in for a stale pair";
  EXPECT_FAILS(on("EUR", "USD", "2024-01-07"), "NO_EXCHANGE_RATE", "EURUSD", "2024-01-07");
  EXPECT_FAILS(on("JPY", "USD", "2024-01-09"), "NO_EXCHANGE_RATE", "JPYUSD");
  EXPECT_FAILS(on("CHF", "USD", "2024-01-14"), "STALE_EXCHANGE_RATE", "CHFUSD", "2024-01-09");
}

TEST(Conversion, TakesEachPriceAtItsOwnDaysRateAndLeavesOutDaysWithNone) {
  const market::PriceHistory history = rates();
  const auto series = history_of({listed_in("EUR", "A", weekdays(day("2024-01-05"), {7, 8, 10, 4}))}).get("A");
  const market::SeriesPtr converted =
      market::Converter(history, "USD", market::Frequency::daily, day("2024-01-09")).convert(series, "EUR");
  EXPECT_EQ(converted->info(), series->info());
  ASSERT_EQ(converted->rows().size(), 2U);
  EXPECT_EQ(converted->rows()[0].adjusted, 10);
  EXPECT_DOUBLE_EQ(converted->log_returns()[1], std::log(1.5));
  EXPECT_EQ(market::Converter(history, "EUR", market::Frequency::daily).convert(series, "EUR"), series);
}

/// Each asset is a name and its declared currency.
market::Currencies settled(const std::vector<std::pair<std::string, std::string>>& assets,
                           const std::string& base = "") {
  std::vector<market::Change> series;
  series.reserve(assets.size());
  for (const auto& [name, currency] : assets) series.push_back(listed_in(currency, name, ending_at(1)));
  return market::settle_currencies(history_of(series).all_assets(market::Frequency::daily), base);
}

TEST(Currencies, TheBaseIsTheAssetsOneCurrencyUnlessAnotherIsAskedFor) {
  EXPECT_EQ(settled({{"A", "GBp"}, {"B", "GBP"}, {"C", "GBX"}}).base, "GBP");
  EXPECT_EQ(settled({{"A", "usd"}, {"B", "EUR"}}, "eur").of("A"), "USD");
  EXPECT_FAILS(settled({{"A", "USD"}, {"B", "EUR"}}), "MIXED_CURRENCIES", "USD", "EUR");
  EXPECT_FAILS(settled({{"A", "GBp"}}, "GBp"), "INVALID_CURRENCY", "GBP");
}

TEST(Currencies, AnUndeclaredAssetIsRefusedOnlyWhereSomethingSuggestsASecondCurrency) {
  EXPECT_EQ(settled({{"AAPL", ""}, {"BRK.B", ""}, {"MSFT.US", ""}}).base, "");
  EXPECT_EQ(settled({{"SAP.DE", ""}, {"AIR.PA", ""}}, "EUR").base, "EUR");
  EXPECT_FAILS(settled({{"A", "USD"}, {"B", ""}}), "UNDECLARED_CURRENCY", "B has no", "A is in USD");
  EXPECT_FAILS(settled({{"7203.T", ""}, {"0005.HK", ""}}), "UNDECLARED_CURRENCY", "JPY", "HKD");
  EXPECT_FAILS(settled({{"AAPL", ""}, {"0005.HK", ""}}), "UNDECLARED_CURRENCY", "AAPL has no", "HKD");
  EXPECT_FAILS(settled({{"AAPL", ""}}, "EUR"), "UNDECLARED_CURRENCY", "AAPL", "EUR");
  EXPECT_FAILS(settled({{"0005.HK", ""}}, "EUR"), "UNDECLARED_CURRENCY", "HKD", "EUR");
}

TEST(History, SuggestsAnotherVendorsSpellingOrASingleSlip) {
  std::vector<market::Change> series;
  for (const char* name : {"SP-B", "SP_X", "VOD.L", "AAPL", "FUND1", "FUND2"})
    series.push_back(listed_in("", name, ending_at(1)));
  const market::PriceHistory history = history_of(series);
  for (const auto& [given, meant] : {std::pair("SP.B", "'SP-B'?"), std::pair("sp/b", "'SP-B'?"),
                                     std::pair("VOD", "'VOD.L'?"), std::pair("APPL", "'AAPL'?")}) {
    EXPECT_FAILS(history.get(given), "UNKNOWN_ASSET", meant);
  }
  EXPECT_FALSE(fails([&] { std::ignore = history.get("FUND3"); }, "UNKNOWN_ASSET", {"did you mean"}));
}

}  // namespace
}  // namespace ballast::test

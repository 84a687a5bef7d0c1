#include "client/files/prices.h"

#include <gmock/gmock.h>

#include "client/files/numbers.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

PriceFile read(const std::string& text, const PriceOptions& options = {}) {
  return read_prices(Table("folder/ACME.csv.gz", text), options);
}

/// "A 2024-01-12=1.5 ...", with "/close" after a price that has one.
std::string summary(const std::string& text, const PriceOptions& options = {}) {
  std::string result;
  for (const PriceSeries& column : read(text, options).series) {
    result += (result.empty() ? "" : "; ") + column.asset + (column.price_only == true ? " price-only" : "");
    for (std::size_t i = 0; i < column.days.size(); ++i) {
      result += std::format(" {}={:.6g}", to_string(Date(Days(column.days[i]))), column.adjusted[i]);
      if (!column.closes.empty()) result += std::format("/{}", column.closes[i]);
    }
  }
  return result;
}

TEST(PriceFiles, GiveOneResultHoweverTheyAreSaved) {
  for (const char* text : {
           "date,A,B\n2024-01-12,1234.5,2\n2024-01-15,1236,\n",
           "DATE;A;B\r\n15.01.2024;1.236,00;null\r\n12.01.2024;1.234,50;2,00\r\n",
           "Prices\nSaved,2024-02-01\n\nDate\tA\tB\n01/12/2024\t$1,234.50\t$2\n\t\t\n01/15/2024\t$1,236\t#N/A\nEnd\n",
           ",A,B\r2024-01-12 00:00:00-05:00,1234.5,2\r2024-01-15T00:00:00Z,1236,.",
           "\"Date\",\"A\",\"B\"\n\"Jan 12, 2024\",\"1,234.5\",\"2\"\n\"15th January 2024\",\"1 236\",\"-\"\n",
           ",date,A,B\n0,20240112,1.2345e3,2\n1,20240115,1236,NaN\n1,20240115,1236,NaN\nTotal,,2470.5,2\n",
           "date,A,B,Remarks\n2024-01-12,1234.5,2,checked\n2024-01-15,1236,,\n",
           "date,ticker,price\n2024-01-11,A,\n2024-01-12,A,1234.5\n2024-01-12,B,2\n2024-01-15,A,1236\n",
           "Date,A,B\n45303,1234.5,2\n45306,1236\n",
           "A,B\n2024-01-12,1234.5,2\n2024-01-15,1236,NA\n",
           "Ticker,Date,Price\nA,15-Jan-24,1236\nB,12-Jan-24,2\nA,12-Jan-24,1234.5\n",
           "Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,\n2024-01-12,1234.5,2,9,9\n2024-01-15,1236,,9,9\n",
       }) {
    EXPECT_EQ(summary(text), "A 2024-01-12=1234.5 2024-01-15=1236; B 2024-01-12=2") << text;
  }
}

TEST(PriceFiles, PreferTheAdjustedCloseAndKeepThePlainOne) {
  EXPECT_EQ(summary("Date,Open,High,Low,Close,Adj "
                    "Close,Volume\n2024-01-12,1,1,1,10,9,100\n2024-01-15,null,null,null,null,null,null\n"),
            "ACME 2024-01-12=9/10");
  EXPECT_EQ(summary("Date,Close/Last,Volume,Open\n01/13/2024,$10,5,$9\n", {.asset = "X"}),
            "X price-only 2024-01-13=10/10");
  EXPECT_EQ(summary("Datum;Erster;Hoch;Schlusskurs\n2024-01-12;9,5;11,0;10,5\n", {.price_only = false}),
            "ACME 2024-01-12=10.5/10.5");
}

TEST(PriceFiles, UseAVendorsDividendsAndSplitsOnce) {
  EXPECT_EQ(summary("date,close,dividend,split\n2024-01-10,100,0,1\n2024-01-11,98,2,1\n2024-01-12,49,0,2\n"),
            "ACME 2024-01-10=49/100 2024-01-11=49/98 2024-01-12=49/49");
  EXPECT_EQ(summary("date,close,dividend,split\n2024-01-11,49,0,0\n2024-01-12,49,0,2\n"),
            "ACME 2024-01-11=49/49 2024-01-12=49/49");
  EXPECT_EQ(summary("Date,Open,Close,Dividends,Stock Splits\n2024-01-11,1,50,0,0\n2024-01-12,1,50,2,0\n"),
            "ACME 2024-01-11=50 2024-01-12=50");
}

TEST(PriceFiles, DoNotTakeTickersForFields) {
  EXPECT_EQ(summary("date,HD,LOW\n2024-01-12,1,2\n"), "HD 2024-01-12=1; LOW 2024-01-12=2");
  EXPECT_FAILS(read("date,OPEN,LOW\n2024-01-12,1,2\n"), "INVALID_FILE", "--price-column", "--wide");
  EXPECT_EQ(summary("date,OPEN,LOW\n2024-01-12,1,2\n", {.wide = true}), "OPEN 2024-01-12=1; LOW 2024-01-12=2");
}

TEST(PriceFiles, NameTheFlagThatSettlesWhatTheyLeaveOpen) {
  const std::string dates = "date,A\n01/02/2024,1\n01/03/2024,2\n";
  EXPECT_FAILS(read(dates), "INVALID_FILE", "line 2", "--dates dmy");
  EXPECT_EQ(summary(dates, {.day_order = DayOrder::day_first}), "A 2024-02-01=1 2024-03-01=2");
  EXPECT_FAILS(read("date;A\n2024-01-12;1.234\n"), "INVALID_FILE", "'1.234'", "--decimal");
  const std::string columns = "date,symbol,bid,ask\n2024-01-12,A,1,2\n";
  EXPECT_FAILS(read(columns), "INVALID_FILE", "bid, ask", "--price-column");
  EXPECT_EQ(summary(columns, {.price_column = "ASK"}), "A 2024-01-12=2");
}

TEST(PriceFiles, RefuseBadRowsByAssetDateAndLine) {
  EXPECT_FAILS(read("date,A\n2024-01-12,1\n\n2024-01-15,0\n"), "INVALID_FILE", "line 4", "'A' on 2024-01-15");
  EXPECT_FAILS(read("date,A\n2024-01-12,1\n2024-01-12,2\n"), "INVALID_FILE", "line 3", "'A' on 2024-01-12", "line 2");
  EXPECT_FAILS(read("date,A\n2024-01-12,1\n2024-02-30,2\n"), "INVALID_FILE", "line 3", "not a date");
  EXPECT_FAILS(read("date,A\n2024-02-30,2\n2024-03-01,1\n"), "INVALID_FILE", "line 2");
  EXPECT_FAILS(read("date,A\n2024-01-12,1\n,2\n"), "INVALID_FILE", "line 3", "not a date");
  EXPECT_FAILS(read("date,A\n2024-01-12,1\n2024-01-15,1,234.5\n"), "INVALID_FILE", "line 3", "3 cells");
  EXPECT_FAILS(read("date,A,B\n2024-01-12,1.5,2\n2024-01-15,1."), "INVALID_FILE", "middle of a row");
  EXPECT_FAILS(read("date,A\n2024-01-12,1.5\n2024-01-15,\"1,5\"\n"), "INVALID_FILE", "line 3", "'1,5'");
  EXPECT_FAILS(read("date,A,A\n2024-01-12,1,2\n"), "INVALID_FILE", "two columns");
  EXPECT_FAILS(read("2024-01-12,1\n"), "INVALID_FILE", "header");
}

TEST(PriceFiles, NeverTakeReturnsOrHourlyBarsForDailyPrices) {
  EXPECT_FAILS(read(",Mkt,RF\n19260701,0.10,0.009\n19260702,-0.45,0.009\n"), "INVALID_FILE", "returns");
  EXPECT_FAILS(read("date,A\n2024-01-12,1\n2024-01-15,0.5%\n"), "INVALID_FILE", "returns");
  EXPECT_FAILS(read("date,return\n2024-01-12,0.01\n"), "INVALID_FILE", "returns");
  EXPECT_FAILS(read("time,A\n2024-01-12 14:30,1\n2024-01-12 15:30,1\n"), "INVALID_FILE", "hourly");
  std::string factors = "date,A\n";
  for (int i = 0; i < 60; ++i)
    factors += std::format("{},{}\n", to_string(day("2024-01-01") + Days(i)), 1 + 0.01 * std::sin(i * i));
  EXPECT_FAILS(read(factors), "INVALID_FILE", "one plus each day's return");
  EXPECT_EQ(summary("date,RATE\n2024-01-12,-0.5\n", {.indicator = true}), "RATE 2024-01-12=-0.5");
}

TEST(PriceFiles, SayWhatTheySkipped) {
  EXPECT_THAT(read("Title\ndate,A,B\n2024-01-12,1,\n2024-01-15,null,\nThe end\n").skipped,
              ::testing::ElementsAre("1 row above the header", "1 row of text, at line 5",
                                     "1 row with a date and no price", "columns with no price: B"));
}

TEST(Numbers, AreReadOnlyWhenWellFormed) {
  EXPECT_EQ(parse_number("($1,234.50)", '.'), -1234.5);
  EXPECT_EQ(parse_number("1'234,5 €", ','), 1234.5);
  EXPECT_EQ(parse_number("12,34,567.8", '.'), 1234567.8);
  for (const char* text : {"1,23", "0,123", "1.2.3", "12abc", "--1", "inf", "1e999", "", "1 2"})
    EXPECT_EQ(parse_number(text, '.'), std::nullopt) << text;
}

}  // namespace
}  // namespace ballast::test

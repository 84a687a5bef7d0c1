#include "client/files/prices.h"

#include <set>

#include <gmock/gmock.h>

#include "client/files/numbers.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsNan;

PriceFile read(const std::string& text, const PriceOptions& options = {}) {
  return read_prices(Table("folder/ACME.csv.gz", text), options);
}

/// "A 2024-01-12=1.5 ...", with "/close" after a price that has one, and the currency after the name.
std::string summary(const std::string& text, const PriceOptions& options = {}) {
  std::string result;
  for (const PriceSeries& column : read(text, options).series) {
    result += (result.empty() ? "" : "; ") + column.asset + (column.price_only == true ? " price-only" : "");
    if (!column.currency.empty()) result += " in " + column.currency;
    const std::vector<double>& adjusted = column.values[kAdjusted];
    std::set<std::string> rows;
    for (std::size_t i = 0; i < column.days.size(); ++i) {
      std::string row = " " + to_string(Date(Days(column.days[i]))) + "=";
      if (!adjusted.empty()) row += std::format("{:.6g}", adjusted[i]);
      if (!column.values[kClose].empty()) row += std::format("/{:.6g}", column.values[kClose][i]);
      rows.insert(row);
    }
    for (const std::string& row : rows) result += row;
  }
  return result;
}

std::vector<double> values_of(const std::string& text, PriceField field) {
  return read(text).series.at(0).values[field];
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
           "Ticker,A,A,B,B\nPrice,Open,Close,Open,Close\n2024-01-12,9,1234.5,9,2\n2024-01-15,9,1236,9,\n",
           "('Close', 'A');('Close', 'B');Date\n1234.5;2;2024-01-12\n1236;;2024-01-15\n",
           "date,A,B\nyyyy-mm-dd,points,points\n2024-01-12,1234.5,2\n2024-01-15,1236,\n",
           "Date,A,B\n,$,$\n45303,1234.5,2\n45306,1236\n",
           ",A,B\n,-,$\n2024-01-12,1234.5,2\n2024-01-15,1236,\n",
           "A,B,\n1234.5,2,2024-01-12\n1236,,2024-01-15\n",
           "Close,Close,Notes,Price\nA,B,,Ticker\n,,,Date\n1234.5,2,checked,2024-01-12\n1236,,,2024-01-15\n",
           "Fecha;A;B\n12 de enero de 2024;1234,5;2\n15 janv. 2024;1236;\n",
       }) {
    EXPECT_EQ(summary(text), "A 2024-01-12=1234.5 2024-01-15=1236; B 2024-01-12=2") << text;
  }
}

TEST(PriceFiles, PreferTheAdjustedCloseAndKeepThePlainOne) {
  EXPECT_EQ(summary("Date,Open,High,Low,Close,Adj "
                    "Close,Volume\n2024-01-12,1,1,1,10,9,100\n2024-01-15,null,null,null,null,null,null\n"),
            "ACME 2024-01-12=9/10");
  EXPECT_EQ(summary("Date,Close/Last,Volume,Open\n01/13/2024,$10,5,$9\n", {.asset = "X"}),
            "X price-only 2024-01-13=/10");
  EXPECT_EQ(summary("Datum;Erster;Hoch;Schlusskurs\n2024-01-12;9,5;11,0;10,5\n", {.price_only = false}),
            "ACME 2024-01-12=/10.5");
}

TEST(PriceFiles, PassOnDividendsGainsSplitsAndVolumes) {
  const std::string text =
      "date,close,dividend,Capital Gains,split,Vol.\n2024-01-10,100,0,,1,halted\n2024-01-11,98,2,7,3:2,1.5M\n";
  EXPECT_EQ(summary(text), "ACME 2024-01-10=/100 2024-01-11=/98");
  EXPECT_THAT(values_of(text, kDividend), ElementsAre(0, 2));
  EXPECT_THAT(values_of(text, kGain), ElementsAre(IsNan(), 7));
  EXPECT_THAT(values_of(text, kSplit), ElementsAre(1, 1.5));
  EXPECT_THAT(values_of(text, kVolume), ElementsAre(IsNan(), 1'500'000));
  EXPECT_EQ(summary("Date,Open,Close,Dividends,Stock Splits\n2024-01-11,1,50,0,0\n2024-01-12,1,50,2,0\n"),
            "ACME 2024-01-11=50 2024-01-12=50");
  // Volumen is the turnover in money where the number of shares stands beside it.
  EXPECT_THAT(values_of("Datum;Schlusskurs;Stuecke;Volumen\n2024-01-12;10,5;1.200;12.600\n", kVolume),
              ElementsAre(1200));
}

TEST(PriceFiles, GiveEachOfBloombergsSecuritiesItsCloses) {
  const std::string expected = "A LN Equity price-only 2024-01-15=/10; B US Equity price-only 2024-01-15=/20";
  EXPECT_EQ(summary(",A LN Equity,B US Equity\n,Last Price,Last Price\nDates,PX_LAST,PX_LAST\n1/15/2024,10,20\n"),
            expected);
  const std::string volumes =
      "Start Date,1/1/2024\n,A LN Equity,,B US "
      "Equity,\nDates,PX_LAST,PX_VOLUME,PX_LAST,PX_VOLUME\n1/15/2024,10,7,20,8\n";
  EXPECT_EQ(summary(volumes), expected);
  EXPECT_THAT(values_of(volumes, kVolume), ElementsAre(7));
  EXPECT_EQ(summary(",A LN Equity\nDates,PX_LAST\n1/15/2024,10\n"), "A LN Equity price-only 2024-01-15=/10");
  EXPECT_FAILS(read("Dates,PX_LAST,PX_LAST\n1/15/2024,10,20\n"), "INVALID_FILE", "'PX_LAST' heads two columns");
  EXPECT_FAILS(read("A Equity,,B Equity\nDate,PX_LAST,Date,PX_LAST\n1/15/2024,10,1/16/2024,20\n"), "INVALID_FILE",
               "own column of dates");
}

TEST(PriceFiles, ReadHeadingsThatJoinAnAssetAndAField) {
  for (const char* header : {"Index,A.B.Close,A.B.Volume,A.B.Adjusted,LOW.Close,LOW.Volume,LOW.Adjusted",
                             "Date,Close_A.B,Volume_A.B,Adj Close_A.B,Close_LOW,Volume_LOW,Adj Close_LOW",
                             "Date,A.B Close,A.B Volume,A.B Adj Close,LOW Close,LOW Volume,LOW Adj Close"}) {
    EXPECT_EQ(summary(std::string(header) + "\n2024-01-12,10,500,9,20,600,19\n"),
              "A.B 2024-01-12=9/10; LOW 2024-01-12=19/20")
        << header;
  }
}

TEST(PriceFiles, TakeOnlyTheCloseFromAnExchangesManyColumns) {
  const std::string text =
      "Date,Open Price,High Price,Low Price,Close Price,WAP,No.of Shares,Spread Close-Open\n"
      "12-January-2024,51,53,50,52,51.5,700,1\n";
  EXPECT_EQ(summary(text), "ACME price-only 2024-01-12=/52");
  EXPECT_THAT(values_of(text, kVolume), ElementsAre(700));
  EXPECT_THAT(read(text).skipped,
              Contains("unused columns: 'Open Price', 'High Price', 'Low Price', 'WAP', 'Spread Close-Open'"));
}

TEST(PriceFiles, ReadCrspsMidpointsAndReturnCodes) {
  const std::string text =
      "PERMNO,date,PRC,RET\n10001,20240111,30,C\n10001,20240112,-31,0.04\n10001,20240115,0,-99\n10002,20240112,8,-66\n";
  EXPECT_EQ(summary(text), "10001 2024-01-11=/30 2024-01-12=/31; 10002 2024-01-12=/8");
  EXPECT_THAT(values_of(text, kReturn), ElementsAre(IsNan(), 0.04));
  EXPECT_EQ(summary("PERMNO,date,PRC\n10001,20240111,-30\n"), "10001 price-only 2024-01-11=/30");
}

TEST(PriceFiles, SettleTheSpellingOfNumbersFromEveryColumn) {
  EXPECT_EQ(summary("Data,Último,Abertura,Var%\n12.01.2024,130.750,130.000,\"0,58%\"\n"),
            "ACME price-only 2024-01-12=/130750");
  EXPECT_EQ(summary("Date,Close,Open,Change\n12.01.2024,130.750,130.000,0.58%\n"),
            "ACME price-only 2024-01-12=/130.75");
  EXPECT_EQ(summary("Date;Dernier;Ouv.;Vol.\nJuil. 2023;7.497;7.400;1,2M\nAoût 2023;7.316;7.490;1,1M\n"),
            "ACME price-only 2023-07-31=/7497 2023-08-31=/7316");
}

TEST(PriceFiles, TakeCurrenciesFromARowOfUnitsOrAHeading) {
  EXPECT_EQ(summary("date,A,B\n,GBp,USD\n2024-01-12,450,2\n"), "A in GBp 2024-01-12=450; B in USD 2024-01-12=2");
  EXPECT_EQ(summary(",A,B\nCurrency,EUR,USD\n2024-01-12,4,2\n"), "A in EUR 2024-01-12=4; B in USD 2024-01-12=2");
  EXPECT_EQ(summary("Date,Close (GBX),Volume\n2024-01-12,450,2\n"), "ACME price-only in GBX 2024-01-12=/450");
  EXPECT_EQ(summary("date,Allstate (ALL)\n2024-01-12,150\n"), "Allstate (ALL) 2024-01-12=150");
  EXPECT_FAILS(read("date,A\n,5\n2024-01-12,6\n"), "INVALID_FILE", "line 2", "not a date");
  EXPECT_EQ(summary("Rates\nDate,USD,JPY\n2024-01-12,1.1,160\n"), "USD 2024-01-12=1.1; JPY 2024-01-12=160");
}

TEST(PriceFiles, ConvertPoundsToPenceAndRefuseAnyOtherChangeOfCurrency) {
  const std::string start = "date,asset,currency,adj close\n2024-01-11,A,GBp,450\n2024-01-12,A,GBX,451\n";
  EXPECT_EQ(summary(start + "2024-01-15,A,GBP,4.52\n"), "A in GBp 2024-01-11=450 2024-01-12=451 2024-01-15=452");
  EXPECT_FAILS(read(start + "2024-01-15,A,USD,5.7\n"), "INVALID_FILE", "line 4", "'GBp' to 'USD'");
}

TEST(PriceFiles, RefuseAColumnThatCouldChangeWhatThePricesMean) {
  const std::string special = "date,close,Special Distribution\n2024-01-12,93,7\n";
  EXPECT_FAILS(read(special), "INVALID_FILE", "'Special Distribution'", "--price-column");
  EXPECT_EQ(summary(special, {.price_column = "close"}), "ACME price-only 2024-01-12=/93");
  EXPECT_EQ(summary("date,close,Dividend Yield\n2024-01-12,93,2\n"), "ACME price-only 2024-01-12=/93");
  EXPECT_FAILS(read("date,symbol,action,price\n2024-01-12,A,sell,93\n"), "INVALID_FILE", "'action'");
  EXPECT_FAILS(read("date,SPY,Dividends\n2024-01-12,470,1.5\n"), "INVALID_FILE", "SPY, Dividends");
  EXPECT_FAILS(read("date,close,dividend\n2024-01-11,93,0\n2024-01-12,,1\n"), "INVALID_FILE", "line 3", "no close");
  EXPECT_FAILS(read("date,close,dividend\n2024-01-12,93,2\n2024-01-12,93,1\n"), "INVALID_FILE", "line 3", "conflicts");
}

TEST(PriceFiles, ReadALargeFileWholeAndNameItsBadCell) {
  std::string text = "date";
  for (int asset = 0; asset < 200; ++asset) text += std::format(",A{}", asset);
  for (int row = 0; row < 2500; ++row) {
    text += "\n" + to_string(day("2000-01-01") + Days(row));
    for (int asset = 0; asset < 200; ++asset) text += "," + std::to_string(1 + row + asset);
  }
  const std::vector<double> last = read(text).series.at(199).values[kAdjusted];
  ASSERT_EQ(last.size(), 2500U);
  for (int row = 0; row < 2500; ++row) ASSERT_EQ(last[row], 200 + row);
  text.insert(text.find(to_string(day("2000-01-01") + Days(1201))) - 1, "x");
  EXPECT_FAILS(read(text), "INVALID_FILE", "line 1202", "'A199'");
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
  const std::string week = "date,A\n3/1/2024,1\n3/4/2024,1\n3/5/2024,1\n3/6/2024,1\n3/7/2024,1\n3/8/2024,1\n";
  EXPECT_THAT(summary(week), ::testing::EndsWith("2024-03-08=1"));
  EXPECT_FAILS(read(week + "3/9/2024,1\n"), "INVALID_FILE", "--dates dmy");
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
  EXPECT_EQ(summary("date,RATE\n2024-01-12,-0.5\n", {.indicator = true}), "RATE 2024-01-12=-0.5");
}

TEST(PriceFiles, SayWhatTheySkipped) {
  EXPECT_THAT(read("Title\ndate,A,B\n2024-01-12,1,\n2024-01-15,null,\nThe end\n").skipped,
              ElementsAre("1 row above the header", "1 row of text, at line 5", "1 row with a date and no price",
                          "columns with no price: B"));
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

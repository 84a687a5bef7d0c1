#include "client/files/dated_table.h"

#include <cmath>

#include "client/files/weights.h"
#include "core/base/text.h"
#include "tests/support/brokers.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

/// Such as "2024-01-31 A=0.6 B=0.4 cash=0", with the rows joined by "; ".
std::string in_words(const DatedTable& table) {
  std::string text;
  for (std::size_t row = 0; row * table.assets.size() < table.values.size(); ++row) {
    text += (row == 0 ? "" : "; ") + (table.dates.empty() ? "always" : to_string(table.dates[row]));
    for (std::size_t i = 0; i < table.assets.size(); ++i) {
      const double value = table.values[row * table.assets.size() + i];
      if (!std::isnan(value)) text += std::format(" {}={:g}", table.assets[i], value);
    }
    if (!table.cash.empty()) text += std::format(" cash={:g}", table.cash[row]);
  }
  return text;
}

std::string signal_in(const std::string& text, std::optional<DayOrder> order = {}) {
  return in_words(read_signal(Table("s.csv", text), order));
}

std::string weights_in(const std::string& text) {
  return in_words(read_dated_weights(Table("w.csv", text)));
}

TEST(DatedTable, IsTheSameWideOrLongInAnyOrderAndSpelling) {
  for (const char* text :
       {"date,A,B\n2024-01-31,0.05,-0.025\n2024-02-29,0,\n", ",B,A\n2024-02-29,NA,0\n2024-01-31,-2.5%,5%\n",
        "Our signal\n\nDatum;A;B\n31.01.2024;5 %;-2,5 %\n29.02.2024;0;-\nSource: research\n",
        "date,A,B\n,%,%\n1/31/2024,5,(2.5)\n2/29/2024,0,\n", "date,A,B\n45322,0.05,-0.025\n45351,0,\n",
        "month,A,B,comment\n2024-01,0.05,-0.025,new model\ndate\n2024-02,0,,\nMean,0.025,-0.025\n",
        "date,asset,value\n2024-02-29,A,0\n2024-01-31,B,-0.025\n2024-01-31,A,0.05\n",
        "ticker,date,rank,Expected return (%)\nA,2024-01-31,1,5\nA,2024-02-29,1,0\nB,2024-01-31,2,-2.5\n",
        "date,etf,alpha\n2024-01-31,A,0.05\n2024-01-31,B,-0.025\ndate,etf,alpha\n2024-02-29,A,0\n",
        ",date,symbol,mu\n0,2024-01-31,A,0.05\n1,2024-01-31,B,-0.025\n2,2024-02-29,A,0\n"}) {
    EXPECT_EQ(signal_in(text), "2024-01-31 A=0.05 B=-0.025; 2024-02-29 A=0") << text;
  }
}

TEST(DatedTable, TakesTickersThatLookLikeHeadingsOrNumbers) {
  EXPECT_EQ(signal_in("date,LOW,OPEN,FUND\n2024-01-31,0.1,0.2,0\n"), "2024-01-31 FUND=0 LOW=0.1 OPEN=0.2");
  EXPECT_EQ(signal_in("date,asset,value\n2024-01-31,7203,0.1\n"), "2024-01-31 7203=0.1");
  EXPECT_EQ(signal_in("date,7203,6758\n2024-01-31,0.1,0.2\ndate,7203,6758\n"), "2024-01-31 6758=0.2 7203=0.1");
  EXPECT_EQ(weights_in("asset,weight\n200011,0.5\nDAY,0.5\n"), "always 200011=0.5 DAY=0.5 cash=0");
}

TEST(DatedTable, RefusesARepeatAndNamesBothLines) {
  EXPECT_FAILS(signal_in("date,A\n2024-01-31,0.1\n2024-01-31,0.1\n"), "INVALID_FILE", "line 3", "also on line 2");
  EXPECT_FAILS(signal_in("date,asset,value\n2024-01-31,A,0.1\n2024-01-31,B,0.1\n2024-01-31,A,0.2\n"), "INVALID_FILE",
               "line 4", "'A' on 2024-01-31 is also on line 2");
  EXPECT_FAILS(signal_in("date,A,A\n2024-01-31,0.1,0.1\n"), "INVALID_FILE", "'A' heads two columns");
}

TEST(DatedTable, RefusesWhatItCannotReadWithCertainty) {
  const std::string top = "date,A,B\n2024-01-31,0.1,0.2\n";
  EXPECT_FAILS(signal_in(top + "2024-02-30,0.1,0.2\n"), "INVALID_FILE", "line 3", "not a date");
  EXPECT_FAILS(signal_in(top + ",0.1,0.2\n"), "INVALID_FILE", "line 3", "not a date");
  EXPECT_FAILS(signal_in(top + "2024-02-29,#DIV/0!,0.2\n"), "INVALID_FILE", "line 3", "not a number");
  EXPECT_FAILS(signal_in(top + "2024-02-29,0,1,0,2\n"), "INVALID_FILE", "line 3", "5 cells");
  EXPECT_FAILS(signal_in(top + "2024-02-29,0.1"), "INVALID_FILE", "middle of a row");
  EXPECT_FAILS(signal_in(top + "date,B,A\n2024-02-29,0.2,0.1\n"), "INVALID_FILE", "line 3", "header differs");
  EXPECT_FAILS(signal_in(top + "2024-02-29,5%,2%\n"), "INVALID_FILE", "line 2", "percent sign");
  EXPECT_FAILS(signal_in("date,asset,x,y\n2024-01-31,A,1,2\n"), "INVALID_FILE", "which column");
  EXPECT_FAILS(signal_in("asset,return\nA,0.1\n"), "INVALID_FILE", "dates must run down a column");
}

TEST(DatedTable, NeedsToBeToldTheOrderOfDayAndMonthIfItCannotTell) {
  const std::string text = "date,A\n01/02/2024,0.1\n01/03/2024,0.2\n";
  EXPECT_FAILS(signal_in(text), "INVALID_FILE", "--dates");
  EXPECT_EQ(signal_in(text, DayOrder::day_first), "2024-02-01 A=0.1; 2024-03-01 A=0.2");
}

TEST(DatedTable, NotesWhatMayNotMeanWhatWasIntended) {
  const auto notes = [](const char* text) { return listed(read_signal(Table("s.csv", text)).notes); };
  EXPECT_EQ(notes("date,A,B\n2024-01-31,0.1,\n"), "columns with no value: 'B'");
  EXPECT_EQ(notes("date,asset,value\n2024-01-01,A,0\n2024-01-02,A.,0\n2024-01-03,A,0\n"),
            "on only one date, so check the spelling: 'A.'");
  EXPECT_EQ(notes("date,A\n2024-02-29,0\n2024-03-28,0\n"), "");
}

TEST(DatedWeights, AreFractionsOrPercentagesWithCashAndATotal) {
  for (const char* text :
       {"date,A,B,cash\n2024-01-31,0.6,0.3,0.1\n2024-02-29,1,,\n",
        "date,A,B,Cash,Total\n2024-02-29,100,,0,100\n2024-01-31,60,30,10,100\n2024-03-31,,,,\n",
        "As of,A,B,CASH\n31 Jan 2024,60%,30%,10%\n29 Feb 2024,100%,-,-\n",
        "date,asset,weight\n2024-01-31,A,60\n2024-01-31,B,30\n2024-01-31,cash,10\n2024-02-29,A,100\n"}) {
    EXPECT_EQ(weights_in(text), "2024-01-31 A=0.6 B=0.3 cash=0.1; 2024-02-29 A=1 cash=0") << text;
  }
}

TEST(DatedWeights, MustAddUpOnEveryDate) {
  EXPECT_FAILS(weights_in("date,A,B\n2024-01-31,60,40\n2024-02-29,60,35\n"), "INVALID_TARGET", "line 3 (2024-02-29)",
               "add up to 95%");
  EXPECT_FAILS(weights_in("date,A,B\n"), "INVALID_FILE", "no rows");
}

TEST(DatedWeights, AreOneRowIfTheyAreFixed) {
  EXPECT_EQ(weights_in("Date,2024-01-31\nasset,weight\nA,90\ncash,10\n"), "always A=0.9 cash=0.1");
  EXPECT_TRUE(read_dated_weights(Table("w.csv", broker_file("ishares"))).dates.empty());
  EXPECT_EQ(in_words(parse_dated_weights("--benchmark", "SPY=60,AGG=40")), "always AGG=0.4 SPY=0.6 cash=0");
}

}  // namespace
}  // namespace ballast::test

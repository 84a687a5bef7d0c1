#include "client/files/weights.h"

#include "tests/support/brokers.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;
using Values = std::map<std::string, double>;

Weights read(const std::string& text) {
  return read_weights(Table("t.csv", text));
}

TEST(Weights, AreFractionsOrPercentagesWithOrWithoutCashAndATotal) {
  for (const char* text :
       {"asset,weight\nA,0.625\nB,0.25\ncash,0.125\n", "A,62.5\nB,25\nCASH,12.5\n",
        "asset,weight\nA,62.5%\nB,25%\nCash & equivalents,12.5%\nTotal,100%\n",
        "Our model\nTicker;Weight;Target (%)\nA;1;62,5\nB;2;25\nCash;3;12,5\nTotal;6;100\n",
        "asset,weight\nA,62.5%\nB,25\ncash,12.5\n", "asset;weight\nA;62,5 %\nB;25 %\ncash;12,5 %\n"}) {
    EXPECT_EQ(read(text).assets, (Values{{"A", 0.625}, {"B", 0.25}})) << text;
    EXPECT_EQ(read(text).cash, 0.125) << text;
  }
  EXPECT_EQ(read("A,1\nTotal,1\n").assets, (Values{{"A", 1}}));
  EXPECT_EQ(read("A,150\nB,-50\n").assets, (Values{{"A", 1.5}, {"B", -0.5}}));
  EXPECT_EQ(read("A,25\nB,25\nTOTAL,50\n").assets, (Values{{"A", 0.25}, {"B", 0.25}, {"TOTAL", 0.5}}));
  EXPECT_NEAR(read("A,33.3\nB,33.3\nC,33.3\n").assets.at("C"), 0.333, 1e-15);
}

TEST(Weights, ThatDoNotAddUpAreRefusedWithTheirSum) {
  for (const char* text : {"A,0.6\nB,0.35\n", "A,60\nB,35\n", "A,60%\nB,30%\ncash,5%\nTotal,100%\n"})
    EXPECT_FAILS(read(text), "INVALID_TARGET", "t.csv", "add up to 95%");
}

TEST(Weights, RefuseAnAssetTwiceEvenWithTheSameWeight) {
  EXPECT_FAILS(read("A,50\nA,50\n"), "INVALID_FILE", "line 2", "'A' is given twice");
  EXPECT_FAILS(read("A,80\ncash,10\nCash,10\n"), "INVALID_FILE", "line 3", "'Cash' is given twice");
}

TEST(Weights, OfAnISharesFundComeFromItsValues) {
  const Weights fund = read(broker_file("ishares"));
  EXPECT_EQ(fund.assets, (Values{{"AAA", 0.6}, {"BBB", 0.39495}, {"CCC", 0.00004}}));
  EXPECT_NEAR(fund.cash, 0.00501, 1e-12);
  EXPECT_EQ(read("Ticker,Name,Market Value,Shares\nA,a,750,5\nB,b,250,5\n").assets, (Values{{"A", 0.75}, {"B", 0.25}}));
  EXPECT_FAILS(read("Ticker,Value,Shares,Currency\nA,750,5,USD\nB,250,5,JPY\n"), "INVALID_FILE", "line 3",
               "one currency");
}

TEST(Weights, OfASpdrFundAreScaledToAddUp) {
  const Weights fund = read(broker_file("spdr"));
  ASSERT_EQ(fund.assets.size(), 2);
  EXPECT_NEAR(fund.assets.at("AAA"), 0.6, 1e-6);
  EXPECT_NEAR(fund.assets.at("BBB"), 0.395, 1e-6);
  EXPECT_NEAR(fund.cash, 0.005, 1e-6);
}

TEST(Weights, OfAFundMustBeItsWholeListWithEachNameOnce) {
  const std::string header = "Ticker,Shares,Market Value,Weight (%)\n";
  EXPECT_FAILS(read(header + "A,1,700,7\nB,1,600,6\n"), "INVALID_TARGET", "add up to 13%");
  EXPECT_FAILS(read(header + "A,1,500,50\nA,1,500,50\n"), "INVALID_FILE", "line 3", "'A' is given twice");
  EXPECT_EQ(read(header + "A,1,1002,100.2\nUSD,-2,-2,-0.2\n").cash, 0);
}

TEST(Weights, ThatAreWrittenBesideHoldingsAreTheOnesWanted) {
  for (const char* heading : {"Weight", "Target"}) {
    EXPECT_EQ(read(std::format("Ticker,Shares,Value,{}\nA,1,700,50\nB,1,300,50\n", heading)).assets,
              (Values{{"A", 0.5}, {"B", 0.5}}));
  }
}

TEST(Weights, AreOneAssetOrAListOnTheCommandLine) {
  const auto parse = [](const char* text) { return parse_weights("--benchmark", text).assets; };
  EXPECT_EQ(parse("BRK.B"), (Values{{"BRK.B", 1}}));
  EXPECT_EQ(parse("GC=F"), (Values{{"GC=F", 1}}));
  for (const char* text : {"SPY=0.6,GC=F=0.4", "SPY=60, GC=F=40", "SPY=60%,GC=F=40%"})
    EXPECT_EQ(parse(text), (Values{{"SPY", 0.6}, {"GC=F", 0.4}})) << text;
  EXPECT_FAILS(parse("SPY=0.6,AGG=0.3"), "INVALID_TARGET", "--benchmark", "90%");
  EXPECT_FAILS(parse("SPY=0.5,SPY=0.5"), "INVALID_ARGUMENT", "'SPY' is given twice");
  EXPECT_FAILS(parse("SPY,AGG"), "INVALID_ARGUMENT", "ASSET=WEIGHT");
  EXPECT_FAILS(parse("missing.csv"), "UNREADABLE_FILE", "missing.csv");
}

}  // namespace
}  // namespace ballast::test

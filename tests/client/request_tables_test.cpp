#include "client/files/request_tables.h"

#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

TEST(RequestTables, AreReadByName) {
  const std::map<std::string, double> expected = {{"A", 0.05}, {"B", 0.07}};
  for (const char* text : {"asset,return\nB,7%\nA,0.05\n", "A,0.05\nB,0.07\n", ",0\nA,0.05\nB,0.07\n",
                           "My own views\nTicker;Note;Return\nA;x;0,05\nB;y;0,07\n"}) {
    EXPECT_EQ(read_named_values(Table("r.csv", text), {"return"}), expected) << text;
  }
  EXPECT_FAILS(read_named_values(Table("r.csv", "A,1\nA,2\n"), {"return"}), "INVALID_FILE", "line 2",
               "two different values");
  EXPECT_FAILS(read_named_values(Table("r.csv", "A,x\nB,2\n"), {"return"}), "INVALID_FILE", "line 1");
  const NamedMatrix matrix = read_matrix(Table("c.csv", "A title\n,B,A\nA,1,2\nB,3,1\n"));
  EXPECT_EQ(matrix.assets, (std::vector<std::string>{"B", "A"}));
  EXPECT_EQ(matrix.values, (std::vector<double>{3, 1, 1, 2}));
  EXPECT_FAILS(read_matrix(Table("c.csv", ",A,B\nA,1,2\nC,3,1\n")), "INVALID_FILE", "line 3", "'C'");
}

TEST(RequestTables, SkipAGroupedHeaderAndATotalButNotAnAssetCalledTotal) {
  using Values = std::map<std::string, double>;
  const auto read = [](const char* text) { return read_named_values(Table("q.csv", text), {"price"}); };
  EXPECT_EQ(read("Keys,Values\nasset,price\nA,10\nB,2.5\nTotal,12.5\n"), (Values{{"A", 10}, {"B", 2.5}}));
  EXPECT_EQ(read("A,10\nB,2.5\nTOTAL,60\n"), (Values{{"A", 10}, {"B", 2.5}, {"TOTAL", 60}}));
  EXPECT_FAILS(read("asset,price\nA,10\n,2.5\n"), "INVALID_FILE", "line 3", "names no asset");
  EXPECT_FAILS(read("asset,price\nA,10\nB,\n"), "INVALID_FILE", "line 3", "'B' has no price");
}

TEST(Quotes, AreAPriceOrTheMiddleOfBidAndAskInTheirCurrency) {
  const auto read = [](const char* text) {
    return read_quotes(Table("q.csv", text), day("2024-03-05")).quotes.at("A");
  };
  for (const char* text : {"A,10.5\n", "Symbol,Bid,Ask\nA,10,11\n", "Symbol,Close,Bid,Ask\nA,9,10,11\n",
                           "Symbol,Bid,Ask,Last\nA,0,0,10.5\n", "Symbol,Bid,Ask,Last\nB,0,0,3\nA,10,11,\n"})
    EXPECT_EQ(read(text).price, 10.5) << text;
  EXPECT_EQ(read("asset,currency,price\nA,GBp,950\n").currency, "GBp");
  EXPECT_FAILS(read("asset,currency,price\nA,pence,950\n"), "INVALID_FILE", "line 2", "'pence'");
  for (const char* text : {"Symbol,Bid,Ask\nA,0,11\n", "Symbol,Bid,Ask\nA,11,10\n"})
    EXPECT_FAILS(read(text), "INVALID_FILE", "line 2", "give a price");
}

TEST(Quotes, HaveTheCurrencyOfTheirCellOrHeading) {
  const auto read = [](const char* text) { return read_quotes(Table("q.csv", text), Date()).quotes.at("A"); };
  for (const char* text : {"A,€10.50\n", "asset,price\nA,10.5 EUR\n", "Symbol,Price (EUR)\nA,10.5\n",
                           "Symbol,Note,Last €\nA,x,10.5\n", "Symbol,Bid,Ask\nA,€10,€11\n"})
    EXPECT_EQ(read(text), (Quote{10.5, "EUR"})) << text;
  for (const char* text : {"A,95.5p\n", "asset,price,currency\nA,95.5p,GBP\n", "asset,Price in pence\nA,95.5\n"})
    EXPECT_EQ(read(text), (Quote{95.5, "GBp"})) << text;
  EXPECT_FAILS(read("asset,price,currency\nA,£9,USD\n"), "INVALID_FILE", "line 2", "both GBP and USD");
}

TEST(Quotes, MustBeRecentAndListTheirUnusedColumns) {
  const auto read = [](const std::string& date) {
    return read_quotes(Table("q.csv", "Symbol,Price,Date,Volume\nA,10," + date + ",7\n"), day("2024-03-05"));
  };
  for (const char* date : {"2024-03-01", "03/04/2024", "04/03/2024 16:00", "2024-03-20", "16:00", ""})
    EXPECT_EQ(read(date).quotes.at("A").price, 10) << date;
  for (const char* date : {"2024-02-29", "02/04/2024"}) EXPECT_FAILS(read(date), "INVALID_FILE", "line 2", "too old");
  EXPECT_FAILS(read("lately"), "INVALID_FILE", "line 2", "not a date");
  EXPECT_EQ(read("").unused, std::vector<std::string>{"Volume"});
}

TEST(RequestTables, DoNotTakeARowOfCovariancesForTheHeader) {
  EXPECT_FAILS(read_matrix(Table("c.csv", "A,B\n0.04,-0.01\n-0.01,0.09\n")), "INVALID_FILE", "down the side");
  EXPECT_EQ(read_matrix(Table("c.csv", ",7203,6758\n7203,0.04,0.01\n6758,0.01,0.09\n")).assets,
            (std::vector<std::string>{"7203", "6758"}));
}

}  // namespace
}  // namespace ballast::test

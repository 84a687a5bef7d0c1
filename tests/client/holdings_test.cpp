#include "client/files/holdings.h"

#include "client/files/estimates.h"
#include "client/files/text_file.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

std::string seen(const std::string& text, const std::string& account = {}) {
  const HoldingsFile file = read_holdings(Table("h.csv", text), account);
  std::string result = file.weights ? "weights" : "shares";
  for (const Position& position : file.positions) {
    result += std::format(" {}={}", position.asset, position.amount) +
              (position.price ? std::format("@{}", *position.price) : "");
  }
  return file.cash ? std::format("{} cash={}", result, *file.cash) : result;
}

TEST(Holdings, AreReadAsSharesOrWeights) {
  for (const char* text : {"asset,shares\nA,1200.5\nB,3\n", "A,1200.5\nB,3",
                           "My account\n\nTICKER;Qty\r\nA;1.200,5\r\n;\r\nB;3\r\nTotal;1.203,5\r\n"}) {
    EXPECT_EQ(seen(text), "shares A=1200.5 B=3") << text;
  }
  for (const char* text :
       {"asset,weight\nA,0.25\nB,0.75\n", "asset,weight\nA,25%\nB,75%\n", "Symbol,Weight (%)\nA,25\nB,75\n"}) {
    EXPECT_EQ(seen(text), "weights A=0.25 B=0.75") << text;
  }
  EXPECT_EQ(seen("account,order_id,asset,side,shares,price,price_date\np,1,A,sell,5,9.5,2024-01-12\n"),
            "shares A=-5@9.5");
}

constexpr const char* kBroker =
    "Account Number,Symbol,Description,Quantity,Last Price,Current Value\n"
    "111,SWEEP**,HELD IN MONEY MARKET,,,$12.50,\n"
    "111,A,ACME INC,10,\"$1,200.00\",\"$12,000.00\",\n"
    "111,Pending Activity,,,,-$2.50,\n"
    "222,CASH,A BANK CALLED CASH,3,$50.00,$150.00,\n"
    "222,MMF,Federal Money Market Fund,40,1.0,40\n"
    "\n\"The data in this file is for your use, and not for distribution.\"\n\n"
    "Account Number,Trade Date,Transaction Type,Symbol,Shares,Amount\n"
    "111,01/12/2024,Buy,A,4,-4800\n";

TEST(Holdings, FromABrokerHaveTheirCashAccountsAndOtherSectionsToldApart) {
  EXPECT_FAILS(seen(kBroker), "INVALID_FILE", "'111', '222'", "--account");
  EXPECT_EQ(seen(kBroker, "111"), "shares A=10@1200 cash=10");
  EXPECT_EQ(seen(kBroker, "222"), "shares CASH=3@50 cash=40");
}

TEST(Holdings, NameARowThatCannotBeUnderstood) {
  EXPECT_FAILS(seen("asset,shares\nA,1\nB,ten\n"), "INVALID_FILE", "line 3", "'ten'");
  EXPECT_FAILS(seen("asset,shares\nA,1\nB\n"), "INVALID_FILE", "line 3", "'B' has no number");
  EXPECT_FAILS(seen("asset,shares\nA,1\nACME HOLDING CO,ten\n"), "INVALID_FILE", "line 3");
  EXPECT_FAILS(seen("asset,shares\nA,1,200\n"), "INVALID_FILE", "line 2", "more cells");
  EXPECT_FAILS(seen("Symbol,Shares\n,5000\n"), "INVALID_FILE", "line 2", "no symbol");
  EXPECT_EQ(seen("Name,Symbol,Shares\nA TREASURY BILL,,5000\n"), "shares A TREASURY BILL=5000");
  EXPECT_FAILS(seen("asset,colour\nA,red\n"), "INVALID_FILE", "asset,shares");
}

TEST(Estimates, AreReadByName) {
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

TEST(Csv, KeepsTextFromRunningAsAFormula) {
  EXPECT_EQ(csv_text("=HYPERLINK(\"x\")"), R"x("'=HYPERLINK(""x"")")x");
  EXPECT_EQ(seen("asset,shares\n" + csv_text("-A") + ",1\n"), "shares -A=1");
}

}  // namespace
}  // namespace ballast::test

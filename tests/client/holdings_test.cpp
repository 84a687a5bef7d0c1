#include "client/files/holdings.h"

#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

std::string summary(const std::string& text, const std::string& account = {}) {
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
    EXPECT_EQ(summary(text), "shares A=1200.5 B=3") << text;
  }
  for (const char* text :
       {"asset,weight\nA,0.25\nB,0.75\n", "asset,weight\nA,25%\nB,75%\n", "Symbol,Weight (%)\nA,25\nB,75\n"}) {
    EXPECT_EQ(summary(text), "weights A=0.25 B=0.75") << text;
  }
  EXPECT_EQ(summary("account,order_id,asset,side,shares,price,price_date\np,1,A,sell,5,9.5,2024-01-12\n"),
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
  EXPECT_FAILS(summary(kBroker), "INVALID_FILE", "'111', '222'", "--account");
  EXPECT_EQ(summary(kBroker, "111"), "shares A=10@1200 cash=10");
  EXPECT_EQ(summary(kBroker, "222"), "shares CASH=3@50 cash=40");
}

TEST(Holdings, NameARowThatCannotBeUnderstood) {
  EXPECT_FAILS(summary("asset,shares\nA,1\nB,ten\n"), "INVALID_FILE", "line 3", "'ten'");
  EXPECT_FAILS(summary("asset,shares\nA,1\nB\n"), "INVALID_FILE", "line 3", "'B' has no number");
  EXPECT_FAILS(summary("asset,shares\nA,1\nACME HOLDING CO,ten\n"), "INVALID_FILE", "line 3");
  EXPECT_FAILS(summary("asset,shares\nA,1,200\n"), "INVALID_FILE", "line 2", "more cells");
  EXPECT_FAILS(summary("Symbol,Shares\n,5000\n"), "INVALID_FILE", "line 2", "no symbol");
  EXPECT_EQ(summary("Name,Symbol,Shares\nA TREASURY BILL,,5000\n"), "shares A TREASURY BILL=5000");
  EXPECT_FAILS(summary("asset,colour\nA,red\n"), "INVALID_FILE", "asset,shares");
}

TEST(Holdings, WithInchMarksInTheirDescriptionsStaySeparate) {
  EXPECT_EQ(summary("Ticker,Name,Shares\nSAW,10\" BLADES INC,40\nTV,55\" SCREENS,3\nLP,12\" VINYL,9\n"),
            "shares SAW=40 TV=3 LP=9");
}

TEST(OpenOrders, MustBeThoseOfTheAccountOrThePortfolio) {
  const auto read = [](const std::string& label, const char* account, const char* portfolio) {
    const Table table("o.csv", "account,order_id,asset,side,shares\n" + label + ",7-1,A,sell,5\n");
    return read_open_orders(table, account, portfolio).positions.at(0).amount;
  };
  EXPECT_EQ(read("pension", "", "pension"), -5);
  EXPECT_EQ(read("pension", "Z1", "pension"), -5);
  EXPECT_EQ(read("Z1", "Z1", "pension"), -5);
  EXPECT_EQ(read("#1", "", "#1"), -5);
  EXPECT_EQ(read("pension", "", ""), -5);
  EXPECT_EQ(read("", "Z1", "pension"), -5);
  EXPECT_FAILS(read("trust", "", "pension"), "INVALID_FILE", "'trust', not of 'pension'");
  EXPECT_FAILS(read("Z2", "Z1", "pension"), "INVALID_FILE", "'Z2', not of 'Z1'");
}

}  // namespace
}  // namespace ballast::test

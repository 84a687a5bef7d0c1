#include "client/files/holdings.h"

#include <algorithm>

#include "tests/support/brokers.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

HoldingsFile read(const std::string& text, const std::string& account = {}, const ColumnChoices& columns = {}) {
  return read_holdings(Table("h.csv", text), {account, columns});
}

/// Such as "shares A=10@2.5USD cash=3EUR".
std::string summary(const HoldingsFile& file) {
  std::string result = file.weights ? "weights" : "shares";
  for (const HoldingsRow& position : file.positions) {
    result += std::format(" {}={}", position.asset, position.amount) +
              (position.price ? std::format("@{}", *position.price) : "") + position.currency;
  }
  for (const auto& [currency, amount] : file.cash) result += std::format(" cash={}{}", amount, currency);
  return result;
}

std::string summary(const std::string& text, const std::string& account = {}, const ColumnChoices& columns = {}) {
  return summary(read(text, account, columns));
}

std::string orders(const std::string& text) {
  return summary(read_open_orders(Table("o.csv", text), {}, ""));
}

std::string replaced(std::string text, std::string_view old, std::string_view with) {
  return text.replace(text.find(old), old.size(), with);
}

bool has_note(const HoldingsFile& file, std::string_view words) {
  return std::ranges::any_of(file.notes, [&](const std::string& note) { return note.find(words) != note.npos; });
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

TEST(Holdings, AreReadFromEachBrokersExport) {
  struct Export {
    const char *file, *wanted, *account, *date, *contents;
  };
  const char* usual = "shares AAA=120@100 BBB=80@50 cash=1500";
  const char* degiro = "shares IE0000000001=120@100.5EUR GB0000000002=300@425GBX cash=1500.25EUR cash=110USD";
  for (const Export& expected : std::initializer_list<Export>{
           {"schwab", "", "Joint ...417", "2023-12-29",
            "shares AAA=120@100 BBB=80@50 912000AB9=10000@97.5 BBB 03/15/2024 55.00 C=-2@1.25 cash=5500"},
           {"schwab_accounts", "552", "Roth_IRA ...552", "2023-12-01", usual},
           {"schwab_accounts", "joint", "Joint ...417", "2023-12-01", "shares AAA=900@100 cash=5000"},
           {"ibkr_statement", "", "U400", "2023-12-29",
            "shares CCC=200@20CAD AAA=120@100USD AAA 15MAR24 90 P=1@2.5USD cash=1000CAD cash=1500USD"},
           {"ibkr_flex", "U400", "U400", "2023-12-29", "shares AAA=120@100USD BBB=-80@50USD cash=1500USD"},
           {"fidelity_positions", "Individual", "Z400", "2023-12-29", usual},
           {"fidelity_positions", "Z500", "Z500", "2023-12-29", "shares 912000AC7=10000@90 cash=30"},
           {"fidelity_statement", "X400", "X400", "", usual},
           {"fidelity_statement", "X500", "X500", "", "shares AAA=900@100 cash=40"},
           {"vanguard", "", "400", "", usual},
           {"etrade", "", "Brokerage -0400", "2023-12-01", usual},
           {"merrill", "", "CMA-Edge 40X-00A00", "2023-12-29", usual},
           {"merrill_download", "", "40X-00A00", "2023-12-01", "shares AAA=120@100 912000AB9=10000@97.5 cash=1500"},
           {"degiro", "", "", "", degiro},
           {"degiro_older", "", "", "", degiro}}) {
    SCOPED_TRACE(expected.file);
    const HoldingsFile file = read(broker_file(expected.file), expected.wanted);
    EXPECT_EQ(summary(file), expected.contents);
    EXPECT_EQ(file.account, expected.account);
    EXPECT_EQ(file.date ? to_string(*file.date) : "", expected.date);
    EXPECT_FALSE(has_note(file, "the total"));
  }
}

TEST(Holdings, FromDegiroAreReadInEachOfItsLanguages) {
  const std::string dutch = broker_file("degiro");
  for (const char* header : {"Product,Symbol/ISIN,Amount,Closing,Local value,,Value in EUR",
                             "Produkt,Symbol/ISIN,Anzahl,Schlusskurs,Wert,,Wert in EUR,Notiz",
                             "Producto,Symbol/ISIN,Cantidad,Precio de,Valor local,,Valor en EUR",
                             "Prodotto,Codice,Quantità,Ultimo,Valore,,Valore in EUR",
                             "Produkt,Symbol/ISIN,Suma,Kurs,Lokalna wartość,,Wartość w EUR"}) {
    EXPECT_EQ(summary(header + dutch.substr(dutch.find('\n'))), summary(dutch)) << header;
  }
}

TEST(Holdings, SayWhichAreBondsOptionsAndInflationLinked) {
  const auto schwab = read(broker_file("schwab")).positions;
  EXPECT_EQ(schwab.at(0).instrument, Instrument::share);
  EXPECT_EQ(schwab.at(2).instrument, Instrument::bond);
  EXPECT_EQ(schwab.at(3).instrument, Instrument::option);
  EXPECT_EQ(read(broker_file("ibkr_statement")).positions.at(2).multiplier, 100);
  EXPECT_EQ(read(broker_file("fidelity_positions"), "Z500").positions.at(0).instrument,
            Instrument::inflation_linked_bond);
  EXPECT_EQ(find_instrument("Fixed Income", "TIPX", "SHORT TIPS BOND ETF"), Instrument::unspecified);
  for (const char* name : {"Total Bond Market", "LifePlan 80% Equity", "$ TREASURY BOND 1-3YR U..."})
    EXPECT_EQ(find_instrument("", name, ""), Instrument::unspecified) << name;
  EXPECT_EQ(find_instrument("", "037000AA1", ""), Instrument::bond);
  EXPECT_EQ(find_instrument("", "037000100", ""), Instrument::unspecified);
  EXPECT_EQ(find_instrument("", "-AAA240315C105", ""), Instrument::option);
}

TEST(Holdings, OfSeveralAccountsAreNeverMerged) {
  for (const char* name : {"schwab_accounts", "ibkr_flex", "fidelity_positions", "fidelity_statement"})
    EXPECT_FAILS(read(broker_file(name)), "INVALID_FILE", "choose one with --account");
  EXPECT_FAILS(read(broker_file("ibkr_flex"), "U4"), "INVALID_FILE", "'U400', 'U500'");
  EXPECT_FAILS(read(broker_file("schwab"), "552"), "INVALID_FILE", "'Joint ...417'");
  EXPECT_FAILS(read("Mine\nasset,shares\nA,1\nWhat is hers\nasset,shares\nA,2\n"), "INVALID_FILE", "line 6",
               "second list");
  EXPECT_FAILS(read("asset,shares\nMy Roth IRA\nA,1\nOur joint account\nA,2\n"), "INVALID_FILE", "line 5",
               "second list");
  EXPECT_FAILS(read("account,asset,shares\n1,A,1\n,A,2\n", "1"), "INVALID_FILE", "name no account");
  EXPECT_EQ(read(",,Joint ...417\nasset,shares\nA,1\n").account, "Joint ...417");
  EXPECT_EQ(summary("Portfolio,asset,shares\nMine,A,1\nHers,A,2\n", "Hers"), "shares A=2");

  const std::string both = replaced(broker_file("ibkr_statement"), "Account,U400", "Accounts Included,\"U400, U500\"");
  EXPECT_FAILS(read(both, "U400"), "INVALID_FILE", "adds up several accounts");
  EXPECT_EQ(read(both, "U400, U500").positions.size(), 3);
  EXPECT_FAILS(read(replaced(broker_file("etrade"), "\n\n\nView", "\nIRA -0500,1,1,1,1\nView")), "INVALID_FILE",
               "adds up");
}

TEST(Holdings, CountLotsOnceAndCompareThemWithTheirPosition) {
  const std::string header = "Symbol,Quantity,LevelOfDetail\n";
  EXPECT_EQ(summary(header + "A,6,LOT\nA,10,SUMMARY\nA,4,LOT\n"), "shares A=10");
  EXPECT_EQ(summary(header + "A,6,LOT\nA,4,LOT\n"), "shares A=6 A=4");
  EXPECT_FAILS(read(header + "A,10,SUMMARY\nA,6,LOT\n"), "INVALID_FILE", "line 3", "add up to 6 shares", "has 10");
  EXPECT_EQ(summary("Symbol,CUSIP,Quantity\nA,1,5\n--,912000AB9,5\n"), "shares A=5 912000AB9=5");
  EXPECT_FAILS(read(header + "A,10,ORDER\n"), "INVALID_FILE", "line 2", "neither a summary nor a lot");
}

TEST(Holdings, AreComparedWithTheirTotal) {
  const std::string rows = "Symbol,Quantity,Price,Value\nA,10,100,1000\nB,30,100,3000\nCash,,,500\n";
  for (const char* total : {"Total,,,4500", "Total,40,200,4500", ",,Total value,4500"})
    EXPECT_EQ(summary(rows + total), "shares A=10@100 B=30@100 cash=500") << total;
  EXPECT_FAILS(read(rows + "Total,,,4600"), "INVALID_FILE", "line 5", "4600.00", "4500.00");
  EXPECT_FAILS(read(rows + "C,5,100,500\nTotal,,,4500"), "INVALID_FILE", "line 6");
  EXPECT_TRUE(has_note(read(rows + "Total,,,4510"), "line 5: the total is 4510.00"));
  EXPECT_FAILS(read("asset,shares\nA,10\nB,30\nTotal,50\n"), "INVALID_FILE", "line 4");
  EXPECT_EQ(summary("asset,shares,price\nTOTAL,5,60\nTotal Energy Fund,2,9\n"),
            "shares TOTAL=5@60 Total Energy Fund=2@9");

  // Values that are in the base currency can be added, whatever the currencies of the prices.
  const std::string converted = "Symbol,Quantity,Price,Currency,Value\nA,10,100,EUR,1000\nB,10,110,USD,1000\n";
  EXPECT_FALSE(has_note(read(converted + "Total,,,,2000"), "total"));
  EXPECT_FAILS(read(converted + "Total,,,,3000"), "INVALID_FILE", "line 4");
  EXPECT_FAILS(read(converted + "Cash,,,JPY,500\nTotal,,,,2500"), "INVALID_FILE", "line 5", "different currencies");
  EXPECT_TRUE(has_note(read(replaced(converted, "USD,1000", "USD,1100") + "Total,,,,2000"), "was not checked"));
}

TEST(Holdings, FromInteractiveBrokersAreRefusedWithoutAnyOnePosition) {
  const std::string statement = broker_file("ibkr_statement");
  for (const char* first : {"Summary,Stocks,CAD", "Lot,Stocks,USD", "Summary,Equity"}) {
    const std::size_t start = statement.find(std::string("Open Positions,Data,") + first);
    EXPECT_FAILS(read(statement.substr(0, start) + statement.substr(statement.find('\n', start))), "INVALID_FILE",
                 "add up to")
        << first;
  }
}

TEST(Holdings, HaveTheirValuesWithoutAccruedInterest) {
  const std::string header = "Symbol,Quantity,Price,Value,Accrued Interest\n";
  for (const char* rows : {"B,10000,97.5,9750,200\nTotal,,,9750\n", "B,10000,97.5,9950,200\nTotal,,,9950\n",
                           "B,10000,97.5,9750,200\nTotal,,,9950\n"}) {
    EXPECT_EQ(read(header + rows).positions.at(0).value, 9750) << rows;
  }
}

TEST(Holdings, KeepCashByItsCurrency) {
  for (const char* text :
       {"Symbol,Quantity,Currency\nCash,70,USD\nCash,9000,JPY\n", "asset,shares\nCash USD,70\nJPY cash,9000\n",
        "asset,shares\nCash,US$70\nCash,¥9000\n", "asset,shares\nCASH_USD,70\nCash (JPY),9000\n",
        "Symbol,Quantity,Currency,Value\nCash,70,USD,70\nCash,9000,JPY,64\n"}) {
    EXPECT_EQ(summary(text), "shares cash=9000JPY cash=70USD") << text;
  }
  EXPECT_EQ(summary("Symbol,Quantity,Currency\nCash,250,GBX\nCash,1,GBP\n"), "shares cash=3.5GBP");
  EXPECT_FAILS(read("Symbol,Quantity,Currency\nCash JPY,70,USD\n"), "INVALID_FILE", "line 2", "both JPY and USD");
  EXPECT_FAILS(read("asset,shares\nCash,$70\nCash,€5\n"), "INVALID_FILE", "line 2", "which dollars");
  EXPECT_FAILS(read("Symbol,Quantity,Currency\nA,70,Yen\n"), "INVALID_FILE", "line 2", "not a currency");
  EXPECT_FAILS(read("Symbol,Quantity,Price,Value\nGOVXX,500,1,5000\n"), "INVALID_FILE", "line 2", "500 units");
  const std::string statement = broker_file("ibkr_statement");
  const std::string in_base =
      replaced(replaced(statement, "Ending Cash,CAD", "Fees,CAD"), "Ending Cash,USD", "Fees,USD");
  EXPECT_FAILS(read(replaced(statement, "Ending Cash,CAD", "Fees,CAD")), "INVALID_FILE", "line 9", "cash by currency");
  EXPECT_FAILS(read(replaced(statement, "Ending Cash,CAD", "Ending Cash,C.A.D")), "INVALID_FILE", "line 16", "'C.A.D'");
  EXPECT_EQ(read(in_base).cash, (std::map<std::string, double>{{"USD", 2250}}));
}

TEST(Holdings, RefuseCashWhoseValueIsOrMayBeInAnotherCurrency) {
  for (const char* text :
       {"Symbol,Quantity,Currency,Value (GBP)\nCash,,USD,80\n", "asset,shares,value\nCash USD,,£80\n"})
    EXPECT_FAILS(read(text), "INVALID_FILE", "line 2", "held in USD", "is in GBP", "column of shares");
  for (const char* text :
       {"Symbol,Quantity,Currency,Value\nA,5,GBP,50\nCash,,USD,80\n",
        "asset,shares,value\nA.L,5,50\nUS Dollar Cash,,80\n", "asset,shares,price,value\nA,5,10,40\nCash USD,,,80\n",
        "asset,shares,value\nA,5,50\nCash EUR,,$80\n"})
    EXPECT_FAILS(read(text), "INVALID_FILE", "line 3", "may be in another currency", "local-value=NAME");
  const std::string plain = "asset,shares,value\nA,5,50\nCash USD,,80\n";
  EXPECT_EQ(summary(plain), "shares A=5 cash=80USD");
  EXPECT_FAILS(read_holdings(Table("h.csv", plain), {.base_currency = "GBP"}), "INVALID_FILE", "may be in another");
  EXPECT_EQ(summary(plain + "Cash INR,,9\n", "", {{"value", Field::local_value}}), "shares A=5 cash=9INR cash=80USD");
  EXPECT_EQ(summary("Symbol,Quantity,Currency,Value (EUR)\nCash,100,CHF,100.5\n"), "shares cash=100CHF");
  EXPECT_EQ(summary("Symbol,Quantity,Price,Currency,Value\nA,5,10,USD,50\nB,2,10,EUR,20\nCash,,,JPY,80\n"),
            "shares A=5@10USD B=2@10EUR cash=80JPY");
  EXPECT_EQ(summary("asset,shares\nUS Dollar Cash,70\nCash in Euros,5\nEURONAV,3\n"),
            "shares EURONAV=3 cash=5EUR cash=70USD");
}

TEST(Holdings, UseAndCompareTheCashAndTheTotalThatAreLabelledOutsideTheTable) {
  const std::string table = "Code,Stock,Units held,Price (pence),Value (£)\nA.L,Alder,200,950,\"1,900.00\"\n";
  const std::string above = "Stock value:,1900\nTotal cash:,\"1,100.50\"\nTotal value:,\"3,000.50\"\n";
  for (const std::string& text : {above + table, "Cash: 1100.50\n" + table, table + "Total cash:,1100.5\n"})
    EXPECT_EQ(summary(text), "shares A.L=200@950GBp cash=1100.5") << text;
  EXPECT_EQ(summary(above + table + "Cash,,,,1100.5\n"), "shares A.L=200@950GBp cash=1100.5GBP");
  EXPECT_EQ(summary("Cash,500\nA,3\n"), "shares A=3 cash=500");
  EXPECT_FAILS(read(above + table + "Cash,,,,900\n"), "INVALID_FILE", "line 2", "differs");
  EXPECT_FAILS(read("Total value:,3000.50\n" + table), "INVALID_FILE", "line 1", "3000.50", "1900.00");
  EXPECT_FAILS(read("Total cash:,500,600\n" + table), "INVALID_FILE", "line 1", "not one amount");
  EXPECT_FAILS(read("Cash:,5\naccount,asset,shares\n1,A,1\n2,A,2\n", "1"), "INVALID_FILE", "line 1", "which account");
}

TEST(Holdings, HavePricesInPenceWhereTheCellSaysSo) {
  EXPECT_EQ(summary("Symbol,Qty,Price,Market Value £\nA.L,200,\"1,095.5p\",£2191\n"), "shares A.L=200@1095.5GBp");
}

TEST(Holdings, AreNotTakenForCashByAMarkOrAName) {
  EXPECT_EQ(summary("Symbol,Description,Quantity,Price\nPENNY**,A MINING CO,500,1.00\n"), "shares PENNY=500@1");
  EXPECT_EQ(summary("asset,weight\nA**,0.4\nB,0.6\n"), "weights A=0.4 B=0.6");
  EXPECT_FAILS(read("Symbol,Quantity,Value\nA**,,5000\n"), "INVALID_FILE", "'A' has no number of shares");
  EXPECT_EQ(summary("Symbol,Name,Shares,Asset Class\nBILL,A MONEY MARKET ETF,40,Cash\n"), "shares BILL=40");
  EXPECT_EQ(summary("Symbol,Quantity,Value,AssetClass\nCASH,10,500,STK\nNA,1,9,STK\n"), "shares CASH=10 NA=1");
}

TEST(Holdings, AreShortWhereAColumnSaysSo) {
  for (const char* text :
       {"Symbol,Quantity,Long/Short\nA,5,Long\nB,7,Short\n", "Symbol,Quantity,Side\nA,5,L\nB,-7,S\n",
        "Symbol,Quantity,Type\nA,5,Margin\nB,7,Short\n", "Symbol,Position,Quantity\nA,Long,5\nB,Short,7\n"}) {
    EXPECT_EQ(summary(text), "shares A=5 B=-7") << text;
  }
  EXPECT_EQ(read("Symbol,Quantity,Value,Side\nB,7,70,Short\n").positions.at(0).value, -70);
  EXPECT_EQ(summary("Symbol,Quantity,Term,Rating\nA,5,Short,Sell\n"), "shares A=5");
  EXPECT_FAILS(read("Symbol,Quantity,Side\nA,-5,Long\n"), "INVALID_FILE", "line 2", "contradicts");
}

TEST(Holdings, AreNotAListOfTrades) {
  for (const char* text :
       {"Date,Action,Symbol,Quantity\n12/28/2023,Sell,A,5\n", "Symbol,Type,Quantity\nA,Buy,5\n",
        "Trade Date,Symbol,Quantity\n2023-12-28,A,5\n", "account,order_id,asset,side,shares\np,1,A,sell,5\n",
        "Date,Symbol,Quantity\n2023-11-30,A,5\n2023-12-29,A,5\n"}) {
    EXPECT_FAILS(read(text), "INVALID_FILE", "trades") << text;
  }
}

TEST(Holdings, RefuseAColumnThatCouldChangeARowAndListTheOthers) {
  const std::string text = "Symbol,Quantity,Colour,Way,Paid in\nA,5,red,Short,CHF\n";
  EXPECT_FAILS(read(text), "INVALID_FILE", "line 2", "'Way' says 'Short'", "--column side=NAME");
  EXPECT_FAILS(read(text, "", {{"way", Field::side}}), "INVALID_FILE", "'Paid in' says 'CHF'",
               "--column currency=NAME");
  const HoldingsFile file = read(text, "", {{"way", Field::side}, {"paid in", Field::ignore}});
  EXPECT_EQ(summary(file), "shares A=-5");
  EXPECT_TRUE(has_note(file, "columns not used: Colour"));
  EXPECT_FAILS(read("Symbol,Quantity,Status\nA,5,Closed\n"), "INVALID_FILE", "line 2", "'Closed'");
  EXPECT_FAILS(read("Symbol,Quantity,Short Quantity\nA,0,5\n"), "INVALID_FILE", "'Short Quantity'");
}

TEST(Holdings, InAnyOtherLayoutAreReadByTheColumnsGiven) {
  const std::string text = "Papier;Bestand;Name;Notiz\nA;12;Alder;2,5\n";
  EXPECT_FAILS(read(text), "INVALID_FILE", "--column asset=NAME,shares=NAME");
  ColumnChoices columns = {{"papier", Field::asset}, {"bestand", Field::shares}, {"notiz", Field::price}};
  EXPECT_EQ(summary(text, "", columns), "shares A=12@2.5");
  columns["worth"] = Field::value;
  EXPECT_FAILS(read(text, "", columns), "INVALID_FILE", "no column headed 'worth'");
}

TEST(Holdings, HaveNoDateIfItCouldBeEitherOfTwo) {
  EXPECT_EQ(read("Held as of 03/04/2023\nasset,shares\nA,1\n").date, std::nullopt);
  EXPECT_EQ(read("Held as of 03.04.2023\nasset,shares\nA,1\n").date, day("2023-04-03"));
}

TEST(OpenOrders, AreWhatIsStillToBeFilled) {
  const std::string header = "Symbol,Action,Quantity,Filled,Price,Status\n";
  EXPECT_EQ(orders(header + "A,Sell,100,0,9.5,Open\nB,Buy,50,20,Market,Partially Filled\nC,Buy,7,7,1,Filled\n"
                            "D,Sell,9,4,2,Canceled\nCASH,Buy to Cover,3 Shares,,Limit $1.00,Working\n"),
            "shares A=-100@9.5 B=30 CASH=3@1");
  EXPECT_EQ(orders("Symbol,Type,Quantity,Remaining\nA,Sell,100,60\n"), "shares A=-60");
  EXPECT_EQ(orders("account,order_id,asset,side,shares,price,price_date,currency\np,1,A.L,sell,5,950,2024-01-12,GBp\n"),
            "shares A.L=-5@950GBp");
  EXPECT_FAILS(orders("Symbol,Action,Quantity,Status\nA,Buy,5,Partial\n"), "INVALID_FILE", "line 2",
               "filled or remaining");
  EXPECT_FAILS(orders(header + "A,Buy,5,0,1,Parked away\n"), "INVALID_FILE", "line 2", "'Parked away'");
  EXPECT_FAILS(orders(header + "A,,5,0,1,Open\n"), "INVALID_FILE", "line 2", "buy or sell");
  EXPECT_FAILS(orders(header + "A,Buy,5,6,1,Open\n"), "INVALID_FILE", "line 2", "than were ordered");
  EXPECT_FAILS(orders("Symbol,Way,Quantity\nA,Sell,5\n"), "INVALID_FILE", "--order-column side=NAME");
}

TEST(OpenOrders, CountForNothingWhileTheyWaitForATrigger) {
  const std::string header = "Symbol,Action,Quantity,Filled,Order Type,Price,Stop Price\n";
  for (const char* rows :
       {"A,Sell,30,,Stop,,8\n", "A,Sell,30,,STP LMT,7,\n", "A,Buy,30,,Trailing stop,,\n", "A,Sell,30,,,Stop $8.00,\n",
        "A,Sell,30,,Limit,7,8\n", "A,Sell,30,,Limit,12,\nA,Sell,30,,Stop,,8\n"}) {
    const HoldingsFile file = read_open_orders(Table("o.csv", header + rows + "STOP,Buy,5,,Limit,9,0.00\n"), {}, "");
    EXPECT_EQ(summary(file), "shares STOP=5@9") << rows;
    EXPECT_TRUE(has_note(file, "counts for nothing")) << rows;
  }
  EXPECT_EQ(orders(header + "A,Sell,30,10,Stop,,8\n"), "shares A=-20");
  EXPECT_EQ(orders(header + "A,Sell,10,,Limit,12,\nA,Sell,30,,Stop,,8\n"), "shares A=-10@12");
}

TEST(OpenOrders, AreNotAmountsOfMoney) {
  for (const char* text : {"Symbol,Quantity\nA,$100.00\n", "Symbol,Quantity\nA,100 EUR\n",
                           "Symbol,Quantity ($)\nA,100\n", "Symbol,Quantity,Unit\nA,100,Dollars\n"}) {
    EXPECT_FAILS(orders(text), "INVALID_FILE", "line 2", "amount of money") << text;
    EXPECT_FAILS(read(text), "INVALID_FILE", "line 2", "amount of money") << text;
  }
}

TEST(OpenOrders, MustBeThoseOfTheAccountOrThePortfolio) {
  const auto sold = [](const std::string& label, const char* account, const char* portfolio) {
    const Table table("o.csv", "account,order_id,asset,side,shares\n" + label + ",7-1,A,sell,5\n");
    return read_open_orders(table, {account}, portfolio).positions.at(0).amount;
  };
  EXPECT_EQ(sold("pension", "", "pension"), -5);
  EXPECT_EQ(sold("pension", "Z1", "pension"), -5);
  EXPECT_EQ(sold("Z1", "Z1", "pension"), -5);
  EXPECT_EQ(sold("#1", "", "#1"), -5);
  EXPECT_EQ(sold("pension", "", ""), -5);
  EXPECT_EQ(sold("", "Z1", "pension"), -5);
  EXPECT_FAILS(sold("trust", "", "pension"), "INVALID_FILE", "'trust', not of 'pension'");
  EXPECT_FAILS(sold("Z2", "Z1", "pension"), "INVALID_FILE", "'Z2', not of 'Z1'");
}

}  // namespace
}  // namespace ballast::test

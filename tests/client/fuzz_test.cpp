// Seeded mutations of every kind of file. `./run check` runs many more of them, under the sanitisers.

#include <algorithm>
#include <cmath>
#include <map>

#include "client/files/dated_table.h"
#include "client/files/holdings.h"
#include "client/files/prices.h"
#include "client/files/request_tables.h"
#include "client/files/weights.h"
#include "core/base/currency.h"
#include "core/base/random.h"
#include "tests/support/brokers.h"
#include "tests/support/expect.h"

namespace ballast::test {
namespace {

using namespace files;

constexpr std::array kSeeds = {
    "Title\ndate,A,B\n2024-01-12,1234.5,2\n2024-01-15,1236,\nThe end\n",
    "Datum;Erster;Hoch;Schlusskurs\r\n15.01.2024;1.236,00;1;2,5\r\n12.01.2024;1.234,50;2,00;3\r\n",
    "symbol,date,close,dividend,split,currency\nA,Jan 12 2024,100,0,1,USD\nA,15-Jan-24 16:00,49,1,2,USD\n",
    ",A Equity,,B Equity\n,Last Price,Volume,Last Price\nDates,PX_LAST,PX_VOLUME,PX_LAST\n1/15/2024,10,7K,20\n",
    "Index,A.Close,A.Volume,Close_B,\"('Close', 'C')\"\n,GBp,shares,USD,EUR\n2024-01-12,1,2,3,4\n",
    "PERMNO,date,PRC,RET,Capital Gains,split,ccy\n10001,20240111,30,C,0,3:2,GBp\n10001,20240112,-31,0.04,1,1,GBP\n",
    "Price,Close,Adj Close,Volume\nTicker,A,A,A\nDate,,,\n2024-01-12,2,1,9\n45306,3,2,9\n",
    "Account,Symbol,Description,Quantity,Price,Value\n1,X**,MONEY MARKET,,,$1.50\n1,A,\"ACME, "
    "INC\",10,$2,($20)\n\nDate,Symbol,Shares\n",
    "asset\tweight\nA\t25%\nCASH\t75%\n",
    ",A,B\nB,0.01,0.04\nA,0.09,0.01\n"};

constexpr std::array kPieces = {
    ",",     ";",    "\t",   "\n",     "\r",   "\"", ".", "-", ":", "/", "%", "e", "0", "9999999999999",
    "1e308", "null", "date", "Ticker", "\xc3", "€",  " ", "(", "'"};

std::string mutated(Random& random, const auto& seeds) {
  std::string text = seeds[random.below(seeds.size())];
  for (int edits = 1 + random.below(6); edits > 0; --edits) {
    const std::size_t at = random.below(text.size() + 1);
    const std::string_view other = seeds[random.below(seeds.size())];
    const std::array replacements = {std::string(), std::string(kPieces[random.below(kPieces.size())]),
                                     std::string(other.substr(random.below(other.size()), random.below(40))),
                                     std::string(1, static_cast<char>(1 + random.below(255)))};
    text.replace(at, random.below(2) * random.below(20), replacements[random.below(replacements.size())]);
  }
  return text;
}

void check_prices(const Table& table) {
  for (const PriceSeries& column : read_prices(table, {}).series) {
    ASSERT_FALSE(column.values[kAdjusted].empty() && column.values[kClose].empty());
    for (const auto& values : column.values) ASSERT_TRUE(values.empty() || values.size() == column.days.size());
    std::map<std::int32_t, double> prices;
    for (std::size_t i = 0; i < column.days.size(); ++i) {
      const double price = column.values[column.values[kAdjusted].empty() ? kClose : kAdjusted][i];
      ASSERT_GT(price, 0);
      ASSERT_EQ(prices.try_emplace(column.days[i], price).first->second, price);
    }
  }
}

void check_account(const HoldingsFile& file) {
  for (const HoldingsRow& position : file.positions) {
    ASSERT_TRUE(std::isfinite(position.amount) && !position.asset.empty());
    ASSERT_TRUE(position.price.value_or(1) > 0 && std::isfinite(position.value.value_or(0)));
    ASSERT_TRUE(position.currency.empty() || parse_price_unit(position.currency));
  }
  for (const auto& [currency, amount] : file.cash)
    ASSERT_TRUE(std::isfinite(amount) && (currency.empty() || parse_price_unit(currency)));
}

void check_holdings(const Table& table) {
  check_account(read_holdings(table));
}

void check_chosen_account(const Table& table) {
  for (const auto& [account, other] : read_holdings_rows(table, Contents::holdings, {}).accounts)
    check_account(read_holdings(table, {account}));
}

void check_open_orders(const Table& table) {
  check_account(read_open_orders(table, {}, ""));
}

void check_weights(const Table& table) {
  const Weights weights = read_weights(table);
  double total = weights.cash;
  for (const auto& [asset, weight] : weights.assets) total += weight;
  ASSERT_NEAR(total, 1, 1.001e-3);
}

void check_shape(const DatedTable& table) {
  ASSERT_EQ(table.values.size(), table.assets.size() * std::max<std::size_t>(table.dates.size(), 1));
  ASSERT_EQ(std::ranges::adjacent_find(table.dates, std::greater_equal<>()), table.dates.end());
  ASSERT_EQ(std::ranges::adjacent_find(table.assets, std::greater_equal<>()), table.assets.end());
  ASSERT_TRUE(std::ranges::none_of(table.values, [](double value) { return std::isinf(value); }));
}

void check_signal(const Table& table) {
  check_shape(read_signal(table));
}

void check_dated_weights(const Table& table) {
  const DatedTable weights = read_dated_weights(table);
  ASSERT_NO_FATAL_FAILURE(check_shape(weights));
  ASSERT_EQ(weights.cash.size(), std::max<std::size_t>(weights.dates.size(), 1));
  for (std::size_t row = 0; row < weights.cash.size(); ++row) {
    double total = weights.cash[row];
    for (const double weight : std::span(weights.values).subspan(row * weights.assets.size(), weights.assets.size()))
      total += std::isnan(weight) ? 0 : weight;
    ASSERT_NEAR(total, 1, 1.001e-3);
  }
}

void check_quotes(const Table& table) {
  for (const auto& [asset, stated] : read_quotes(table, Date()).quotes) ASSERT_TRUE(std::isfinite(stated.price));
}

void check_values(const Table& table) {
  for (const auto& [asset, value] : read_named_values(table, {"price"})) ASSERT_TRUE(std::isfinite(value));
}

void check_matrix(const Table& table) {
  const NamedMatrix matrix = read_matrix(table);
  ASSERT_EQ(matrix.values.size(), matrix.assets.size() * matrix.assets.size());
}

void check_portfolios(const Table& table) {
  for (const auto& assets : read_portfolios(table)) ASSERT_FALSE(assets.empty());
}

TEST(Readers, GiveSoundValuesOrANamedErrorForAnyText) {
  int accepted = 0;
  for (int seed = 0; seed < cases(10'000) && !HasFailure(); ++seed) {
    Random random(seed);
    const std::string text = mutated(random, kSeeds);
    SCOPED_TRACE(text);
    for (const auto check : {check_prices, check_holdings, check_values, check_matrix, check_portfolios}) {
      try {
        check(Table("f.csv", text));
        accepted += check == check_prices ? 1 : 0;
      } catch (const InvalidInput& error) {
        EXPECT_NE(std::string_view(error.what()).find("f.csv"), std::string_view::npos) << error.what();
      }
    }
  }
  EXPECT_GT(accepted, cases(500));
}

TEST(Readers, GiveSoundDatedTablesOrANamedErrorForAnyText) {
  std::vector<std::string> seeds = {
      "Model\ndate,A,B,cash,Total\n2024-02-29,60,30,10,100\n2024-01-31,100,,,100\nThe end\n",
      "Datum;A;B\r\n;%;%\r\n31.01.2024;62,5;37,5\r\n29.02.2024;150 %;(50)\r\n",
      "ticker,date,note,Weight (%)\nA,1/31/2024,x,60\n7203,1/31/2024,,40\nA,2/29/2024,,100\n",
      "date,etf,value\n45322,A,0.5\n45322,B,0.5\n"};
  seeds.insert(seeds.end(), kSeeds.begin(), kSeeds.end());
  int accepted = 0;
  for (int seed = 0; seed < cases(10'000) && !HasFailure(); ++seed) {
    Random random(seed);
    const std::string text = mutated(random, seeds);
    SCOPED_TRACE(text);
    for (const auto check : {check_signal, check_dated_weights}) {
      try {
        check(Table("f.csv", text));
        accepted += check == check_dated_weights ? 1 : 0;
      } catch (const InvalidInput& error) {
        EXPECT_NE(std::string_view(error.what()).find("f.csv"), std::string_view::npos) << error.what();
      }
    }
  }
  EXPECT_GT(accepted, cases(200));
}

TEST(Readers, GiveSoundAccountsOrANamedErrorForAnyChangeToABrokersFile) {
  std::vector<std::string> seeds = {
      "Symbol,Action,Quantity,Filled,Price,Status\nA,Sell,100,0,9.5,Open\nB,Buy,50 Shares,20,Market,Partial\n",
      "Symbol,Bid,Ask,Currency\nA,10,10.5,GBp\nB,2,2,USD\n"};
  for (const char* name :
       {"schwab", "schwab_accounts", "ibkr_statement", "ibkr_flex", "fidelity_positions", "fidelity_statement",
        "vanguard", "etrade", "merrill", "merrill_download", "degiro", "degiro_older", "ishares", "spdr"}) {
    seeds.push_back(broker_file(name));
  }
  int accepted = 0;
  for (int seed = 0; seed < cases(1'000) && !HasFailure(); ++seed) {
    Random random(seed);
    const std::string text = mutated(random, seeds);
    SCOPED_TRACE(text);
    for (const auto check : {check_chosen_account, check_open_orders, check_weights, check_quotes}) {
      try {
        check(Table("f.csv", text));
        accepted += check == check_chosen_account ? 1 : 0;
      } catch (const InvalidInput& error) {
        EXPECT_NE(std::string_view(error.what()).find("f.csv"), std::string_view::npos) << error.what();
      }
    }
  }
  EXPECT_GT(accepted, cases(100));
}

}  // namespace
}  // namespace ballast::test

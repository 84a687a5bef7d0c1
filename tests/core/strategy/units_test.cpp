// Whole rebalances of accounts whose amounts are in several units, or state something twice.

#include <gmock/gmock.h>

#include "tests/support/currencies.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using strategy::RebalanceResult;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using trade::Account;
using trade::Holding;
using trade::Instrument;
using Shares = std::map<std::string, double>;

constexpr Date kLast = std::chrono::year(2023) / 12 / 29;

/// A euro buys 1.25 dollars, 0.8 pounds, 10 Hong Kong dollars or 125 yen. There is no rate for Canadian dollars.
const market::PriceHistory& stored() {
  static const market::PriceHistory history = [] {
    market::Change split = listed_in("", "SPLIT", ending_at(50));
    split.info.alerts = {{market::AlertKind::split, day("2023-11-01"), day("2023-11-03"), 0.5, false}};
    market::Change gilt = listed_in("GBP", "GILT", ending_at(95, 0.002));
    gilt.info.multiplier = 0.01;
    return history_of({listed_in("", "AAA", ending_at(100)),
                       listed_in("", "BBB", ending_at(100)),
                       listed_in("", "BOND", ending_at(99, 0.002)),
                       listed_in("", "CALL", ending_at(2.5)),
                       listed_in("", "COIN", ending_at(100, 0.06)),
                       listed_in("", "PENNY", ending_at(0.0132)),
                       listed_in("", "SP-B", ending_at(100)),
                       listed_in("", "BARE.L", ending_at(500)),
                       listed_in("", "OTHER.L", ending_at(80)),
                       listed_in("", "0005.HK", ending_at(60)),
                       listed_in("GBp", "A.L", ending_at(500)),
                       listed_in("GBp", "B.L", ending_at(2000)),
                       listed_in("USD", "US", ending_at(125)),
                       listed_in("HKD", "HK", ending_at(50)),
                       listed_in("CAD", "CA", ending_at(10)),
                       listed_in("CHF", "CH", ending_at(100, 0)),
                       split,
                       gilt,
                       rate_of("EURUSD", ending_at(1.25, 0)),
                       rate_of("EURGBP", ending_at(0.8, 0)),
                       rate_of("EURHKD", ending_at(10, 0)),
                       rate_of("EURJPY", ending_at(125, 0)),
                       rate_of("CHFEUR", ending_at(1))});
  }();
  return history;
}

strategy::RebalanceRequest ask(Account account, std::vector<std::string> assets = {}, const std::string& base = "") {
  return {.assets = std::move(assets),
          .as_of = kLast,
          .strategy = "equal-weight",
          .account = std::move(account),
          .currency = base};
}

RebalanceResult decide(const strategy::RebalanceRequest& request, const market::PriceHistory& history = stored()) {
  return strategy::rebalance(request, history, no_models);
}

RebalanceResult decide(Account account, std::vector<std::string> assets = {}, const std::string& base = "") {
  return decide(ask(std::move(account), std::move(assets), base));
}

/// The value of an account that holds only this, in fractional shares.
double worth(Holding holding, const std::string& base = "") {
  return decide({.holdings = {std::move(holding)}, .lot_shares = 0}, {}, base).account.value().value;
}

Shares orders(const RebalanceResult& result) {
  Shares shares;
  for (const trade::Order& order : result.execution.value().orders) shares[order.asset] = order.shares;
  return shares;
}

std::vector<std::string> conversions(const RebalanceResult& result) {
  std::vector<std::string> texts;
  for (const auto& [from, to] : result.execution.value().conversions)
    texts.push_back(std::format("{:.2f} {} to {:.2f} {}", from.amount, from.currency, to.amount, to.currency));
  return texts;
}

Holding row(const std::string& asset, double shares, std::optional<double> price, std::optional<double> value,
            Instrument instrument = Instrument::unspecified) {
  return {.asset = asset,
          .shares = shares,
          .price = price,
          .value = value,
          .instrument = instrument,
          .source = "h.csv, line 7"};
}

Holding in(const std::string& currency, Holding holding, const std::string& value_currency = "") {
  holding.currency = currency;
  holding.value_currency = value_currency;
  return holding;
}

template <class Amount>
concept Addable = requires(Amount one, Amount other) { one + other; };
static_assert(Addable<double> && !Addable<trade::Money>);

TEST(Units, ABondInPercentOfParAndAnOptionTakeTheMultiplierThatTheirValueShows) {
  const RebalanceResult result = decide(
      {.holdings = {row("AAA", 100, 100, 10'000), row("BOND", 10'000, 99, 9900, Instrument::bond)}, .cash = 100});
  EXPECT_DOUBLE_EQ(result.account.value().value, 20'000);
  EXPECT_EQ(orders(result), (Shares{{"BOND", 101}}));
  EXPECT_THAT(result.notes, Contains(HasSubstr("BOND has a multiplier of 0.01")));
  EXPECT_DOUBLE_EQ(worth(row("CALL", 4, 2.5, 1000, Instrument::option)), 1000);
  EXPECT_DOUBLE_EQ(worth(row("BOND", 10'000, {}, 9900, Instrument::bond)), 9900);
  EXPECT_DOUBLE_EQ(worth(row("GILT", 10'000, 95, {})), 9500);

  Holding stated = row("BOND", 10'000, 99, 9900, Instrument::bond);
  stated.multiplier = 1;
  EXPECT_DOUBLE_EQ(worth(stated), 9900);
  stated = row("GILT", 100, 95, {});
  stated.multiplier = 10;
  EXPECT_FAILS(worth(stated), "VALUE_MISMATCH", "declared one is 0.01");
  EXPECT_FAILS(worth(row("BOND", 10'000, 99, {}, Instrument::bond)), "UNKNOWN_MULTIPLIER", "line 7", "BOND");
}

TEST(Units, AnyOtherDisagreementBeyondOnePercentOrTheFilesRoundingIsRefusedWithItsSource) {
  EXPECT_DOUBLE_EQ(worth(row("AAA", 100, 100, 10'090)), 10'000);
  for (const double value : {10'120.0, 100.0, 1e6, -10'000.0, 0.0})
    EXPECT_FAILS(worth(row("AAA", 100, 100, value)), "VALUE_MISMATCH", "h.csv, line 7", "AAA");
  EXPECT_FAILS(worth(row("BOND", 10'000, 99, 99'000, Instrument::bond)), "VALUE_MISMATCH", "line 7");
  EXPECT_DOUBLE_EQ(worth(row("PENNY", 10'000, 0.01, 132)), 132);
  EXPECT_DOUBLE_EQ(worth(row("PENNY", 1000, {}, 13)), 13.2);
  EXPECT_DOUBLE_EQ(worth(row("AAA", 0.014, 100, 1.44)), 1.4);
  EXPECT_DOUBLE_EQ(worth(row("AAA", 100, {}, 10'300)), 10'000);
  for (const double value : {20'000.0, 100.0, -10'000.0})
    EXPECT_FAILS(worth(row("AAA", 100, {}, value)), "PRICE_MISMATCH", "line 7", "AAA");
}

TEST(Units, PenceAreHundredthsOfThePoundsThatTheCashIsIn) {
  const RebalanceResult result =
      decide({.holdings = {row("A.L", 1000, 500, 5000), row("B.L", 250, 2000, 5000)}, .cash = 10'000});
  EXPECT_EQ(result.currencies.base, "GBP");
  EXPECT_DOUBLE_EQ(result.account.value().value, 20'000);
  EXPECT_EQ(orders(result), (Shares{{"A.L", 1000}, {"B.L", 250}}));
  EXPECT_EQ(result.execution.value().orders[0].price, 500);
  EXPECT_THAT(result.notes, Contains(HasSubstr("A.L (GBp)")));
  for (const char* asset : {"A.L", "BARE.L"}) {
    for (const Holding& holding :
         {row(asset, 1000, 500, 5000), row(asset, 1000, {}, 5000), in("GBP", row(asset, 1000, 5, 5000)),
          in("GBP", row(asset, 1000, 500, 5000)), in("GBX", row(asset, 1000, 500, 500'000), "GBX"),
          in("GBp", row(asset, 1000, 500, 5000)), in("GBp", row(asset, 1000, 500, {}))}) {
      EXPECT_DOUBLE_EQ(worth(holding), 5000) << asset << holding.currency << holding.price.value_or(0);
    }
  }
  EXPECT_FAILS(worth(row("A.L", 10, 500, 5000)), "PRICE_MISMATCH", "A.L");
  EXPECT_FAILS(decide({.holdings = {in("GBp", row("A.L", 10, 500, 5000)), in("GBp", row("B.L", 250, 2000, 5000))}}),
               "VALUE_MISMATCH", "hundredfold");
  EXPECT_FAILS(decide({.holdings = {row("BARE.L", 1000, 500, 5000)}}, {"BARE.L", "OTHER.L"}), "UNDECLARED_CURRENCY",
               "OTHER.L", "GBp");
}

TEST(Units, AnInflationLinkedBondAndAFutureKeepTheirValue) {
  const RebalanceResult result = decide(
      {.holdings = {row("AAA", 100, 100, 10'000), row("BOND", 10'000, 99, 11'880, Instrument::inflation_linked_bond),
                    row("ESH4", 1, 4800, -250, Instrument::future)}});
  EXPECT_DOUBLE_EQ(result.account.value().value, 21'880);
  EXPECT_EQ(result.account.value().kept.at(0).value, -250);
  EXPECT_THAT(result.notes, Contains(HasSubstr("BOND is inflation-linked")));
  EXPECT_THAT(result.notes, Contains(HasSubstr("ESH4 at -250.00")));
  EXPECT_FAILS(worth(row("BOND", 10'000, 99, 118'800, Instrument::inflation_linked_bond)), "VALUE_MISMATCH", "BOND");
  EXPECT_FAILS(decide({.holdings = {row("AAA", 1, 100, 5, Instrument::future)}, .cash = 1e4}, {"AAA"}), "NOT_AN_ASSET");
}

TEST(Units, AHoldingWithNoPricesCanBeKeptAtItsValueUnlessItIsMisspelt) {
  Account account{.holdings = {row("AAA", 100, 100, 10'000), row("XYZ 240119C50", 2, 3, 600, Instrument::option)}};
  EXPECT_FAILS(decide(account), "UNKNOWN_ASSET", "XYZ", "keep");
  account.outside = trade::Outside::keep;
  for (const auto& assets : {std::vector<std::string>(), std::vector<std::string>{"AAA"}}) {
    const RebalanceResult result = decide(account, assets);
    EXPECT_EQ(result.account.value().value, 10'000);
    EXPECT_EQ(result.account.value().kept.at(0).value, 600);
  }
  account.holdings[1] = {"SP.B", 100};
  EXPECT_FAILS(decide(account), "UNKNOWN_ASSET", "did you mean 'SP-B'");
  EXPECT_FAILS(decide(account, {"AAA", "SP-B"}), "UNKNOWN_ASSET", "did you mean 'SP-B'");
  account.outside = trade::Outside::refuse;
  EXPECT_FAILS(decide(account), "UNKNOWN_ASSET", "did you mean 'SP-B'");
}

TEST(Currencies, OrdersAreInTheListingsOwnUnitAndTheConversionsPayForThem) {
  const RebalanceResult result =
      decide({.cash = 28'000, .cash_by_currency = {{"USD", 2500}}}, {"A.L", "HK", "US"}, "EUR");
  EXPECT_DOUBLE_EQ(result.account.value().value, 30'000);
  EXPECT_EQ(orders(result), (Shares{{"A.L", 1600}, {"HK", 2000}, {"US", 100}}));
  EXPECT_THAT(conversions(result),
              testing::UnorderedElementsAre("10000.00 EUR to 8000.00 GBP", "10000.00 EUR to 100000.00 HKD",
                                            "8000.00 EUR to 10000.00 USD"));
  // The proceeds of a sale pay for a purchase in a third currency, and for a withdrawal in the base.
  EXPECT_THAT(conversions(decide({.holdings = {{"US", 300}}, .deposit = -10'000}, {"HK", "US"}, "EUR")),
              testing::UnorderedElementsAre("12500.00 USD to 100000.00 HKD", "12500.00 USD to 10000.00 EUR"));
  EXPECT_THAT(conversions(decide({.cash_by_currency = {{"USD", 12'500}}}, {"US"}, "EUR")), IsEmpty());
}

TEST(Currencies, RiskAndLimitsInMoneyAreInTheBase) {
  EXPECT_EQ(decide({.cash = 1e4}, {"CH"}).volatility_after, 0);
  EXPECT_NEAR(decide({.cash = 1e4}, {"CH"}, "EUR").volatility_after, 0.2, 0.02);
  EXPECT_EQ(orders(decide({.cash = 1000, .cash_buffer = 500}, {"HK"}, "EUR")), (Shares{{"HK", 100}}));
  EXPECT_THAT(orders(decide({.holdings = {{"HK", 2000}}, .cash = 90, .min_trade_value = 100}, {}, "EUR")), IsEmpty());
  const Account ordered{.open_orders = {in("GBP", {"A.L", 800, 5})}, .cash = 10'000};
  EXPECT_EQ(orders(decide(ordered, {"A.L"}, "EUR")), (Shares{{"A.L", 800}}));
}

TEST(Currencies, AValueMayBeInTheListingsCurrencyOrTheBaseUnlessItSaysWhich) {
  EXPECT_DOUBLE_EQ(worth(row("US", 100, 125, 12'500), "EUR"), 10'000);
  EXPECT_DOUBLE_EQ(worth(row("US", 100, 125, 10'000), "EUR"), 10'000);
  EXPECT_DOUBLE_EQ(worth(in("USD", row("US", 100, 125, 8000), "GBP")), 12'500);
  EXPECT_FAILS(worth(in("USD", row("US", 100, 125, 12'500), "EUR"), "EUR"), "VALUE_MISMATCH", "10000.00 EUR");
}

TEST(Currencies, CashThatNamesNoneIsInDoubtBesideValuesThatAreAllForeign) {
  const auto value = [](std::optional<double> stated, const std::string& base) {
    return decide({.holdings = {row("US", 100, 125, stated)}, .cash_by_currency = {{"", 1000}}}, {}, base)
        .account.value()
        .value;
  };
  EXPECT_FAILS(value(12'500, "EUR"), "UNDECLARED_CURRENCY", "cash of 1000.00", "USD", "EUR");
  EXPECT_DOUBLE_EQ(value(12'500, "USD"), 13'500);
  EXPECT_DOUBLE_EQ(value(10'000, "EUR"), 11'000);
  EXPECT_DOUBLE_EQ(value({}, "EUR"), 11'000);
}

TEST(Currencies, TheHoldingsMayStateAnUndeclaredCurrencyButNotContradictADeclaredOne) {
  Account account{.holdings = {in("USD", {"AAA", 100})}, .cash_by_currency = {{"JPY", 1e6}, {"USD", 1000}}};
  EXPECT_EQ(orders(decide(account)), (Shares{{"AAA", 110}}));
  EXPECT_THAT(conversions(decide(account)), testing::ElementsAre("1000000.00 JPY to 10000.00 USD"));
  EXPECT_FAILS(decide(account, {"AAA", "BBB"}), "UNDECLARED_CURRENCY", "BBB", "JPY");
  account.cash_by_currency.erase("JPY");
  EXPECT_EQ(decide(account, {"AAA", "BBB"}).account.value().value, 11'000);

  account = {.holdings = {in("USD", {"AAA", 100}), in("CAD", {"BBB", 100})}};
  EXPECT_FAILS(decide({.holdings = {in("CAD", {"AAA", 100})}}, {"AAA", "BBB"}), "UNDECLARED_CURRENCY", "BBB", "CAD");
  EXPECT_FAILS(decide(account), "MIXED_CURRENCIES", "CAD", "exchange rates");
  EXPECT_FAILS(decide(account, {}, "USD"), "NO_EXCHANGE_RATE", "CADUSD");
  EXPECT_FAILS(worth(in("EUR", row("US", 1, 125, 125))), "CURRENCY_MISMATCH", "line 7", "EUR", "USD");
  EXPECT_FAILS(worth(in("dollars", {"US", 1})), "INVALID_CURRENCY", "dollars");
}

TEST(Currencies, NothingIsAddedAcrossThem) {
  EXPECT_EQ(orders(decide({.cash_by_currency = {{"CAD", 1000}}}, {"AAA"})), (Shares{{"AAA", 10}}));
  EXPECT_FAILS(decide({.cash_by_currency = {{"EUR", 1}, {"USD", 1}}}, {"AAA"}), "UNDECLARED_CURRENCY", "EUR", "USD");
  EXPECT_FAILS(decide({.cash_by_currency = {{"CAD", 1000}}}, {"US"}), "NO_EXCHANGE_RATE", "CADUSD");
  const auto selling = [](const char* asset) {
    return Account{.holdings = {{asset, 1000}}, .outside = trade::Outside::sell};
  };
  EXPECT_EQ(orders(decide(selling("HK"), {"US"}, "USD")), (Shares{{"HK", -1000}, {"US", 50}}));
  EXPECT_FAILS(decide(selling("HK"), {"US"}), "MIXED_CURRENCIES", "HKD");
  EXPECT_FAILS(decide(selling("CA"), {"US"}, "USD"), "NO_EXCHANGE_RATE", "CADUSD");
  EXPECT_FAILS(decide(selling("AAA"), {"US"}), "UNDECLARED_CURRENCY", "AAA");
  EXPECT_FAILS(decide(selling("0005.HK"), {"AAA"}), "UNDECLARED_CURRENCY", "HKD");
}

TEST(Currencies, AStaleRateOrOneWithTooLittleHistoryIsRefusedByName) {
  const auto with_rates = [](std::ptrdiff_t first, std::ptrdiff_t end) {
    const std::vector<market::Row> rows = ending_at(1.25);
    return history_of(
        {listed_in("USD", "US", ending_at(125)), rate_of("EURUSD", {rows.begin() + first, rows.begin() + end})});
  };
  strategy::RebalanceRequest request = ask({.cash = 1000}, {"US"}, "EUR");
  EXPECT_FAILS(decide(request, with_rates(0, 55)), "STALE_EXCHANGE_RATE", "USDEUR", "2023-12-22");
  EXPECT_FAILS(decide(request, with_rates(59, 60)), "NO_EXCHANGE_RATE", "USDEUR", "too few");
  EXPECT_THAT(decide(request, with_rates(30, 60)).notes, Contains(HasSubstr("rates are missing: USDEUR")));
  request.strategy = "target";
  give_target(request);
  EXPECT_EQ(orders(decide(request, with_rates(59, 60))), (Shares{{"US", 10}}));
}

TEST(Prices, AQuoteMustBeWithinWhatTheAssetCouldHaveMovedOrBeConfirmed) {
  const auto bought = [](const std::string& asset, double price, std::set<std::string> confirmed = {}) {
    return orders(decide({.cash = 1e4, .quotes = {{asset, price}}, .confirmed_assets = std::move(confirmed)}, {asset}));
  };
  EXPECT_EQ(bought("AAA", 92), (Shares{{"AAA", 108}}));
  EXPECT_EQ(bought("COIN", 125), (Shares{{"COIN", 80}}));
  for (const double price : {1.5, 50.0, 125.0, 1e4})
    EXPECT_FAILS(bought("AAA", price), "PRICE_MISMATCH", "quote for AAA", "2023-12-29 is 100");
  EXPECT_FAILS(bought("BOND", 91), "PRICE_MISMATCH", "BOND");
  EXPECT_EQ(bought("AAA", 50, {"AAA"}), (Shares{{"AAA", 200}}));

  Account account{.cash = 1000, .quotes = {{"A.L", 5}}};
  EXPECT_FAILS(decide(account, {"A.L"}), "PRICE_MISMATCH", "A.L");
  account.quote_currencies = {{"A.L", "GBP"}};
  EXPECT_EQ(orders(decide(account, {"A.L"})), (Shares{{"A.L", 200}}));
  account.quote_currencies = {{"A.L", "USD"}};
  EXPECT_FAILS(decide(account, {"A.L"}), "CURRENCY_MISMATCH", "A.L");
}

TEST(Prices, APriceInTheOtherUnitIsNamedAndCannotBeConfirmed) {
  Account account{.cash = 1000, .quotes = {{"A.L", 4.9}}, .confirmed_assets = {"A.L"}};
  EXPECT_FAILS(decide(account, {"A.L"}), "PRICE_MISMATCH", "a hundredth", "in GBP and the stored prices are in GBp");
  account.quotes = {{"A.L", 500}};
  account.quote_currencies = {{"A.L", "GBP"}};
  EXPECT_FAILS(decide(account, {"A.L"}), "PRICE_MISMATCH", "500 GBP", "a hundred times");
  account = {.open_orders = {row("A.L", 100, 5, {})}, .cash = 1000, .confirmed_assets = {"A.L"}};
  EXPECT_FAILS(decide(account), "PRICE_MISMATCH", "line 7", "open order", "GBp");
  account.open_orders[0].currency = "GBP";
  EXPECT_EQ(orders(decide(account)), (Shares{{"A.L", 100}}));
}

TEST(Units, ABondInPoundsHasItsMultiplierAndNoConfirmationOverrulesARowsValue) {
  const auto history = history_of({listed_in("GBP", "T32", ending_at(93, 0.002))});
  const auto value = [&](Instrument instrument, std::optional<double> price) {
    return decide(ask({.holdings = {in("GBP", row("T32", 1000, price, 930, instrument))}, .confirmed_assets = {"T32"}}),
                  history)
        .account.value()
        .value;
  };
  for (const auto price : {std::optional(93.0), std::optional<double>()}) {
    EXPECT_DOUBLE_EQ(value(Instrument::bond, price), 930);
    EXPECT_FAILS(value(Instrument::share, price), "PRICE_MISMATCH", "line 7", "930.00", "a hundred times");
  }
  Account split{.holdings = {row("AAA", 1000, 1, 1000)}, .confirmed_assets = {"AAA"}};
  EXPECT_FAILS(decide(split), "PRICE_MISMATCH", "a hundred times");
  split.quotes = {{"AAA", 1}};
  EXPECT_DOUBLE_EQ(decide(split).account.value().value, 1000);
}

TEST(OpenSales, MayExceedAHoldingOnlyWhereItMayBeShortOrInAReplay) {
  Account account{.holdings = {{"AAA", 30}}, .open_orders = {{"AAA", -30}}, .cash = 1000};
  EXPECT_EQ(orders(decide(account)), (Shares{{"AAA", 40}}));
  account.open_orders.push_back(row("AAA", -10, {}, {}));
  strategy::RebalanceRequest request = ask(account);
  EXPECT_FAILS(decide(request), "OPEN_SALES_EXCEED_HOLDING", "line 7", "sell 40 shares", "30 are held");
  request.replay = true;
  EXPECT_EQ(orders(decide(request)), (Shares{{"AAA", 50}}));
  request.replay = false;
  request.mandate.assets = {{.asset = "AAA", .min_weight = -0.5}};
  EXPECT_EQ(orders(decide(request)), (Shares{{"AAA", 50}}));
}

TEST(Currencies, MonthsThatMayBeDatedAtTheirStartAreAskedAboutBeforeTheyAreConverted) {
  const auto bought = [](market::Dating dating, const std::string& base) {
    std::vector<market::Row> rows;
    for (int month = -23; month <= 0; ++month)
      rows.push_back({month_end(kLast, month - 1) + Days(1), 125.0 + month % 2, NAN});
    market::Change months = listed_in("USD", "US", rows);
    months.info.frequency = market::Frequency::monthly;
    months.info.dating = dating;
    const auto rates = weekdays(day("2021-12-27"), std::vector(525, 1.25));
    return orders(decide(ask({.cash = 1000}, {"US"}, base), history_of({months, rate_of("EURUSD", rates)})));
  };
  EXPECT_FAILS(bought(market::Dating::unstated, "EUR"), "AMBIGUOUS_DATES", "converted to EUR", "2023-12-01");
  EXPECT_EQ(bought(market::Dating::unstated, "USD"), (Shares{{"US", 8}}));
  EXPECT_EQ(bought(market::Dating::day_of_price, "EUR"), (Shares{{"US", 10}}));
}

TEST(Prices, ALimitMayLieFurtherOffThanAQuote) {
  EXPECT_EQ(orders(decide({.open_orders = {{"AAA", 10, 75}}, .cash = 1000})), (Shares{{"AAA", 2}}));
  EXPECT_FAILS(decide({.open_orders = {row("AAA", 10, 50, {})}, .cash = 1000}), "PRICE_MISMATCH", "line 7",
               "open order");
}

TEST(Prices, SharesSoonAfterASplitNeedAPriceAValueADateOrAConfirmation) {
  const auto value = [](Holding holding, const char* date = nullptr, const char* as_of = "2023-12-15") {
    strategy::RebalanceRequest request = ask({.holdings = {std::move(holding)}});
    request.as_of = day(as_of);
    if (date != nullptr) request.account.value().holdings_date = day(date);
    return decide(request).account.value().value;
  };
  const Holding bare = row("SPLIT", 200, {}, {});
  EXPECT_FAILS(value(bare), "SPLIT_SUSPECTED", "line 7", "2 for 1", "may have been counted before");
  EXPECT_FAILS(value(bare, "2023-11-02"), "SPLIT_SUSPECTED", "may have been");
  EXPECT_EQ(value(bare, "2023-11-03"), 10'000);
  EXPECT_EQ(value(row("SPLIT", 200, 51, {})), 10'000);
  EXPECT_EQ(value(row("SPLIT", 200, {}, 10'100)), 10'000);
  EXPECT_EQ(value(bare, nullptr, "2023-12-19"), 10'000);
  EXPECT_FAILS(value(row("SPLIT", 100, 100, 10'000)), "SPLIT_SUSPECTED", "from before");
  EXPECT_FAILS(value(bare, "2023-10-31", "2023-12-29"), "SPLIT_SUSPECTED", "counted before that, on 2023-10-31");
  strategy::RebalanceRequest confirmed = ask({.holdings = {bare}, .confirmed_assets = {"SPLIT"}});
  confirmed.as_of = day("2023-12-15");
  EXPECT_EQ(decide(confirmed).account.value().value, 10'000);
}

TEST(Replay, AnswersWhatWasAnsweredBeforeItsUnitsAndPricesWereCompared) {
  strategy::RebalanceRequest request = ask({.cash = 1000, .quotes = {{"AAA", 10}}}, {"AAA", "US"});
  request.replay = true;
  EXPECT_EQ(orders(decide(request)), (Shares{{"AAA", 50}, {"US", 4}}));
}

TEST(Rebalance, DoesNotCallTheBoundOnATrackedMemberALimitThatBinds) {
  strategy::RebalanceRequest request = ask({.cash = 1e4}, {"AAA", "BBB"});
  request.mandate.benchmark = {{"COIN", 1}};
  request.mandate.assets = {{.asset = "AAA", .max_weight = 0.4}};
  EXPECT_THAT(decide(request).binding, testing::ElementsAre("max_weight of AAA (40%)"));
}

TEST(Rebalance, NamesAnAssetWhoseAppendedDaysMayLackADividend) {
  market::Change appended = listed_in("", "AAA", ending_at(100));
  appended.info.alerts = {{market::AlertKind::unadjusted, day("2023-12-20"), kLast, 1, false}};
  strategy::RebalanceRequest request = ask({.cash = 1000}, {"AAA"});
  EXPECT_THAT(decide(request, history_of({appended})).notes, Contains(HasSubstr("dividends: AAA (on days appended")));
  request.as_of = day("2023-12-19");
  EXPECT_THAT(decide(request, history_of({appended})).notes, IsEmpty());
}

}  // namespace
}  // namespace ballast::test

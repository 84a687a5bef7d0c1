#include "core/trade/order_check.h"

#include <gmock/gmock.h>

#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// A and B are the universe, and every share costs 100.
std::vector<std::string> breaches(const trade::Account& account, const std::vector<trade::Holding>& orders,
                                  const mandate::Mandate& rules = {}) {
  const std::vector<std::string> universe = {"A", "B"};
  return trade::breaches({account,
                          rules,
                          {},
                          universe,
                          {{"A", 100}, {"B", 100}, {"OUT", 100}},
                          forecast::RiskModel(Matrix::Identity(2, 2))},
                         orders);
}

TEST(OrderCheck, CountsDepositsOpenOrdersAndCostsAgainstTheCash) {
  const trade::Account account{.open_orders = {{"A", 2, 50}}, .cash = 600, .deposit = 500};
  EXPECT_THAT(breaches(account, {{"B", 10}}), IsEmpty());
  EXPECT_THAT(breaches(account, {{"B", 11}}), Contains("the cash to be kept"));
  EXPECT_THAT(breaches(account, {{"B", 10}}, {.assets = {{"B", {}, {}, 1}}}), Contains("the cash to be kept"));
  EXPECT_THAT(breaches({.cash = 1000, .cash_buffer = 101}, {{"A", 9}}), ElementsAre("the cash to be kept"));
}

TEST(OrderCheck, PrefersTheCallersQuoteToThePriceThatItIsGiven) {
  EXPECT_THAT(breaches({.cash = 1000, .quotes = {{"A", 200}}}, {{"A", 6}}), Contains("the cash to be kept"));
}

TEST(OrderCheck, MeasuresWeightsOnTheAccountAfterCosts) {
  EXPECT_THAT(breaches({.cash = 1000}, {{"A", 5}}, {.max_weight = 0.5}), IsEmpty());
  EXPECT_THAT(breaches({.cash = 1000}, {{"A", 5}}, {.max_weight = 0.5, .cost_bps = 1}), ElementsAre("max_weight of A"));
}

TEST(OrderCheck, HoldsOrdersToBoardLotsAndTheMinimumUnlessTheyCloseAPosition) {
  const trade::Account account{.holdings = {{"A", 3}}, .cash = 1e4, .lot_shares = 10, .min_trade_value = 2000};
  EXPECT_THAT(breaches(account, {{"A", -3}, {"B", 20}}), IsEmpty());
  EXPECT_THAT(breaches(account, {{"B", 25}}), ElementsAre("the board lot of B"));
  EXPECT_THAT(breaches(account, {{"B", 10}}), ElementsAre("the minimum trade in B"));
}

TEST(OrderCheck, RequiresAnOutsideHoldingToBeSoldWholeOrLeftAlone) {
  trade::Account account{.holdings = {{"OUT", 10}}, .cash = 100, .outside = trade::Outside::sell};
  EXPECT_THAT(breaches(account, {{"OUT", -10}, {"A", 11}}), IsEmpty());
  EXPECT_THAT(breaches(account, {{"OUT", -9}}), ElementsAre("the holding of OUT outside the universe"));
  account.outside = trade::Outside::keep;
  EXPECT_THAT(breaches(account, {{"A", 1}}), IsEmpty());
  EXPECT_THAT(breaches(account, {{"OUT", -10}}), ElementsAre("no order may be in OUT"));
}

TEST(OrderCheck, ReadsDeclaredUnitsAfreshAndComparesTheRestWithTheHoldingsOwnValues) {
  const market::PriceHistory history = market::PriceHistory().with(
      1, {{.info = {.id = 1, .name = "A", .currency = "GBp"}, .rows = weekdays(day("2024-01-29"), {100})}});
  const trade::Account account{.holdings = {{.asset = "B", .shares = 1000, .value = 1000}}, .cash = 1000};
  const std::vector<std::string> universe = {"A", "B"};
  // A dollar account buys 100 of A at 100 pence, with a pound at two dollars.
  const auto faults = [&](double size_of_a, double multiplier_of_b, const std::vector<trade::Conversion>& conversions,
                          double cash_after) {
    const std::map<std::string, trade::Listing> listings = {{"A", {{"GBP", size_of_a}}},
                                                            {"B", {{"USD"}, "USD", multiplier_of_b}}};
    const trade::BaseCurrency base{"USD", {{"GBP", {2}}}};
    const trade::UnitCheck units{history, listings, base, conversions, cash_after};
    return trade::breaches(
        {account, {}, {}, universe, {{"A", 100}, {"B", 100}}, forecast::RiskModel(Matrix::Identity(2, 2)), 0, &units},
        std::vector<trade::Holding>{{"A", 100}});
  };
  const trade::Conversion fair{{200, "USD"}, {100, "GBP"}};
  EXPECT_THAT(faults(0.01, 0.01, {fair}, 800), IsEmpty());
  EXPECT_THAT(faults(0.01, 0.01, {}, 800), ElementsAre("the cash in GBP"));
  EXPECT_THAT(faults(0.01, 0.01, {{{100, "USD"}, {100, "GBP"}}}, 800), ElementsAre("the cash that is reported"));
  EXPECT_THAT(faults(0.0001, 0.01, {fair}, 998), ElementsAre("the cash that is reported"));
  EXPECT_THAT(faults(0.01, 1, {fair}, 800), ElementsAre("the unit of B"));
}

}  // namespace
}  // namespace ballast::test

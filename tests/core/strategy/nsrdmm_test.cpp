// The default strategy's policy, with learning off: what it counts as cash, and how it steers a target.

#include "tests/support/funds.h"

namespace ballast::test {
namespace {

using strategy::RebalanceRequest;
using strategy::RebalanceResult;

RebalanceResult decide(const RebalanceRequest& request, const market::PriceHistory& history) {
  return strategy::rebalance(request, history, no_models);
}

const market::PriceHistory& calm() {
  static const market::PriceHistory history = funds();
  return history;
}

const market::PriceHistory& stormy() {
  static const market::PriceHistory history = funds({storm_now()});
  return history;
}

TEST(CashLike, ABillFundTakesNoShareOfTheRisk) {
  const RebalanceResult result = decide(unlearned({"BILL", "BOND", "STOCK"}), calm());
  EXPECT_TRUE(near(result.risk_contributions, vector_of({0, 0.5, 0.5}), 1e-9));
  EXPECT_TRUE(near(result.weights, vector_of({0, 16.0 / 21, 5.0 / 21}), 1e-9));
  EXPECT_THAT(result.notes, has_note("Cash-like, so given no share of the risk: BILL."));
}

TEST(CashLike, APriceThatNeverMovesIsCashToo) {
  const auto history =
      with_series(calm(), "FLAT", compound(exchange_days(), Vector::Zero(std::ssize(exchange_days()))));
  RebalanceRequest request = unlearned({"BOND", "FLAT", "STOCK"});
  EXPECT_TRUE(near(decide(request, history).weights, vector_of({16.0 / 21, 0, 5.0 / 21}), 1e-9));
  request.mandate.max_weight = 0.4;
  EXPECT_NEAR(decide(request, history).weights[0], 0.4, 1e-9);
  EXPECT_TRUE(near(decide(unlearned({"BILL", "FLAT"}), history).weights, vector_of({0.5, 0.5}), 1e-12));
}

TEST(CashLike, AFloorOnItIsAReserveAndMinCashStaysMoney) {
  RebalanceRequest request = unlearned({"BILL", "BOND", "STOCK"});
  request.mandate = {.assets = {{.asset = "BILL", .min_weight = 0.11}}, .min_cash = 0.05};
  EXPECT_TRUE(near(decide(request, calm()).weights, vector_of({0.11, 0.64, 0.2}), 1e-9));
  request.mandate = {.frozen = {"BILL"}};
  request.held_weights = {{"BILL", 0.16}};
  EXPECT_TRUE(near(decide(request, calm()).weights, vector_of({0.16, 0.64, 0.2}), 1e-9));
}

TEST(CashLike, ItTakesWhatTheLimitsKeepOutOfTheOthers) {
  RebalanceRequest request = unlearned({"BILL", "BOND", "STOCK"});
  request.mandate.max_weight = 0.5;
  EXPECT_TRUE(near(decide(request, calm()).weights, vector_of({0.5 - 5.0 / 21, 0.5, 5.0 / 21}), 0.01));
}

TEST(CashLike, AHoldingOfItIsInvestedAtOnceAndThatIsSaidFirst) {
  RebalanceRequest request = unlearned({"BILL", "BOND", "STOCK"});
  request.held_weights = {{"BILL", 0.79}, {"BOND", 0.16}, {"STOCK", 0.05}};
  const RebalanceResult result = decide(request, calm());
  EXPECT_TRUE(near(result.weights, result.ideal, 1e-9));
  ASSERT_TRUE(result.large_trade);
  EXPECT_EQ(result.notes.front(),
            "This trades 158% of the account, in buys plus sells, mainly because nsrdmm counts BILL as cash, and "
            "invests it.");
}

// The fund hedges the stocks, so that any budget at all would give it a large weight.
TEST(CashLike, NoWeightJumpsAsAFundGrowsTooRiskyToBeCash) {
  const std::vector<Date> dates = exchange_days(0, 8);
  const Vector returns = 0.8 * shocks(dates.size(), 1, 9) - 0.6 * shocks(dates.size(), 1, 3);
  Vector last;
  for (int step = 0; step <= 50; ++step) {
    const auto history = with_series(calm(), "SHORT", compound(dates, (0.011 + 0.0002 * step) * returns));
    const RebalanceResult result = decide(unlearned({"BOND", "SHORT", "STOCK"}), history);
    EXPECT_TRUE(step == 0 ? result.weights[1] == 0 : near(result.weights, last, 0.025)) << step;
    last = result.weights;
    if (step == 45) continue;  // Its volatility is the threshold itself, to within sampling error.
    EXPECT_EQ(near(result.risk_contributions, Vector::Constant(3, 1.0 / 3), 1e-9), step > 45) << step;
  }
}

TEST(RiskBudgets, AreObeyedByAllButCash) {
  RebalanceRequest request = unlearned({"BILL", "BOND", "GOLD", "STOCK"});
  request.mandate.risk_budgets = {{"BILL", 1}, {"BOND", 1}, {"GOLD", 0}, {"STOCK", 3}};
  const RebalanceResult result = decide(request, calm());
  EXPECT_TRUE(near(result.risk_contributions, vector_of({0, 0.25, 0, 0.75}), 1e-9));
  EXPECT_THAT(result.notes, ::testing::Not(has_note("had no effect")));
  request.mandate.risk_budgets["BILL"] = 0;
  request.mandate.max_weight = 0.5;
  request.held_weights = {{"BOND", 0.5}, {"GOLD", 0.05}, {"STOCK", 0.45}};
  EXPECT_TRUE(near(decide(request, calm()).weights, vector_of({0, 0.5, 0, 0.5}), 1e-9));
}

RebalanceRequest sixty_forty() {
  return unlearned({}, {{{"BOND", 0.4}, {"STOCK", 0.6}}});
}

TEST(Steering, InUsualTimesItGivesTheOrdersOfTheStrategyTarget) {
  for (const mandate::Mandate& mandate :
       {mandate::Mandate{.cost_bps = 20}, {.no_trade_band = 0.01}, {.max_weight = 0.55}, {.max_traded = 0.02}}) {
    RebalanceRequest request = sixty_forty();
    request.mandate = mandate;
    request.account = account_worth({{"BOND", 37'000}, {"STOCK", 63'000}});
    const RebalanceResult steered = decide(request, calm());
    EXPECT_THAT(steered.notes, has_note("so it is held as it is"));
    request.strategy = "target";
    EXPECT_EQ(steered.shares_after, decide(request, calm()).shares_after);
    EXPECT_NE(steered.shares_after, steered.shares_before);
  }
}

// Every return of STOCK has the same size, so its usual volatility counts as 1.25 x 16% = 20%.
TEST(Steering, TheCutGrowsWithTheForecastVarianceUpToItsStatedMost) {
  const auto weight_at = [](double volatility, const std::string& settings = {}) {
    RebalanceRequest request = unlearned({}, {{{"STOCK", 1}}});
    request.strategy += settings;
    request.beliefs.covariance = {{"STOCK"}, {volatility * volatility}};
    return decide(request, calm()).weights[0];
  };
  EXPECT_EQ(weight_at(0.239), 1);
  EXPECT_NEAR(weight_at(0.27), std::pow(0.24 / 0.27, 2), 1e-9);
  EXPECT_NEAR(weight_at(0.48), 0.6, 1e-12);
  EXPECT_NEAR(weight_at(0.48, ",max_cut=1"), 0.25, 1e-9);
  EXPECT_EQ(weight_at(0.48, ",max_cut=0"), 1);
}

TEST(Steering, MovesToTheSaferAssetsAndThenToCashOrBills) {
  const auto steered = [](const strategy::ModelPortfolio& target, const std::vector<std::string>& assets = {}) {
    return decide(unlearned(assets, target), stormy()).weights;
  };
  EXPECT_TRUE(near(steered(sixty_forty().target), vector_of({0.64, 0.36}), 1e-9));
  EXPECT_TRUE(near(steered({{{"BOND", 0.1}, {"STOCK", 0.9}}}), vector_of({0.2, 0.54}), 1e-9));
  EXPECT_TRUE(near(steered({{{"STOCK", 0.5}, {"WORLD", 0.5}}}), vector_of({0.3, 0.3}), 1e-9));
  EXPECT_TRUE(near(steered({{{"STOCK", 1}}}, {"BILL", "BOND", "STOCK"}), vector_of({0.4, 0, 0.6}), 1e-9));
  EXPECT_TRUE(near(steered({{{"BOND", 0.3}, {"STOCK", 0.5}}, 0.2}), vector_of({0.5, 0.3}), 1e-9));
  EXPECT_TRUE(near(steered({{{"STOCK", 1.3}, {"WORLD", -0.3}}}), vector_of({0.78, -0.18}), 1e-9));
  const RebalanceResult result = decide(unlearned({}, {{{"BOND", 0.1}, {"STOCK", 0.9}}}), stormy());
  EXPECT_THAT(result.notes, has_note("moves 36.0% of the account: 10.0% to safer assets and 26.0% to cash."));
  EXPECT_STREQ(forecast::stress_label(result.regime.value().stress.value()), "stressed");
}

TEST(Steering, WorksOnWeeklyAndMonthlyPrices) {
  for (const auto frequency : {market::Frequency::weekly, market::Frequency::monthly}) {
    EXPECT_TRUE(near(decide(sixty_forty(), funds({}, frequency)).weights, vector_of({0.4, 0.6}), 0));
    const auto history = funds({{day("2023-04-01"), kRiskDate, 5}}, frequency);
    EXPECT_TRUE(near(decide(sixty_forty(), history).weights, vector_of({0.64, 0.36}), 1e-9));
  }
}

TEST(Steering, AYoungStockFundDoesNotMakeTheUsualRiskThatOfBonds) {
  for (const char* first : {"2019-12-01", "2023-01-01"}) {
    auto rows = rows_of(calm(), "STOCK");
    std::erase_if(rows, [&](const market::Row& row) { return row.date < day(first); });
    const RebalanceResult young =
        decide(unlearned({}, {{{"BOND", 0.4}, {"YOUNG", 0.6}}}), with_series(calm(), "YOUNG", rows));
    EXPECT_TRUE(near(young.weights, vector_of({0.4, 0.6}), 0));
    EXPECT_NEAR(young.regime.value().stress.value(), decide(sixty_forty(), calm()).regime.value().stress.value(), 0.1);
  }
}

TEST(Steering, ALimitStopsTheMoveButDoesNotTurnItElsewhere) {
  const auto under = [](const mandate::Mandate& mandate, RebalanceRequest request = sixty_forty()) {
    request.mandate = mandate;
    request.held_weights = request.target.weights;
    return decide(request, stormy());
  };
  EXPECT_TRUE(near(under({.assets = {{.asset = "STOCK", .min_weight = 0.5}}}).weights, vector_of({0.5, 0.5}), 1e-6));
  EXPECT_TRUE(near(under({.do_not_buy = {"BOND"}}).weights, vector_of({0.4, 0.36}), 0.005));
  EXPECT_TRUE(near(under({.min_net = 1, .do_not_buy = {"BOND"}}).weights, vector_of({0.4, 0.6}), 1e-9));
  EXPECT_TRUE(near(under({.max_traded = 0.1}).weights, vector_of({0.45, 0.55}), 1e-9));
  const RebalanceResult stuck = under({.do_not_sell = {"STOCK"}});
  EXPECT_TRUE(near(stuck.weights, vector_of({0.4, 0.6}), 1e-9));
  EXPECT_THAT(stuck.notes, has_note("leave nothing to steer"));
  EXPECT_NEAR(under({.min_net = 0.9}, unlearned({}, {{{"STOCK", 1}}})).weights[0], 0.9, 1e-9);
}

TEST(Steering, CashThatItRaisedDoesNotLoosenTheCapOnTrading) {
  RebalanceRequest request = unlearned({}, {{{"STOCK", 1}}});
  request.mandate.max_traded = 0.05;
  request.account = account_worth({{"STOCK", 80'000}}, 20'000);
  EXPECT_NEAR(decide(request, stormy()).after[0], 0.75, 1e-7);
  EXPECT_NEAR(decide(request, calm()).after[0], 1, 1e-7);
}

TEST(Steering, CostsAndBandsHoldBackASmallMoveAndNotALargeOne) {
  for (const mandate::Mandate& mandate : {mandate::Mandate{.cost_bps = 30}, {.no_trade_band = 0.02}}) {
    RebalanceRequest request = sixty_forty();
    request.mandate = mandate;
    request.account = account_worth({{"BOND", 63'500}, {"STOCK", 36'500}});
    EXPECT_EQ(decide(request, stormy()).traded, 0);
    request.account = account_worth({{"BOND", 40'000}, {"STOCK", 60'000}});
    EXPECT_TRUE(near(decide(request, stormy()).after, vector_of({0.64, 0.36}), 0.02));
  }
}

TEST(Steering, UnderAnyMandateItAnswersIfTargetDoesAndTakesLessRiskWithinItsDistance) {
  const std::vector<std::string> assets = {"BILL", "BOND", "GOLD", "STOCK", "WORLD"};
  int steered = 0;
  for (int seed = 0; seed < cases(200) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto maybe = [&](double low, double high) {
      return random.uniform() < 0.25 ? std::optional(random.uniform(low, high)) : std::nullopt;
    };
    RebalanceRequest request = unlearned(assets, {.cash = maybe(0, 0.3).value_or(0)});
    const Vector wanted = Vector::NullaryExpr(5, [&] { return std::pow(random.uniform(), 2); });
    std::map<std::string, double> held;
    for (Index i = 0; i < 5; ++i) {
      request.target.weights[assets[i]] = (1 - request.target.cash) * wanted[i] / wanted.sum();
      held[assets[i]] = random.uniform(0, 1e5);
    }
    request.account = account_worth(held, random.uniform(0, 5e4));
    request.account->cash_buffer = maybe(0, 5e3).value_or(0);
    request.mandate = {.min_weight = maybe(0, 0.1),
                       .max_weight = maybe(0.25, 0.6),
                       .groups = {{"safe", {"BILL", "BOND"}, {}, maybe(0, 0.2), maybe(0.3, 0.6)}},
                       .min_cash = maybe(0, 0.1),
                       .min_net = maybe(0.6, 0.85),
                       .max_traded = maybe(0.05, 0.5),
                       .max_volatility = maybe(0.1, 0.25),
                       .cost_bps = maybe(1, 50),
                       .no_trade_band = maybe(0.01, 0.05)};
    if (maybe(0, 1)) request.mandate.frozen = random.sample(assets, 1);
    RebalanceRequest plain = request;
    plain.strategy = "target";
    std::optional<RebalanceResult> usual;
    try {
      usual = decide(plain, stormy());
    } catch (const Refused&) {
      continue;
    }
    const Vector ideal = decide(request, stormy()).ideal;
    const forecast::RiskModel risk = forecast::estimator("auto")->forecast({stormy().assets(assets), kRiskDate}).risk;
    // Frozen weights and a buffer are shares of what the costs leave, and those differ.
    EXPECT_LE(risk.annual_volatility(ideal), risk.annual_volatility(usual->ideal) + 1e-3);
    EXPECT_GE((ideal - 0.6 * usual->ideal).minCoeff(), -1e-3);
    steered += near(ideal, usual->ideal, 0.01) ? 0 : 1;
  }
  EXPECT_GT(steered, cases(100));
}

}  // namespace
}  // namespace ballast::test

// From a model portfolio, through bands and costs, to the target.

#include <gmock/gmock.h>

#include "tests/support/models.h"

namespace ballast::test {
namespace {

using strategy::RebalanceRequest;
using strategy::RebalanceResult;
using ::testing::Contains;
using ::testing::HasSubstr;

RebalanceResult decide(const RebalanceRequest& request, const market::PriceHistory& history = small_market()) {
  return strategy::rebalance(request, history, no_models);
}

/// An account of 100,000 before the deposit, in shares that cost 1, with these percentages held and wanted.
RebalanceRequest account_of(const std::vector<double>& held, const std::vector<double>& wanted,
                            const mandate::Mandate& mandate = {}, double deposit = 0) {
  RebalanceRequest request{.as_of = day("2023-06-30"), .strategy = "target", .mandate = mandate};
  trade::Account& account = request.account.emplace(trade::Account{.cash = 1e5, .deposit = deposit});
  request.target.cash = 1;
  const std::vector<std::string> assets = first_names(static_cast<int>(held.size()));
  for (std::size_t i = 0; i < assets.size(); ++i) {
    account.holdings.push_back({assets[i], 1000 * held[i]});
    account.quotes[assets[i]] = 1;
    account.cash -= 1000 * held[i];
    request.target.cash -= request.target.weights[assets[i]] = wanted[i] / 100;
  }
  confirm_quotes(account);
  return request;
}

/// The shares traded, in thousands.
Vector trades(const RebalanceRequest& request) {
  const RebalanceResult result = decide(request);
  return (result.shares_after - result.shares_before) / 1000;
}

TEST(Target, IsHeldWithItsCashAndRefusedWithItsSumIfThatIsNotOne) {
  EXPECT_EQ(trades(account_of({0, 0}, {55, 35})), vector_of({55, 35}));
  EXPECT_EQ(trades(account_of({0, 0}, {60, 40}, {.max_net = 1.5})), vector_of({60, 40}));
  EXPECT_EQ(trades(account_of({0, 0}, {130, -30})), vector_of({130, -30}));
  RebalanceRequest request = account_of({0, 0}, {55, 35});
  request.target.cash = 0;
  EXPECT_FAILS(decide(request), "INVALID_TARGET", "add up to 90%");
  request.target = {{{"SIM01", 0.333}, {"SIM02", 0.666}}};
  EXPECT_TRUE(near(decide(request).ideal, vector_of({1, 2}) / 3, 1e-15));
}

TEST(Target, HoldsTheBenchmarkWithoutWeightsOfItsOwn) {
  RebalanceRequest request{.as_of = day("2023-06-30"), .strategy = "target", .held_weights = {{"SIM03", 1}}};
  EXPECT_FAILS(decide(request), "INVALID_TARGET", "needs target weights");
  request.mandate.benchmark = {{"SIM01", 0.6}, {"SIM02", 0.4}};
  EXPECT_EQ(decide(request).weights, vector_of({0.6, 0.4, 0}));
}

TEST(Target, IsTrackedWithOtherAssetsWhereItsOwnMayNotBeHeld) {
  // SIM03 is three parts SIM01 to one part SIM02.
  RebalanceRequest request{.assets = first_names(2), .as_of = day("2023-06-30"), .strategy = "target"};
  request.target.weights = {{"SIM03", 1}};
  request.beliefs = {.covariance =
                         strategy::NamedCovariance{first_names(3), {0.04, 0, 0.03, 0, 0.04, 0.01, 0.03, 0.01, 0.025}}};
  EXPECT_TRUE(near(decide(request).weights, vector_of({0.75, 0.25, 0}), 1e-7));
}

TEST(Target, NeedsOnlyAPriceUnlessRiskIsLimited) {
  RebalanceRequest request = account_of({0, 0, 0}, {60, 30, 10}, {.max_weight = 0.5});
  const RebalanceResult result = decide(request, {});
  EXPECT_EQ(result.shares_after, vector_of({50'000, 35'000, 15'000}));
  EXPECT_FALSE(result.has_risk);
  EXPECT_EQ(result.volatility_after, 0);
  EXPECT_THAT(result.notes, Contains(HasSubstr("too little price history: SIM01, SIM02, SIM03")));
  request.mandate.max_volatility = 0.1;
  EXPECT_FAILS(decide(request, {}), "TOO_LITTLE_HISTORY", "SIM01");
}

TEST(Benchmark, ThatMayNotBeHeldTakesNoShareOfARule) {
  const RebalanceRequest request{.assets = first_names(2),
                                 .as_of = day("2023-06-30"),
                                 .strategy = "equal-weight",
                                 .mandate = {.benchmark = {{"SIM03", 1}}}};
  EXPECT_EQ(decide(request).weights, vector_of({0.5, 0.5, 0}));
  EXPECT_GT(decide(request).tracking_error.value(), 0.1);
}

TEST(Bands, TradeNothingWhileEveryAssetAndTheCashAreInside) {
  EXPECT_TRUE(trades(account_of({65, 35}, {60, 40}, {.cost_bps = 10, .no_trade_band = 0.05})).isZero(0));
  EXPECT_TRUE(trades(account_of({58, 38}, {60, 40}, {.no_trade_band = 0.05})).isZero(0));
  EXPECT_TRUE(trades(account_of({58, 36}, {55, 35}, {.no_trade_band = 0.05})).isZero(0));
  EXPECT_EQ(trades(account_of({56, 38}, {60, 40}, {.no_trade_band = 0.05})), vector_of({4, 2}));
}

TEST(Bands, BringWhatIsOutsideToItsIdealAndHaveTheFurthestPay) {
  const mandate::Mandate band{.no_trade_band = 0.05};
  EXPECT_EQ(trades(account_of({28, 18, 18, 18, 18}, {20, 20, 20, 20, 20}, band)), vector_of({-8, 2, 2, 2, 2}));
  EXPECT_EQ(trades(account_of({26, 24, 15.5, 16.5, 18}, {20, 20, 20, 20, 20}, band)),
            vector_of({-6, 0, 3.167, 2.167, 0.666}));
}

TEST(Bands, ThatAreRelativeScaleWithTheIdealAndTheTighterOneApplies) {
  EXPECT_TRUE(trades(account_of({88, 12}, {90, 10}, {.relative_band = 0.25})).isZero(0));
  EXPECT_EQ(trades(account_of({87, 13}, {90, 10}, {.no_trade_band = 0.05, .relative_band = 0.25})), vector_of({3, -3}));
}

TEST(Bands, SendADepositToTheMostUnderweightAndTakeAWithdrawalFromTheMostOverweight) {
  const mandate::Mandate band{.no_trade_band = 0.05};
  EXPECT_EQ(trades(account_of({53, 28, 19}, {50, 30, 20}, band, 1000)), vector_of({0, 1, 0}));
  EXPECT_EQ(trades(account_of({53, 28, 19}, {50, 30, 20}, band, -1000)), vector_of({-1, 0, 0}));
  // After the deposit the first asset is still outside, so it is sold too.
  EXPECT_EQ(trades(account_of({70, 30}, {60, 40}, band, 5000)), vector_of({-7, 12}));
}

TEST(Bands, GiveWayToALimit) {
  EXPECT_EQ(trades(account_of({63, 37}, {60, 40}, {.max_weight = 0.62, .no_trade_band = 0.05})), vector_of({-3, 3}));
  const mandate::Mandate grouped{.groups = {{"g", {"SIM01"}, {}, {}, 0.62}}, .no_trade_band = 0.05};
  EXPECT_EQ(trades(account_of({63, 37}, {60, 40}, grouped)), vector_of({-1, 1}));
}

TEST(Bands, ThatOrdersCannotReachAreNamed) {
  RebalanceRequest request = account_of({64, 36}, {60, 40}, {.no_trade_band = 0.03});
  request.account.value().min_trade_value = 10'000;
  EXPECT_TRUE(trades(request).isZero(0));
  EXPECT_THAT(decide(request).notes, Contains("Still outside their bands: SIM01, SIM02."));
}

TEST(Flows, LeaveTheRiskBeforeAsItWas) {
  const double as_it_stood = decide(account_of({60, 40}, {60, 40})).volatility_before;
  for (const double deposit : {1e5, -5e4})
    EXPECT_NEAR(decide(account_of({60, 40}, {60, 40}, {}, deposit)).volatility_before, as_it_stood, 1e-12);
}

TEST(Costs, StopWhereTheGainFromTradingMeetsThem) {
  // Two uncorrelated assets of monthly variance v: 5 v (w^2 + (1 - w)^2) + 2 c |w - held| is least at 1/2 + c / (10 v).
  RebalanceRequest request{.assets = first_names(2),
                           .as_of = day("2023-06-30"),
                           .mandate = {.cost_bps = 10},
                           .held_weights = {{"SIM01", 0.9}, {"SIM02", 0.1}},
                           .beliefs = {.covariance = strategy::NamedCovariance{first_names(2), {0.012, 0, 0, 0.012}}}};
  for (const char* name : {"min-variance", "max-diversification", "nsrdmm:risk=sample,speed=1"}) {
    request.strategy = name;
    EXPECT_TRUE(near(decide(request).ideal, vector_of({0.5, 0.5}), 1e-7)) << name;
    EXPECT_TRUE(near(decide(request).weights, vector_of({0.6, 0.4}), 1e-7)) << name;
  }
  // The logarithms of risk budgeting are as curved again, which halves the distance.
  request.strategy = "equal-risk";
  EXPECT_TRUE(near(decide(request).weights, vector_of({0.55, 0.45}), 1e-7));
}

TEST(RiskBudgets, OfZeroMeanNoWeight) {
  RebalanceRequest request{.assets = first_names(3),
                           .as_of = day("2023-06-30"),
                           .strategy = "equal-risk",
                           .mandate = {.risk_budgets = {{"SIM01", 3}, {"SIM02", 0}, {"SIM03", 1}}}};
  EXPECT_TRUE(near(decide(request).risk_contributions, vector_of({0.75, 0, 0.25}), 1e-9));
  request.mandate.max_weight = 0.51;
  EXPECT_TRUE(near(decide(request).weights, vector_of({0.51, 0, 0.49}), 1e-9));
}

}  // namespace
}  // namespace ballast::test

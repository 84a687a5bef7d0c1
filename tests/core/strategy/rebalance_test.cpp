#include <gmock/gmock.h>

#include "core/forecast/estimators.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using strategy::RebalanceRequest;
using strategy::RebalanceResult;
using ::testing::Contains;
using ::testing::HasSubstr;
using trade::Account;

RebalanceRequest ask(const std::string& name, std::vector<std::string> assets = first_names(3)) {
  return {.assets = std::move(assets), .as_of = day("2023-06-30"), .strategy = name};
}

RebalanceResult decide(const RebalanceRequest& request, const market::PriceHistory& history = small_market()) {
  return strategy::rebalance(request, history, no_models);
}

/// Equal weights for an account in which every share costs 100.
RebalanceRequest at_100(Account account, int assets = 2) {
  RebalanceRequest request = ask("equal-weight", first_names(assets));
  for (const std::string& asset : first_names(12)) account.quotes.try_emplace(asset, 100);
  confirm_quotes(account);
  request.account = std::move(account);
  return request;
}

std::map<std::string, double> orders(const RebalanceRequest& request) {
  std::map<std::string, double> shares;
  const RebalanceResult result = decide(request);
  for (const trade::Order& order : result.execution.value().orders) shares[order.asset] = order.shares;
  return shares;
}

using Shares = std::map<std::string, double>;

TEST(Rebalance, RefusesMaximumSharpeWhenEveryMeanIsBelowTheCashRate) {
  RebalanceRequest request = ask("max-sharpe");
  request.beliefs = {.expected_returns = {{"SIM01", 0.01}, {"SIM02", 0.02}, {"SIM03", 0.03}}, .cash_rate = 0.05};
  EXPECT_FAILS(decide(request), "NO_POSITIVE_RETURN", "cash rate", "min-variance");
  request.fallback = "min-variance";
  EXPECT_THAT(decide(request).fallback_cause.value().what(), HasSubstr("cash rate"));
  EXPECT_EQ(decide(request).weights, decide(ask("min-variance")).weights);
}

TEST(Rebalance, RefusesFiveAssetsOnThreeDays) {
  RebalanceRequest request = ask("min-variance", first_names(5));
  request.as_of = day("2016-01-05");
  EXPECT_FAILS(decide(request), "TOO_LITTLE_HISTORY", "SIM01", "2 daily returns");
}

TEST(Rebalance, HandlesTwoIdenticalAssetsUnderEveryEstimator) {
  const auto history = with_series(small_market(), "TWIN", rows_of(small_market(), "SIM01"));
  for (const std::string& name : strategy::benchmark_names()) {
    for (const char* risk : {":risk=ewma", ":risk=sample", ""}) {
      EXPECT_NEAR(decide(ask(name + risk, {"SIM01", "SIM02", "TWIN"}), history).weights.sum(), 1, 1e-9) << name << risk;
    }
  }
  const Vector weights = decide(ask("min-variance", {"SIM01", "SIM02", "TWIN"}), history).weights;
  EXPECT_NEAR(weights[0], weights[2], 1e-6);
}

TEST(Rebalance, DoesNotTakeAPriceThatNeverMovesForLowRisk) {
  auto rows = rows_of(small_market(), "SIM01");
  for (market::Row& row : rows) row.adjusted = 1;
  const auto history = with_series(small_market(), "FLAT", rows);
  EXPECT_FAILS(decide(ask("inverse-volatility", {"SIM01", "FLAT"}), history), "NO_RISK", "FLAT");
  EXPECT_TRUE(
      near(decide(ask("equal-weight", {"SIM01", "FLAT"}), history).risk_contributions, vector_of({0, 1}), 1e-12));
}

TEST(Rebalance, PutsEverythingInOneAssetAlone) {
  for (const std::string& name : strategy::benchmark_names())
    EXPECT_NEAR(decide(ask(name, {"SIM01"})).weights[0], 1, 1e-9) << name;
}

TEST(Rebalance, KeepsWeightCapsUnderHrp) {
  RebalanceRequest request = ask("hrp", first_names(8));
  ASSERT_GT(decide(request).weights.maxCoeff(), 0.15);
  request.mandate.max_weight = 0.15;
  EXPECT_EQ(decide(request).weights.maxCoeff(), 0.15);
  EXPECT_NEAR(decide(request).weights.sum(), 1, 1e-9);
  EXPECT_THAT(decide(request).binding, Contains(HasSubstr("max_weight of SIM")));
}

TEST(Rebalance, UsesTheDayBeforeForOneMissingLatestPriceAndSaysSo) {
  auto rows = rows_of(small_market(), "SIM02");
  std::erase_if(rows, [](const market::Row& row) { return row.date >= day("2023-06-30"); });
  const RebalanceResult result =
      decide(ask("equal-risk", {"LATE", "SIM01"}), with_series(small_market(), "LATE", rows));
  EXPECT_EQ(result.price_dates, (std::vector{day("2023-06-29"), day("2023-06-30")}));
  EXPECT_NEAR(result.weights[1], decide(ask("equal-risk", {"SIM01", "SIM02"})).weights[0], 0.02);
}

TEST(Rebalance, MatchesTheCallersCovarianceByNameAndRefusesAnImpossibleOne) {
  RebalanceRequest request = ask("inverse-volatility", {"SIM01", "SIM02"});
  request.beliefs = {.covariance =
                         strategy::NamedCovariance{{"SIM02", "OTHER", "SIM01"}, {0.09, 0, 0, 0, 1, 0, 0, 0, 0.01}}};
  EXPECT_TRUE(near(decide(request).weights, vector_of({0.75, 0.25}), 1e-12));
  request.beliefs = {.covariance = strategy::NamedCovariance{{"SIM02", "SIM01"}, {0.04, 0.05, 0.05, 0.04}}};
  EXPECT_FAILS(decide(request), "INVALID_COVARIANCE", "not positive semi-definite", "SIM02");
  request.beliefs.covariance.values = {0.04, 0.01, 0.02, 0.04};
  EXPECT_FAILS(decide(request), "INVALID_COVARIANCE", "not symmetric");
}

TEST(Rebalance, TiltsTowardAViewFromTheEquilibrium) {
  RebalanceRequest request = ask("max-sharpe:returns=equilibrium");
  EXPECT_TRUE(near(decide(request).weights, Vector::Constant(3, 1.0 / 3), 1e-7));
  request.beliefs.views = {{{{"SIM02", 1}}, 0.25, 0.5}};
  EXPECT_GT(decide(request).weights[1], 0.4);
}

TEST(Rebalance, RefusesAMandateThatMisspellsAnAssetAndTooManyAssets) {
  RebalanceRequest request = ask("hrp");
  request.mandate.do_not_buy = {"sim01"};
  EXPECT_FAILS(decide(request), "UNKNOWN_ASSET", "mandate", "SIM01");
  EXPECT_FAILS(decide(ask("hrp", std::vector<std::string>(2001, "A"))), "TOO_MANY_ASSETS", "2001", "2000");
}

/// Counts its forecasts.
class CountingModel final : public learn::WorldModel {
 public:
  [[nodiscard]] forecast::Forecast forecast(const market::MarketView& view) const override {
    ++forecasts;
    return forecast::estimator("ewma")->forecast(view);
  }
  [[nodiscard]] learn::Scenarios simulate(const market::MarketView&, const Vector&,
                                          const learn::ScenarioOptions&) const override {
    return {};
  }
  mutable int forecasts = 0;
};

TEST(Rebalancer, MakesOneForecastForAllStrategiesAndAnswersAsEachWouldAlone) {
  const auto model = std::make_shared<CountingModel>();
  const RebalanceRequest request = ask("");
  strategy::Rebalancer rebalancer(request, small_market(), only({1, "nsrdmm", "nsrdmm", day("2020-12-31"), model}));
  for (const std::string& name : strategy::benchmark_names())
    EXPECT_EQ(rebalancer.by(name + ":risk=nsrdmm").weights, decide(ask(name + ":risk=ewma")).weights) << name;
  EXPECT_EQ(model->forecasts, 1);
}

TEST(Settings, OfferEveryEstimatorAsARiskForecastWithTheSameDefault) {
  std::vector<std::string> offered;
  for (const std::string_view choice : strategy::option::kRisk.choices) {
    if (!choice.empty() && choice != learn::kNsrdmm) offered.emplace_back(choice);
  }
  EXPECT_EQ(offered, forecast::estimator_names());
  EXPECT_EQ(decide(ask(" HRP ")).strategy.full_text, "hrp:risk=" + forecast::estimator_names().front());
  EXPECT_FAILS(decide(ask("hrp:model=7")), "UNKNOWN_SETTING", "model");
}

TEST(Orders, KeepTheCashBufferWhenALeveredTargetCostsMoreThanTwiceTheAccountWould) {
  RebalanceRequest request = at_100({.cash = 1e6, .lot_shares = 0, .cash_buffer = 2e5});
  request.strategy = "mean-variance:risk_aversion=0.001";
  request.mandate = {.min_weight = -4, .max_gross = 8, .cost_bps = 100};
  request.beliefs.expected_returns = {{"SIM01", 1}, {"SIM02", -1}};
  const RebalanceResult result = decide(request);
  EXPECT_GT(result.weights.lpNorm<1>(), 7.9);
  EXPECT_GE(result.execution.value().cash, 2e5);
  EXPECT_LE(result.execution.value().cash, 2e5 + 0.01);
}

TEST(Orders, SpendCashThatExactlyCoversThemAndTheirCost) {
  RebalanceRequest request = at_100({.cash = 1001}, 1);
  request.mandate.cost_bps = 10;
  EXPECT_EQ(orders(request), (Shares{{"SIM01", 10}}));
  EXPECT_EQ(decide(request).execution.value().cash, 0);
  request.account.value().cash = 1000.99;
  EXPECT_EQ(orders(request), (Shares{{"SIM01", 9}}));
}

TEST(Orders, SkipAShareThatCostsMoreThanTheAccountOrNameTheLimitThatNeedsIt) {
  RebalanceRequest request = at_100({.cash = 1000, .quotes = {{"SIM10", 600'000}}}, 10);
  const RebalanceResult result = decide(request);
  EXPECT_EQ(result.shares_after, vector_of({1, 1, 1, 1, 1, 1, 1, 1, 1, 0}));
  EXPECT_NEAR(result.execution.value().misplaced, 0.1, 1e-12);
  EXPECT_THAT(result.notes, Contains(HasSubstr("one lot costs more than its target: SIM10")));
  EXPECT_THAT(result.notes, Contains(HasSubstr("leave 10% of the account away from its target")));
  request.mandate.min_weight = 0.05;
  EXPECT_FAILS(decide(request), "ROUNDING", "min_weight of SIM10");
}

TEST(Orders, RefuseAnAccountTooSmallForItsTargetAndNameASizeAndAMinimumThatDo) {
  RebalanceRequest request = at_100({.cash = 1e4, .min_trade_value = 5000}, 10);
  EXPECT_FAILS(decide(request), "ACCOUNT_TOO_SMALL", "an account of 50000 would do", "a minimum trade of 1000");
  request.mandate.min_net = 0.99;
  EXPECT_FAILS(decide(request), "ACCOUNT_TOO_SMALL", "80%");
  EXPECT_EQ(decide(at_100({.cash = 5e4, .min_trade_value = 5000}, 10)).shares_after, Vector::Constant(10, 50));
}

TEST(Orders, RaiseAWithdrawalAndItsCostUnderACapOfZero) {
  RebalanceRequest request = at_100({.holdings = {{"SIM01", 10}, {"SIM02", 10}}, .deposit = -990});
  request.mandate = {.max_traded = 0, .cost_bps = 100};
  EXPECT_EQ(orders(request), (Shares{{"SIM01", -5}, {"SIM02", -5}}));
}

TEST(Orders, ReportTheirOwnRiskAndNotTheTargets) {
  RebalanceRequest request = at_100({.cash = 1000, .quotes = {{"SIM02", 400}}});
  request.mandate.benchmark = {{"SIM01", 0.5}, {"SIM02", 0.5}};
  request.beliefs = {.covariance = strategy::NamedCovariance{first_names(2), {0.04, 0, 0, 0.01}}};
  const RebalanceResult result = decide(request);
  EXPECT_EQ(result.shares_after, vector_of({5, 1}));
  EXPECT_NEAR(result.tracking_error.value(), 0, 1e-12);
  EXPECT_NEAR(result.tracking_error_after.value(), 0.01, 1e-12);
  EXPECT_NEAR(result.risk_contributions[0], 0.01 / 0.0116, 1e-12);
  EXPECT_EQ(result.own_estimates, std::vector<std::string>{"covariance"});
}

TEST(Orders, RefuseAWithdrawalLargerThanTheAccountAndPayOneThatEmptiesIt) {
  EXPECT_FAILS(decide(at_100({.holdings = {{"SIM01", 10}}, .deposit = -1500})), "WITHDRAWAL_TOO_LARGE", "1500.00",
               "1000.00");
  EXPECT_EQ(orders(at_100({.holdings = {{"SIM01", 10}}, .deposit = -990})), (Shares{{"SIM01", -10}}));
}

TEST(Orders, ForADepositOrAWithdrawalDoNotCountAgainstTheCap) {
  for (const double deposit : {1000.0, -1000.0}) {
    RebalanceRequest request = at_100({.holdings = {{"SIM01", 10}, {"SIM02", 10}}, .deposit = deposit});
    request.mandate.max_traded = 0;
    EXPECT_EQ(orders(request), (Shares{{"SIM01", deposit / 200}, {"SIM02", deposit / 200}}));
  }
}

TEST(Orders, DoNotPassOverAMissingOrMisspeltQuoteInSilence) {
  RebalanceRequest request = ask("equal-weight", first_names(2));
  request.account = {.cash = 1e4, .quotes = {{"SIM01", 10}}, .confirmed_assets = {"SIM01"}};
  EXPECT_THAT(decide(request).notes, Contains(HasSubstr("priced at the last close: SIM02")));
  request.account.value().quotes["sim02"] = 10;
  EXPECT_FAILS(decide(request), "INVALID_ACCOUNT", "did you mean 'SIM02'");
  for (const char* misspelt : {"SIM-02", "SMI02", "SIM02.US"}) {
    request.account.value().quotes = {{"SIM01", 10}, {misspelt, 10}};
    EXPECT_FAILS(decide(request), "INVALID_ACCOUNT", "did you mean 'SIM02'");
  }
  request.account.value().quotes = {{"SIM01", 10}, {"SIM03", 10}, {"OTHER", 10}};
  EXPECT_THAT(decide(request).notes, Contains(HasSubstr("were not used: 'OTHER'.")));
}

TEST(Orders, TakeOpenOrdersAsFilled) {
  EXPECT_EQ(orders(at_100({.open_orders = {{"SIM01", 5}}, .cash = 1000})), (Shares{{"SIM02", 5}}));
}

TEST(Orders, RefuseSellOrKeepAHoldingOutsideTheUniverse) {
  RebalanceRequest request = at_100({.holdings = {{"SIM09", 10.5}}, .cash = 950});
  EXPECT_FAILS(decide(request), "HOLDING_OUTSIDE_UNIVERSE", "SIM09");
  request.account.value().outside = trade::Outside::sell;
  EXPECT_EQ(orders(request), (Shares{{"SIM01", 10}, {"SIM02", 10}, {"SIM09", -10.5}}));
  request.account.value().outside = trade::Outside::keep;
  EXPECT_FALSE(orders(request).contains("SIM09"));
  request.assets.clear();
  EXPECT_EQ(decide(request).assets, std::vector<std::string>{"SIM09"});
}

TEST(Orders, SayWhenAnAdjustedClosePricesThemAndRefuseASuspectedSplit) {
  const auto history = edited(small_market(), [](market::Row& row) { row.close = NAN; });
  const double price = history.get("SIM01")->last_row(day("2023-06-30")).value().adjusted;
  RebalanceRequest request = ask("equal-weight");
  request.account = {.holdings = {{"SIM01", 100, price * 1.05}}};
  EXPECT_THAT(decide(request, history).notes, Contains(HasSubstr("adjusted close")));
  request.account.value().holdings[0].price = price * 1.12;
  EXPECT_FAILS(decide(request, history), "PRICE_MISMATCH", "SIM01", "split");
}

TEST(Orders, FindLotsThatOnlySeveralMovesTogetherReach) {
  // Each group must stay within a sliver of a half, which takes 3 of SIM01 and 2 of SIM02 exactly.
  RebalanceRequest request = at_100({.cash = 2000, .quotes = {{"SIM01", 140}, {"SIM02", 290}}}, 3);
  request.mandate.groups = {{"g", {"SIM01", "SIM02"}, {}, 0.499, 0.501}};
  EXPECT_EQ(orders(request), (Shares{{"SIM01", 3}, {"SIM02", 2}, {"SIM03", 10}}));
}

TEST(Learned, RefuseAnotherSizeAndADateThatTheyHaveSeen) {
  EXPECT_FAILS(strategy::rebalance(ask("nsrdmm-paper"), small_market(), small_models), "WRONG_ASSET_COUNT", "exactly 5",
               "has 3");
  RebalanceRequest request = ask("nsrdmm");
  request.as_of = day("2021-06-30");
  EXPECT_FAILS(strategy::rebalance(request, small_market(), small_models), "LOOK_AHEAD", "2021-12-31", "in-sample");
  request.in_sample = true;
  EXPECT_TRUE(strategy::rebalance(request, small_market(), small_models).in_sample);
}

TEST(Nsrdmm, TradesPartOfTheWayButNeverLeavesAPortfolioFarFromItsAim) {
  RebalanceRequest request = ask("nsrdmm:risk=auto");
  const Vector aim = decide(request).weights;
  request.held_weights = {{"SIM01", aim[0] + 0.05}, {"SIM02", aim[1] - 0.05}, {"SIM03", aim[2]}};
  EXPECT_NEAR(decide(request).traded, 0.3 * 0.1, 1e-12);
  request.held_weights = {{"SIM01", 1}};
  EXPECT_NEAR((decide(request).weights - aim).lpNorm<1>(), 0.2, 1e-12);
}

}  // namespace
}  // namespace ballast::test

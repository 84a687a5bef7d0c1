#include <gmock/gmock.h>

#include "core/evaluate/backtest.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using strategy::GoalRequest;
using strategy::RebalanceResult;

/// Holds equal amounts, as the optimal policy would if they had a Sharpe ratio of `kSharpe`.
class Known final : public learn::GoalPolicy {
 public:
  static constexpr double kSharpe = 0.6;

  [[nodiscard]] learn::FeedbackRule feedback_rule(const market::MarketView& view,
                                                  const forecast::RiskModel& risk) const override {
    const Vector ones = Vector::Ones(view.size());
    return {ones * kSharpe / risk.annual_volatility(ones), kSharpe * kSharpe, 1e6};
  }
};

strategy::ModelLookup known() {
  return only({1, "emv", "emv", day("2020-12-31"), std::make_shared<Known>()});
}

RebalanceResult pursue(const GoalRequest& goal, const mandate::Mandate& mandate = {}, double cash_rate = 0) {
  return strategy::rebalance({.assets = first_names(4),
                              .as_of = day("2022-06-30"),
                              .strategy = "emv",
                              .mandate = mandate,
                              .beliefs = {.cash_rate = cash_rate},
                              .goal = goal},
                             small_market(), known());
}

TEST(Goal, UnconstrainedHasTheClosedFormsSizeMeanAndProbability) {
  const RebalanceResult result = pursue({.annual_return = 0.1}, {.max_net = 4});
  const double k = Known::kSharpe * Known::kSharpe;
  EXPECT_NEAR(result.volatility, Known::kSharpe * 0.1 / -std::expm1(-k), 1e-9);
  EXPECT_NEAR(result.goal.value().outlook.expected_growth, 1.1, 0.01);
  // The gap is lognormal, and ends below its mean with a chance of N(Sharpe / 2); monthly steps lower that a little.
  EXPECT_NEAR(result.goal.value().outlook.probability, std::erfc(-Known::kSharpe / std::sqrt(8.0)) / 2, 0.03);
}

TEST(Goal, TakesMoreRiskBehindAndLessAheadButNeverBorrowsUnlessAllowed) {
  const auto at = [](double wealth, const mandate::Mandate& mandate = {}) {
    return pursue({day("2022-01-31"), 12, 0.04, 100, wealth}, mandate);
  };
  EXPECT_LT(at(105).weights.sum(), at(100).weights.sum());
  EXPECT_GT(at(105).goal.value().outlook.probability, at(100).goal.value().outlook.probability);
  EXPECT_TRUE(near(at(60).weights, Vector::Constant(4, 0.25), 1e-12));
  EXPECT_NEAR(at(60, {.max_net = 1.5}).weights.sum(), 1.5, 1e-12);
  EXPECT_LT(at(60).goal.value().outlook.probability, 0.02);
  EXPECT_TRUE(at(150, {.min_weight = -1}).weights.isZero(0));
  EXPECT_EQ(at(150).goal.value().outlook.probability, 1);
}

TEST(Goal, ThatCashReachesIsHeldInCash) {
  const RebalanceResult result = pursue({.annual_return = 0.03}, {}, 0.04);
  EXPECT_LT(result.weights.sum(), 0.001);
  EXPECT_EQ(result.goal.value().outlook.probability, 1);
}

TEST(Goal, ThatMakesNoSenseIsRefusedWithTheCause) {
  EXPECT_FAILS(pursue({.annual_return = 8}), "INVALID_GOAL", "0.07 for 7%");
  EXPECT_FAILS(pursue({.months = 0}), "INVALID_GOAL", "horizon");
  EXPECT_FAILS(pursue({day("2021-06-30"), 12, 0.1, 1, 1}), "INVALID_GOAL", "to 2022-06-30", "new goal");
  EXPECT_FAILS(pursue({.start = day("2022-01-31")}), "INVALID_GOAL", "starting wealth");
  EXPECT_FAILS(pursue({.start_wealth = NAN}), "INVALID_GOAL", "positive");
}

TEST(Goal, RollsForwardInABacktestWhoseWeightsAreRebalances) {
  const evaluate::BacktestPlan plan =
      evaluate::plan_backtest({.strategies = {"emv:horizon_months=6,target_return=0.04"},
                               .portfolios = {first_names(4)},
                               .from = day("2022-01-01"),
                               .to = day("2023-06-30"),
                               .keep_weights = true},
                              small_market());
  const evaluate::BacktestPath path = walk_forward(plan, {.models = [](Date) { return known(); }}).paths[0][0];
  double wealth = 1;
  for (Index month = 0; month < plan.months(); ++month) {
    if (month % 6 == 0) wealth = 1;
    const RebalanceResult live =
        strategy::rebalance({.assets = first_names(4),
                             .as_of = plan.date(month),
                             .strategy = "emv",
                             .goal = GoalRequest{plan.date(month - month % 6), 6, 0.04, 1, wealth}},
                            small_market(), known());
    EXPECT_TRUE(near(path.weights.row(month).transpose(), live.weights, 1e-12)) << month;
    wealth *= 1 + path.returns[month];
  }
}

TEST(Emv, StaysDiversifiedAndSteadyOnManyAssetsWithLittleHistory) {
  const auto history = market::simulate({.assets = 150, .years = 6, .first_year = 2018, .annual_return = 0.15}).history;
  std::vector<std::string> names;
  for (const auto& [name, series] : history.series()) names.push_back(name);
  std::vector<Vector> mixes;
  for (const auto& [method, seed] : {std::pair("policy-gradient", 0), std::pair("q-learning", 1)}) {
    const Date until = day("2023-06-30");
    const auto model = handle_of(trained("emv", {{"method", method}}, task_on(history, until, seed)).model, until);
    mixes.push_back(
        strategy::rebalance({.assets = names, .as_of = until, .strategy = "emv"}, history, only(model)).weights);
    EXPECT_GT(std::pow(mixes.back().sum(), 2) / mixes.back().squaredNorm(), 120);
  }
  EXPECT_LT((mixes[0] - mixes[1]).lpNorm<1>(), 0.15);
  EXPECT_FAILS(learn::start_algorithm("emv", {}, task_on(history, day("2022-06-30"))), "TOO_LITTLE_HISTORY",
               "62 months");
}

}  // namespace
}  // namespace ballast::test

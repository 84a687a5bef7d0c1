#include "core/base/random.h"
#include "core/evaluate/scores.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using namespace evaluate;

BacktestRun walk(const BacktestPlan& plan, const strategy::ModelLookup& lookup = no_models) {
  return walk_forward(plan, {.models = [&](Date) { return lookup; }, .threads = 2});
}

/// A and B stand still from 2023, except that A doubles on `when`.
market::PriceHistory doubling(Date when) {
  auto a = weekdays(day("2023-01-02"), std::vector<double>(200, 1));
  const auto b = a;
  for (market::Row& row : a) row.adjusted = row.date >= when ? 2 : 1;
  return with_series(with_series({}, "A", a), "B", b);
}

BacktestRequest spring() {
  return {.strategies = {"equal-weight"},
          .portfolios = {{"A", "B"}},
          .from = day("2023-03-01"),
          .to = day("2023-05-31"),
          .lag_days = 0};
}

TEST(Backtest, TradesAThirdWhenOneOfTwoHalvesDoubles) {
  const BacktestPath path = walk(plan_backtest(spring(), doubling(day("2023-04-14")))).paths[0][0];
  EXPECT_TRUE(near(path.traded, vector_of({0, 1.0 / 3}), 1e-15));
  EXPECT_TRUE(near(path.returns, vector_of({0.5, -0.001 / 3}), 1e-15));
}

TEST(Backtest, TheDailyDrawdownSeesAFallThatIsMadeUpWithinTheMonth) {
  auto rows = rows_of(doubling(day("2023-04-14")), "A");
  for (market::Row& row : rows) row.adjusted /= row.date >= day("2023-05-10") && row.date < day("2023-05-20") ? 2 : 1;
  BacktestRequest request = spring();
  request.portfolios = {{"B", "C"}};
  const BacktestPlan plan = plan_backtest(request, with_series(doubling(day("2023-04-14")), "C", rows));
  const BacktestRun run = walk(plan);
  EXPECT_NEAR(score(plan, run).front().mean.daily_max_drawdown, 0.25, 1e-15);
  EXPECT_NEAR(score(plan, run).front().mean.max_drawdown, 0.001 / 3, 1e-15);
  EXPECT_NEAR(run.paths[0][0].daily_wealth.growth(), 1.5 * (1 - 0.001 / 3), 1e-15);
}

TEST(Backtest, HoldsATargetWhoseAssetsAreThePortfolioUnlessOneIsGiven) {
  BacktestRequest request = spring();
  request.strategies = {"target"};
  request.portfolios.clear();
  request.target = {{{"A", 0.2}, {"B", 0.7}}, 0.1};
  const market::PriceHistory history = doubling(day("2023-04-14"));
  const BacktestRun run = walk(plan_backtest(request, history));
  EXPECT_NEAR(run.paths[0][0].returns[0], 0.2, 1e-15);
  EXPECT_NEAR(run.paths[1][0].returns[0], 0.5, 1e-15);
  request.portfolios = {{"A"}};
  EXPECT_FAILS(plan_backtest(request, history), "INVALID_ARGUMENT", "the target holds 'B'");
  request.target.cash = 0;
  EXPECT_FAILS(plan_backtest(request, history), "INVALID_TARGET", "90%");
}

TEST(Backtest, LetsTheOldHoldingsEarnTheLag) {
  BacktestRequest request = spring();
  request.lag_days.reset();
  request.cost_bps = 0;
  EXPECT_TRUE(
      near(walk(plan_backtest(request, doubling(day("2023-04-03")))).paths[0][0].returns, vector_of({0, 0}), 1e-15));
  // A doubles in April, and again between the decision and the trade, when it has drifted to four fifths.
  auto rows = rows_of(doubling(day("2023-04-14")), "A");
  for (market::Row& row : rows) row.adjusted *= row.date >= day("2023-05-01") ? 2 : 1;
  request.portfolios = {{"B", "C"}};
  const BacktestPath path =
      walk(plan_backtest(request, with_series(doubling(day("2023-04-14")), "C", rows))).paths[0][0];
  EXPECT_TRUE(near(path.returns, vector_of({0.5, 2.0 / 3}), 1e-15));
  EXPECT_NEAR(path.traded[1], 0.6, 1e-15);
}

TEST(Backtest, PaysTheCashRateAndMeasuresSharpeRatiosAboveIt) {
  BacktestRequest request = spring();
  request.cash_series = "BILL";
  request.mandate.min_cash = 1;
  const auto history =
      with_series(doubling(day("2023-04-14")), "BILL", weekdays(day("2023-01-02"), std::vector<double>(200, 3.65)),
                  market::Kind::indicator);
  const BacktestPlan plan = plan_backtest(request, history);
  const Scores scores = score(plan, walk(plan))[0].mean;
  EXPECT_NEAR(scores.log_return, 61e-4, 1e-5);
  EXPECT_TRUE(std::isnan(scores.sharpe) && std::isnan(scores.sortino));
}

TEST(Backtest, GivesEachMonthTheWeightsThatARebalanceWould) {
  for (const std::string& name : strategy::strategy_names()) {
    const std::string text = name == "emv" ? "emv:horizon_months=1" : name;  // so that no goal is under way
    const BacktestRequest request{
        .strategies = {text},
        .portfolios = {first_names(5)},
        .from = day("2023-01-01"),
        .to = day("2023-06-30"),
        .lag_days = 0,
        .mandate = {.max_weight = 0.3, .max_traded = 0.2, .benchmark = {{"SIM01", 0.6}, {"SIM02", 0.4}}, .cost_bps = 5},
        .keep_weights = true};
    const BacktestPlan plan = plan_backtest(request, small_market());
    const BacktestPath path = walk(plan, small_models).paths[0][0];
    strategy::RebalanceRequest live{.assets = first_names(5), .strategy = text, .mandate = request.mandate};
    for (Index month = 0; month < plan.months(); ++month) {
      live.as_of = plan.date(month);
      EXPECT_TRUE(near(strategy::rebalance(live, small_market(), small_models).weights,
                       path.weights.row(month).transpose(), 1e-7))
          << name;
      const market::MarketView later(plan.portfolios[0], plan.date(month + 1));
      const Vector grown = path.weights.row(month).transpose().array() * (1 + later.growth_since(live.as_of).array());
      const double wealth = grown.sum() + 1 - path.weights.row(month).sum();
      for (Index i = 0; i < 5; ++i) live.held_weights[live.assets[i]] = grown[i] / wealth;
    }
  }
}

market::PriceHistory comings_and_goings() {
  auto late = rows_of(small_market(), "SIM11");
  auto gone = rows_of(small_market(), "SIM12");
  std::erase_if(late, [](const market::Row& row) { return row.date < day("2020-03-20"); });
  std::erase_if(gone, [](const market::Row& row) { return row.date > day("2020-06-10"); });
  return with_series(with_series(small_market(), "LATE", late), "GONE", gone);
}

TEST(Backtest, AdmitsLateListingsSellsDelistingsAndCountsBoth) {
  const BacktestPath path = walk(plan_backtest({.strategies = {"equal-weight"},
                                                .portfolios = {{"GONE", "LATE", "SIM01"}},
                                                .from = day("2020-01-01"),
                                                .to = day("2020-09-30"),
                                                .keep_weights = true},
                                               comings_and_goings()))
                                .paths[0][0];
  EXPECT_TRUE(near(path.weights.row(2).transpose(), vector_of({0.5, 0, 0.5}), 1e-12));
  EXPECT_TRUE(near(path.weights.row(3).transpose(), Vector::Constant(3, 1.0 / 3), 1e-12));
  EXPECT_TRUE(near(path.weights.row(5).transpose(), vector_of({0, 0.5, 0.5}), 1e-12));
  EXPECT_EQ(std::pair(path.late_listings, path.delistings), std::pair(1, 1));
}

TEST(Backtest, DrawsRandomPortfoliosFromWhatWasQuotedOnTheFirstDay) {
  const BacktestPlan plan = plan_backtest(
      {.strategies = {"hrp"}, .random_count = 60, .random_size = 4, .from = day("2020-01-01"), .to = day("2021-12-31")},
      comings_and_goings());
  std::set<std::string> drawn;
  for (const auto& portfolio : plan.portfolios) {
    for (const market::SeriesPtr& series : portfolio) drawn.insert(series->name());
  }
  EXPECT_TRUE(drawn.contains("GONE") && !drawn.contains("LATE"));
  EXPECT_EQ(plan.request.strategies, (std::vector<std::string>{"hrp", "equal-weight"}));
}

TEST(Backtest, CountsFailedMonthsAndFailsAPortfolioOnItsFirst) {
  BacktestRequest request{.strategies = {"equal-weight"},
                          .portfolios = {{"GONE", "SIM01"}, {"LATE", "SIM01"}},
                          .from = day("2020-01-01"),
                          .to = day("2020-09-30"),
                          .mandate = {.max_weight = 0.6}};
  const BacktestPlan plan = plan_backtest(request, comings_and_goings());
  const BacktestRun result = walk(plan);
  EXPECT_EQ(result.paths[0][0].failures.size(), 3U);
  EXPECT_EQ(result.paths[0][0].traded.tail(3).sum(), 0);
  EXPECT_NE(result.paths[0][0].returns[7], 0);
  EXPECT_TRUE(result.paths[0][1].failed);
  EXPECT_FALSE(score(plan, result)[0].portfolios[1].has_value());
  request.portfolios.erase(request.portfolios.begin());
  EXPECT_FAILS(walk(plan_backtest(request, comings_and_goings())), "FIRST_MONTH_FAILED",
               "maximum weights add up to 60%");
}

/// Two strategies on five portfolios that share a market, with t-distributed GARCH shocks. `edge` is added to the
/// first's monthly Sharpe ratio; their volatilities differ.
std::pair<RowMatrix, RowMatrix> simulated_pair(int seed, double edge) {
  Random random(seed, 7);
  std::pair<RowMatrix, RowMatrix> returns(RowMatrix(5, 92), RowMatrix(5, 92));
  double variance = 1;
  for (Index t = -50; t < 92; ++t) {
    const double scale = std::sqrt(variance) * random.student_scale(6);
    const std::array common = {random.normal(), random.normal(), random.normal()};
    variance = 0.1 + 0.1 * std::pow(scale * common[0], 2) + 0.8 * variance;
    for (Index p = 0; t >= 0 && p < 5; ++p) {
      returns.first(p, t) =
          0.03 * (0.2 + edge + scale * (0.9 * common[0] + 0.3 * common[1] + std::sqrt(0.1) * random.normal()));
      returns.second(p, t) =
          0.05 * (0.2 + scale * (0.9 * common[0] + 0.3 * common[2] + std::sqrt(0.1) * random.normal()));
    }
  }
  return returns;
}

double rejection_rate(double edge, int runs) {
  int rejected = 0;
  for (int seed = 0; seed < runs; ++seed) {
    const auto [first, second] = simulated_pair(seed, edge);
    const SharpeDifference gap = compare_sharpe(first, second, {499, static_cast<std::uint64_t>(seed)});
    EXPECT_EQ(gap.p_value <= 0.05, gap.lower > 0 || gap.upper < 0);
    rejected += gap.p_value <= 0.05 ? 1 : 0;
  }
  return static_cast<double>(rejected) / runs;
}

TEST(SharpeTest, RejectsEqualRatiosThreeToEightPercentOfTheTime) {
  const double rate = rejection_rate(0, 2000);
  std::cout << "rejected " << rate << '\n';
  EXPECT_TRUE(rate >= 0.03 && rate <= 0.08) << rate;
}

TEST(SharpeTest, FindsARealDifference) {
  EXPECT_GT(rejection_rate(0.2, 100), 0.85);
}

TEST(SharpeTest, GainsNoConfidenceFromCopiesOfOnePortfolio) {
  const auto [first, second] = simulated_pair(1, 0.05);
  EXPECT_NEAR(compare_sharpe(first.topRows(1), second.topRows(1)).upper,
              compare_sharpe(first.topRows(1).replicate(20, 1), second.topRows(1).replicate(20, 1)).upper, 1e-9);
  EXPECT_EQ(compare_sharpe(first, first).p_value, 1);
}

TEST(Holm, StepsDownFromTheSmallest) {
  EXPECT_TRUE(near(vector_of(holm({0.04, 0.01, 0.03, 0.9})), vector_of({0.09, 0.04, 0.09, 0.9}), 1e-15));
}

}  // namespace
}  // namespace ballast::test

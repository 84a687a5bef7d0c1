// Backtests of the caller's own weights, signal, benchmark, rhythm and account.

#include <gmock/gmock.h>

#include "core/evaluate/scores.h"
#include "core/market/quality.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using namespace evaluate;
using market::PriceHistory;

struct Walked {
  Walked(const BacktestRequest& request, const PriceHistory& history, int threads = 1)
      : plan(plan_backtest(request, history)),
        run(walk_forward(plan, {.models = [](Date) { return no_models; }, .threads = threads})),
        results(score(plan, run)) {}

  [[nodiscard]] const BacktestPath& path() const { return run.paths[0][0]; }

  BacktestPlan plan;
  BacktestRun run;
  std::vector<StrategyResult> results;
};

/// A and B stand at 100 on the weekdays of 2023, and A's price is multiplied by each factor from its date on.
PriceHistory steps(const std::map<std::string, double>& factors, const char* halt = "2030-01-01",
                   const char* resumption = "2030-01-01") {
  auto a = weekdays(day("2023-01-02"), std::vector<double>(260, 100));
  const auto b = a;
  for (market::Row& row : a) {
    for (const auto& [date, factor] : factors) row.adjusted *= row.date >= day(date) ? factor : 1;
  }
  std::erase_if(a, [&](const market::Row& row) { return row.date >= day(halt) && row.date < day(resumption); });
  return with_series(with_series({}, "A", a), "B", b);
}

/// From the end of March to the end of September, with no lag or costs.
BacktestRequest half_year(const char* strategy = "equal-weight") {
  return {.strategies = {strategy},
          .portfolios = {{"A", "B"}},
          .from = day("2023-03-01"),
          .to = day("2023-09-30"),
          .cost_bps = 0,
          .lag_days = 0,
          .keep_weights = true};
}

TEST(Rhythm, AQuarterlyBacktestLetsTheWeightsDriftAndAWeeklyOneDoesNot) {
  const PriceHistory history = steps({{"2023-04-11", 2}, {"2023-04-25", 0.5}, {"2023-05-09", 1.5}});
  BacktestRequest request = half_year();
  request.every_months = 3;
  const Walked quarterly(request, history);
  EXPECT_TRUE(near(quarterly.path().traded, vector_of({0, 0, 0, 0.2, 0, 0}), 1e-15));
  EXPECT_TRUE(near(quarterly.path().weights.col(0), vector_of({0.5, 0.5, 0.6, 0.5, 0.5, 0.5}), 1e-15));
  request.weekly = true;
  EXPECT_FAILS(plan_backtest(request, history), "INVALID_ARGUMENT", "not both");
  request.every_months = 0;
  EXPECT_TRUE(near(Walked(request, history).path().returns.head(2), vector_of({1.5 * 0.75 - 1, 0.25}), 1e-15));
}

TEST(DatedTarget, IsFollowedFromEachRowsDateAndMustBeginInTime) {
  BacktestRequest request = half_year("target");
  request.portfolios.clear();
  request.dated_target = {{"A", "B"}, {day("2023-03-31"), day("2023-05-01")}, {1, NAN, 0.2, 0.5}, {0, 0.3}};
  EXPECT_TRUE(near(Walked(request, steps({})).path().weights.topRows(3), Matrix{{1, 0}, {1, 0}, {0.2, 0.5}}, 1e-12));
  request.dated_target.dates[1] = day("2023-04-30");  // A Sunday.
  EXPECT_TRUE(near(Walked(request, steps({})).path().weights.topRows(2), Matrix{{1, 0}, {0.2, 0.5}}, 1e-12));
  request.dated_target.dates[0] += Days(1);
  EXPECT_FAILS(plan_backtest(request, steps({})), "INVALID_ARGUMENT", "begins on 2023-04-01");
  request.dated_target.cash[1] = 0;
  EXPECT_FAILS(plan_backtest(request, steps({})), "INVALID_TARGET", "on 2023-04-30", "70%");
}

TEST(Signal, GivesALiveDecisionsWeightsAndLeavesOutAnAssetWithNoValue) {
  const BacktestRequest request{
      .strategies = {"mean-variance"},
      .from = day("2023-01-01"),
      .to = day("2023-04-30"),
      .keep_weights = true,
      .signal = {first_names(3), {day("2023-01-31"), day("2023-03-01")}, {0.05, 0.1, 0.08, 0.1, NAN, 0.02}}};
  const RowMatrix weights = Walked(request, small_market()).path().weights;
  const auto live = [](const char* date, const std::map<std::string, double>& returns) {
    return strategy::rebalance({.assets = fixed_table(returns).assets,
                                .as_of = day(date),
                                .strategy = "mean-variance",
                                .beliefs = {.expected_returns = returns}},
                               small_market(), no_models)
        .weights;
  };
  EXPECT_TRUE(
      near(weights.row(1).transpose(), live("2023-02-28", {{"SIM01", 0.05}, {"SIM02", 0.1}, {"SIM03", 0.08}}), 1e-9));
  const Vector two = live("2023-03-31", {{"SIM01", 0.1}, {"SIM03", 0.02}});
  EXPECT_TRUE(near(weights.row(2).transpose(), vector_of({two[0], 0, two[1]}), 1e-9));
}

TEST(Signal, WithAnEmptyRowIsAllCashAndIsNotSeenBeforeItsDate) {
  BacktestRequest request = half_year();
  request.signal = {{"A", "B"}, {day("2023-03-01"), day("2023-04-30")}, {0.1, 0.1, NAN, NAN}};
  const Walked walked(request, steps({}));
  EXPECT_TRUE(near(walked.path().weights.col(0).head(3), vector_of({0.5, 0.5, 0}), 1e-12));
  EXPECT_TRUE(walked.path().failures.empty());
  EXPECT_THAT(walked.plan.notes, ::testing::Contains(::testing::HasSubstr("rows of 2023-04-30")));
}

TEST(Account, LetsCheapSharesMakeRoomForADearOne) {
  const PriceHistory history = with_series(small_market(), "DEAR", rows_of(small_market(), "SIM03"));
  strategy::RebalanceRequest request{
      .as_of = day("2023-06-30"),
      .strategy = "target",
      .account = trade::Account{.cash = 10'000, .quotes = {{"DEAR", 1720}, {"SIM01", 20}, {"SIM02", 20}}},
      .target = {{{"DEAR", 0.3}, {"SIM01", 0.3}, {"SIM02", 0.4}}}};
  confirm_quotes(*request.account);
  EXPECT_TRUE(near(strategy::rebalance(request, history, no_models).after, vector_of({0.344, 0.281, 0.375}), 0.0021));
}

TEST(Benchmark, IsTheYardstickOfTheActiveScoresAndChangesNoDecision) {
  const PriceHistory history = steps({{"2023-04-11", 1.2}, {"2023-06-13", 0.9}});
  BacktestRequest request = half_year();
  request.benchmark = fixed_table({{"A", 1}});
  const Walked walked(request, history);
  const Scores& scores = walked.results[0].mean;
  const Vector active = vector_of({-0.1, 0, 0.05, 0, 0, 0});
  EXPECT_NEAR(scores.beta, 0.5, 1e-12);
  EXPECT_NEAR(scores.tracking_error, std::sqrt(12.0) * standard_deviation(active), 1e-12);
  EXPECT_NEAR(scores.information_ratio, 12 * active.mean() / scores.tracking_error, 1e-12);
  EXPECT_NEAR(scores.active_return, std::pow(1.1 * 0.95, 365.25 / 182) - std::pow(1.08, 365.25 / 182), 1e-12);
  EXPECT_EQ(walked.path().returns, Walked(half_year(), history).path().returns);
  request.portfolios = {{"B"}};
  EXPECT_FAILS(plan_backtest(request, steps({}, "2023-07-01")), "STALE_PRICE", "the benchmark holds A");
}

TEST(Benchmark, IsTheUniverseIfItIsDatedAndIsTrackedFromOutsideThePortfolio) {
  BacktestRequest request{
      .strategies = {"equal-weight"},
      .from = day("2023-01-01"),
      .to = day("2023-04-30"),
      .keep_weights = true,
      .benchmark = {first_names(3), {day("2023-01-01"), day("2023-02-15")}, {0.9, 0.1, NAN, 0, 0.3, 0.7}}};
  const Walked members(request, small_market());
  EXPECT_TRUE(near(members.path().weights.topRows(2), Matrix{{0.5, 0.5, 0}, {0, 0.5, 0.5}}, 1e-12));
  EXPECT_EQ(members.path().late_listings + members.path().delistings, 0);
  request.strategies = {"target"};
  request.portfolios = {{"SIM02", "SIM03", "SIM04"}};
  const RowMatrix weights = Walked(request, small_market()).path().weights;
  EXPECT_EQ(weights(0, 0), 0);
  EXPECT_TRUE(near(weights.row(1).transpose(), vector_of({0, 0.3, 0.7, 0}), 1e-12));
}

TEST(Account, HoldsWholeSharesAndPaysItsCostsFromCash) {
  BacktestRequest request = half_year();
  request.value = 1050;
  request.cost_bps = 100;
  const BacktestPath path = Walked(request, steps({{"2023-04-11", 2}})).path();
  // Five of each leave 50. Once A has doubled, one A is sold and two B are bought, which costs 4 of 1,550.
  EXPECT_TRUE(near(path.weights.topRows(2), Matrix{{500 / 1050.0, 500 / 1050.0}, {800 / 1550.0, 700 / 1550.0}}, 1e-12));
  EXPECT_TRUE(near(path.returns, vector_of({500 / 1050.0, -4 / 1550.0, 0, 0, 0, 0}), 1e-12));
}

TEST(Account, OfGreatSizeEarnsWhatTheWeightsDo) {
  BacktestRequest request{.strategies = {"equal-risk"},
                          .portfolios = {first_names(6)},
                          .from = day("2021-01-01"),
                          .to = day("2023-12-31"),
                          .cost_bps = 0,
                          .lag_days = 0};
  const Vector returns = Walked(request, small_market()).path().returns;
  request.value = 1e10;
  EXPECT_TRUE(near(Walked(request, small_market()).path().returns, returns, 1e-7));
}

TEST(Halts, AHoldingIsFrozenAndBearsItsLossWhateverTheCaps) {
  BacktestRequest request = half_year();
  request.mandate.max_weight = 0.7;
  for (const double value : {0.0, 1e6}) {
    request.value = value;
    const BacktestPath path =
        Walked(request, steps({{"2023-04-11", 1.5}, {"2023-07-10", 0.5}}, "2023-04-27", "2023-07-10")).path();
    EXPECT_TRUE(near(path.returns.head(4), vector_of({0.25, 0, 0, -0.3}), 1e-12));
    EXPECT_EQ(std::tuple(path.halts, path.delistings, path.failures.size()), std::tuple(3, 0, 0U));
  }
}

TEST(Halts, ALiveDecisionTradesTheRestOnceTheHoldingIsFrozen) {
  auto rows = rows_of(small_market(), "SIM03");
  std::erase_if(rows, [](const market::Row& row) { return row.date > day("2023-05-10"); });
  const PriceHistory history = with_series(small_market(), "HALTED", rows);
  strategy::RebalanceRequest request{
      .assets = {"HALTED", "SIM01", "SIM02"},
      .as_of = day("2023-06-30"),
      .strategy = "equal-risk",
      .account = trade::Account{.holdings = {{"HALTED", 10}}, .cash = 1e4, .lot_shares = 0}};
  EXPECT_FAILS(strategy::rebalance(request, history, no_models), "STALE_PRICE", "frozen");
  request.mandate.frozen = {"HALTED"};
  const strategy::RebalanceResult result = strategy::rebalance(request, history, no_models);
  EXPECT_EQ(result.shares_after[0], 10);
  EXPECT_NEAR(result.after.tail(2).sum(), 1e4 / (1e4 + 10 * rows.back().adjusted), 1e-6);
  EXPECT_THAT(result.notes, ::testing::Contains(::testing::HasSubstr("HALTED (last price 2023-05-10)")));
}

TEST(Halts, AJumpAcrossAGapIsAnAlert) {
  const auto alerts = [](double factor) {
    auto rows = rows_of(small_market(), "SIM01");
    std::erase_if(rows,
                  [](const market::Row& row) { return row.date > day("2023-03-01") && row.date < day("2023-04-03"); });
    for (market::Row& row : rows) row.adjusted *= row.date >= day("2023-04-03") ? factor : 1;
    return market::find_alerts(rows, market::Frequency::daily, [](Date) { return 0.0; });
  };
  EXPECT_TRUE(alerts(1).empty());
  ASSERT_EQ(alerts(10).size(), 1U);
  EXPECT_EQ(alerts(10).front().date, day("2023-04-03"));
}

TEST(Delistings, AreAlsoScoredAsLosing30Percent) {
  for (const char* last : {"2023-05-10", "2023-09-10"}) {
    const Walked walked(half_year(), steps({}, last));
    EXPECT_EQ(walked.path().delistings, 1);
    EXPECT_NEAR(walked.results[0].mean.annual_return_after_delisting_losses, std::pow(0.85, 365.25 / 182) - 1, 1e-12);
  }
}

TEST(Periods, AreTheCalendarYearsAndTheCrisesThatAreCovered) {
  const Walked walked({.strategies = {"equal-weight"},
                       .portfolios = {{"SIM01"}},
                       .from = day("2019-06-01"),
                       .to = day("2022-06-30"),
                       .cost_bps = 0},
                      small_market());
  std::vector<std::string> names;
  names.reserve(walked.plan.periods.size());
  for (const Period& period : walked.plan.periods) names.push_back(period.name + (period.partial ? " in part" : ""));
  EXPECT_THAT(names, ::testing::ElementsAre("2019 in part", "2020", "2021", "2022 in part", "Covid crash"));
  const auto price = [](const char* date) { return small_market().get("SIM01")->last_row(day(date)).value().adjusted; };
  const Vector& returns = walked.results[0].mean.period_returns;
  EXPECT_NEAR(returns[1], price("2020-12-31") / price("2019-12-31") - 1, 1e-12);
  EXPECT_NEAR(returns[4], price("2020-03-23") / price("2020-02-19") - 1, 1e-12);
}

TEST(Drawdown, HasTheDatesOfItsPeakTroughAndRecovery) {
  const Walked walked(half_year(),
                      steps({{"2023-04-11", 1.2}, {"2023-04-12", 0.9}, {"2023-04-13", 0.9}, {"2023-04-20", 1.3}}));
  const WealthIndex::Fall& fall = walked.path().daily_wealth.worst_fall();
  const std::vector<Date>& days = walked.plan.days;
  EXPECT_EQ(std::tuple(days[fall.peak], days[fall.trough], days[fall.recovery.value()]),
            std::tuple(day("2023-04-11"), day("2023-04-13"), day("2023-04-20")));
}

/// With BILL, which earns about 3% a year and varies little.
PriceHistory with_bills() {
  auto rows = rows_of(small_market(), "SIM12");
  for (market::Row& row : rows)
    row.adjusted = std::pow(row.adjusted, 0.025) * std::pow(1.03, (row.date - rows[0].date).count() / 365.0);
  return with_series(small_market(), "BILL", rows);
}

TEST(Cash, DecidesWhetherHoldingBillsIsBetterThanEqualWeights) {
  BacktestRequest request{.strategies = {"target"},
                          .portfolios = {{"BILL", "SIM01"}},
                          .from = day("2017-01-01"),
                          .to = day("2023-12-31"),
                          .lag_days = 0,
                          .target = {{{"BILL", 1}}}};
  const auto verdict = [&](const PriceHistory& history) {
    return Walked(request, history).results[0].against_equal_weight.verdict;
  };
  const auto with_rate = [](double percent) {
    return with_series(with_bills(), "CASH_RATE", weekdays(day("2016-01-04"), std::vector(2100, percent)),
                       market::Kind::indicator);
  };
  EXPECT_EQ(verdict(with_bills()), Verdict::depends_on_cash_rate);
  EXPECT_EQ(verdict(with_rate(0)), Verdict::better);
  EXPECT_EQ(verdict(with_rate(5)), Verdict::worse);
  request.cash_series = "BILL";
  EXPECT_EQ(verdict(with_bills()), Verdict::no_risk);
  request.target = {{{"BILL", 0.99}, {"SIM01", 0.01}}};
  EXPECT_EQ(verdict(with_bills()), Verdict::no_risk);
}

TEST(Backtest, GivesTheSamePathWhenItForecastsAhead) {
  const PriceHistory history = market::simulate({.assets = 45, .years = 3, .first_year = 2021}).history;
  const BacktestRequest request{.strategies = {"min-variance"},
                                .portfolios = {first_names(45)},
                                .from = day("2023-01-01"),
                                .to = day("2023-09-30")};
  const Walked ahead(request, history, 3);
  const Walked in_turn(request, history);
  EXPECT_EQ(ahead.path().returns, in_turn.path().returns);
  EXPECT_EQ(ahead.path().log_likelihood, in_turn.path().log_likelihood);
}

}  // namespace
}  // namespace ballast::test

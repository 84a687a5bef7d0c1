// The parts of nsrdmm that need no training.

#include <gmock/gmock.h>

#include "core/learn/nsrdmm/earnings.h"
#include "core/learn/nsrdmm/training_months.h"
#include "tests/support/known_risk.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

using namespace learn::nsrdmm;
using forecast::RiskModel;

Correction random_correction(Index assets, double size) {
  Random random(5);
  const auto draws = [&] {
    return Eigen::ArrayXd(Eigen::ArrayXd::NullaryExpr(assets, [&] { return size * random.normal(); }));
  };
  return {draws().exp(), draws(), draws().exp(), draws(), draws().square()};
}

RiskModel default_risk_of(const PricesByName& prices) {
  return forecast::estimator("auto")->forecast(view_of(prices)).risk;
}

/// The formula in correction.h, written out.
Matrix by_formula(const RiskModel& risk, const MarketSplit& split, const Correction& c) {
  const Matrix units = split.deviations.asDiagonal();
  const Matrix rest = Matrix(split.deviations.cwiseInverse().asDiagonal()) * risk.dense() *
                          split.deviations.cwiseInverse().asDiagonal() -
                      split.loadings * split.loadings.transpose();
  const Vector market = split.loadings + c.shift;
  const Matrix inner = market * market.transpose() +
                       c.residual_scale.asDiagonal() * rest * c.residual_scale.asDiagonal() +
                       c.style * c.style.transpose() + Matrix(c.own_variance.asDiagonal());
  return units * c.scale.asDiagonal() * inner * c.scale.asDiagonal() * units;
}

TEST(Correction, FollowsItsFormulaAndKeepsTheFormOfTheRisk) {
  for (const int count : {8, 120}) {
    const RiskModel risk = default_risk_of(plain_stocks(count));
    const MarketSplit split(risk);
    EXPECT_TRUE(near(corrected(risk, split, random_correction(count, 0)).dense(), risk.dense(), 1e-15));
    const Correction correction = random_correction(count, 0.3);
    const RiskModel changed = corrected(risk, split, correction);
    EXPECT_TRUE(near(changed.dense(), by_formula(risk, split, correction), 1e-14));
    EXPECT_EQ(changed.factors() != nullptr, count == 120);
  }
}

TEST(Correction, DoesNotPartTwins) {
  const std::vector<Date> dates = exchange_days();
  for (const int count : {8, 120}) {
    PricesByName prices = plain_stocks(count);
    prices["TWIN"] = compound(
        dates, shocks(dates.size(), 0.16, 0) + shocks(dates.size(), 0.2, 1000) + shocks(dates.size(), 0.01, 7));
    const RiskModel risk = default_risk_of(prices);
    const MarketSplit split(risk);
    Correction correction = random_correction(count + 1, 0.1);
    correction.own_variance.array() *= split.unexplained.array();
    EXPECT_NEAR(volatility_of(corrected(risk, split, correction), view_of(prices), {{"S000", 1}, {"TWIN", -1}}), 0.01,
                0.003)
        << count;
  }
}

TEST(MarketSplit, GivesTheLoadingsAndTheRiskThatCannotBeHedged) {
  // For two assets with a correlation of 0.6, b^2 = (1 + 0.6) / 2, and a hedge leaves 1 - 0.6^2.
  const MarketSplit split(RiskModel(Matrix{{4, 3.6}, {3.6, 9}}));
  EXPECT_TRUE(near(split.deviations, vector_of({2, 3}), 1e-12));
  EXPECT_TRUE(near(split.loadings.cwiseAbs2(), Vector::Constant(2, 0.8), 1e-12));
  EXPECT_TRUE(near(split.unexplained, Vector::Constant(2, 0.64), 1e-4));
  EXPECT_TRUE(near(split.mean_correlations, Vector::Constant(2, 0.6), 1e-12));
}

/// Four years of weekdays, with a move of five deviations every 91 days if there is a `last_report` that many days ago.
EarningsOutlook outlook_after(std::optional<int> last_report) {
  std::vector<int> ages;
  for (const Date date : days_where(is_weekday, 4)) ages.push_back(static_cast<int>((kRiskDate - date).count()));
  Line squares = Line::Ones(std::ssize(ages));
  for (Index t = 0; t < squares.size(); ++t) squares[t] = ages[t] % 91 == last_report ? 25 : 1;
  return earnings_outlook(squares, ages);
}

TEST(Earnings, AreExpectedAQuarterAfterTheLast) {
  const EarningsOutlook due = outlook_after(77);
  EXPECT_GT(due.next_month, 0.95);
  EXPECT_NEAR(due.mean_square, 25, 5);
  const EarningsOutlook past = outlook_after(14);
  EXPECT_LT(past.next_month, 0.01);
  EXPECT_GT(past.last_month, 0.95);
  const EarningsOutlook none = outlook_after(std::nullopt);
  EXPECT_NEAR(none.next_month, 0.4, 0.1);
  EXPECT_NEAR(none.certainty, 0, 0.05);
}

TEST(Observation, IsFiniteForAStillPriceAYoungAssetAndAnInverseFund) {
  const std::vector<Date> dates = exchange_days();
  const Vector returns = shocks(dates.size(), 0.2, 1);
  const std::vector<market::Row> rows = compound(dates, returns);
  for (const PricesByName& prices :
       {PricesByName{{"A", rows}}, PricesByName{{"A", rows}, {"B", rows}},
        PricesByName{{"A", rows}, {"B", compound(dates, -returns)}},
        PricesByName{{"A", rows}, {"B", compound(dates, 0 * returns)}},
        PricesByName{{"A", compound(dates, shocks(dates.size(), 0.2, 2))}, {"B", {rows.end() - 22, rows.end()}}}}) {
    std::vector<float> values;
    flatten(observe(view_of(prices), {}), values);
    EXPECT_TRUE(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }));
  }
}

const market::PriceHistory& sixty_stocks() {
  static const market::PriceHistory history = market::simulate({.assets = 60, .years = 6, .first_year = 2018}).history;
  return history;
}

TEST(TrainingMonths, IncludeFundsThatAreMoreAlikeThanStocks) {
  const TrainingMonths months(task_on(sixty_stocks(), day("2023-12-31")), {});
  Random random(1);
  std::map<std::string, std::vector<double>> correlations;
  for (int i = 0; i < 100; ++i) {
    const PortfolioMonth month = months.draw(10, random);
    EXPECT_LE(month.end, day("2021-12-31"));
    const MarketSplit split = months.observation(month).split;
    const std::string kind = month.assets.back()->name().substr(0, 3);
    correlations[kind].push_back(split.mean_correlations[9]);
  }
  EXPECT_NEAR(std::ssize(correlations["SIM"]), 65, 12);
  EXPECT_GT(vector_of(correlations["fun"]).mean(), vector_of(correlations["SIM"]).mean() + 0.3);
}

TEST(TrainingMonths, ReadNoPriceAfterTheTrainingMonths) {
  const auto first_months = [](const market::PriceHistory& history) {
    const TrainingMonths months(task_on(history, day("2023-12-31")), {});
    Random random(1);
    std::vector<learn::Trajectory> drawn(60);
    for (learn::Trajectory& one : drawn) one = months.trajectory(months.draw(5, random));
    return drawn;
  };
  const auto changed = edited(sixty_stocks(), [](market::Row& row) {
    row.adjusted *= row.date > day("2021-12-31") ? 1 + 0.01 * (day_number(row.date) % 7) : 1;
  });
  EXPECT_TRUE(first_months(sixty_stocks()) == first_months(changed));
}

}  // namespace
}  // namespace ballast::test

#include "core/evaluate/simulator.h"

#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using evaluate::Simulator;

TEST(Simulator, ChargesATradeOnTheWealthOfItsDayAndPaysAtThePeriodsEnd) {
  Simulator simulator(vector_of({0.5, 0.25}));
  EXPECT_DOUBLE_EQ(simulator.advance(vector_of({3, 1}).transpose()), 1);
  const evaluate::Turnover turnover = simulator.trade_to(vector_of({0.25, 0.25}), {2, 0.01});
  EXPECT_DOUBLE_EQ(turnover.traded, 0.625);
  EXPECT_DOUBLE_EQ(simulator.advance(vector_of({1, 1}).transpose(), 1.5), 0.25);
  EXPECT_DOUBLE_EQ(simulator.close_period(), 2.5 - 2 * 0.00625 - 1);
  EXPECT_TRUE(near(simulator.weights(), vector_of({0.2, 0.2}), 1e-15));
}

TEST(Simulator, KnowsWhenLeverageHasTakenAllItsCapital) {
  Simulator simulator(vector_of({3}));
  simulator.advance(vector_of({0.6}).transpose());
  EXPECT_TRUE(simulator.ruined());
  EXPECT_DOUBLE_EQ(simulator.close_period(), -1.2);
}

TEST(DailyGrowth, CarriesAMissingDaysMoveIntoTheNextPrice) {
  auto gappy = weekdays(day("2024-01-29"), {1, 5, 2, 3});
  gappy.erase(gappy.begin() + 1);
  const auto history = with_series(with_series({}, "A", gappy), "B", weekdays(day("2024-01-30"), {4, 2}));
  const std::vector days = {day("2024-01-30"), day("2024-01-31"), day("2024-02-01")};
  EXPECT_TRUE(near(evaluate::daily_growth(history.all_assets(market::Frequency::daily), day("2024-01-29"), days),
                   Matrix{{1, 1}, {2, 0.5}, {1.5, 1}}, 0));
}

}  // namespace
}  // namespace ballast::test

#include "core/evaluate/tracking.h"

#include <gmock/gmock.h>

#include "tests/support/markets.h"

namespace ballast::test {
namespace {

market::PriceHistory two_assets() {
  return with_series(with_series({}, "A", weekdays(day("2024-01-29"), {1, 2, 2, 1, 1})), "B",
                     weekdays(day("2024-01-29"), {1, 1, 1, 1, 2}));
}

TEST(Tracking, DriftsBetweenDecisionsAndChargesWhatIsTradedFromTheDriftedWeights) {
  const std::vector<evaluate::Allocation> allocations = {{{1, 2}, {0.5, 0.5}, 0.2, 0.03, day("2024-01-29")},
                                                         {{1}, {0.5}, 0.2, 0.03, day("2024-01-31")}};
  const evaluate::Track track = evaluate::track(two_assets(), allocations);
  ASSERT_EQ(track.points.size(), 3U);
  EXPECT_EQ(track.points[1].date, day("2024-01-31"));
  EXPECT_DOUBLE_EQ(track.points[1].own.growth, 1.5);
  // From two thirds and one third to a half and none; and for 1/N, to all and none.
  EXPECT_DOUBLE_EQ(track.points[2].own.traded, 0.5);
  EXPECT_DOUBLE_EQ(track.points[2].equal_weight.traded, 2.0 / 3);
  EXPECT_DOUBLE_EQ(track.own.total_return, 1.5 * (0.75 - 0.015) - 1);
  EXPECT_DOUBLE_EQ(track.own.max_drawdown, 0.265);
  EXPECT_EQ(track.own.drawdown_dates, std::pair(day("2024-01-31"), day("2024-02-01")));
  EXPECT_TRUE(std::isnan(track.own.sharpe)) << "four days give no Sharpe ratio";
}

TEST(Tracking, CountsAHoldingWhosePricesAreGoneAsCashAndSaysSo) {
  const std::vector<evaluate::Allocation> allocations = {{{2, 9}, {0.5, 0.5}, 0.2, 0, day("2024-01-29")}};
  const evaluate::Track track = evaluate::track(two_assets(), allocations);
  EXPECT_DOUBLE_EQ(track.own.total_return, 0.5);
  EXPECT_FALSE(track.own.drawdown_dates) << "it never fell";
  EXPECT_THAT(track.notes, ::testing::Contains(::testing::HasSubstr("no stored prices")));
}

}  // namespace
}  // namespace ballast::test

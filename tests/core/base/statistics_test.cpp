#include "core/base/statistics.h"

#include <gtest/gtest.h>

namespace ballast::test {
namespace {

TEST(Statistics, RatiosMatchAHandCalculation) {
  const std::vector<double> returns = {0.04, -0.02, 0.01, 0.01};
  EXPECT_NEAR(standard_deviation(returns), std::sqrt(0.0006), 1e-15);
  EXPECT_NEAR(sharpe_ratio(returns, 12).value(), std::sqrt(2.0), 1e-12);
  EXPECT_NEAR(sortino_ratio(returns, 4).value(), 2, 1e-12);
}

TEST(Statistics, ARatioWithoutRiskIsMissing) {
  EXPECT_FALSE(sharpe_ratio(std::vector{0.1, 0.1, 0.1}, 12));
  EXPECT_FALSE(sharpe_ratio(std::vector{0.1}, 12));
  EXPECT_FALSE(sortino_ratio(std::vector{0.1, 0.2}, 12));
}

TEST(Statistics, CvarCountsTheEdgeOfTheTailInPart) {
  EXPECT_NEAR(conditional_value_at_risk(std::vector{1.0, 10.0, 4.0, 2.0}, 0.625), (10 + 0.5 * 4) / 1.5, 1e-12);
}

TEST(Statistics, DrawdownIsMeasuredFromTheHighestWealthSoFar) {
  WealthIndex wealth;
  for (const double change : {1.0, -0.5, 3.0, -0.25}) wealth.compound(change);
  EXPECT_EQ(wealth.growth(), 3);
  EXPECT_EQ(wealth.drawdown(), 0.25);
  EXPECT_EQ(wealth.max_drawdown(), 0.5);
}

}  // namespace
}  // namespace ballast::test

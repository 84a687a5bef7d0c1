#include "core/market/view.h"

#include "core/forecast/estimators.h"
#include "core/forecast/textbook.h"
#include "core/learn/momentum.h"
#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using market::MarketView;

TEST(View, WoundBackGivesExactlyWhatAViewOfThatDateGives) {
  const market::PriceHistory full = market::simulate({.assets = 4, .years = 14}).history;
  auto with_gaps = rows_of(full, "SIM04");
  std::erase_if(with_gaps,
                [](const market::Row& row) { return day_number(row.date) % 11 == 0 || row.date < day("2009-03-01"); });
  const auto assets = with_series(full, "GAPS", with_gaps).assets(std::vector<std::string>{"GAPS", "SIM01", "SIM02"});
  const MarketView whole(assets, day("2017-12-31"), day("2010-01-01"));
  for (const Date date : {day("2010-01-31"), day("2013-07-04"), day("2017-06-30")}) {
    for (const std::string& name : forecast::estimator_names()) {
      EXPECT_EQ(forecast::estimator(name)->forecast(whole.at(date)).risk.dense(),
                forecast::estimator(name)->forecast({assets, date}).risk.dense())
          << name;
    }
    EXPECT_EQ(learn::momentum(whole.at(date)), learn::momentum({assets, date}));
  }
}

TEST(View, CannotBeWoundForward) {
  const MarketView view(small_market().assets(first_names(2)), day("2020-06-30"));
  EXPECT_FAILS(view.at(day("2020-07-01")), "OUTSIDE_VIEW");
}

TEST(View, TakesOneExchangesHolidayForNoReturnAndNotAZero) {
  auto rows = weekdays(day("2024-01-01"), {100, 110, 999, 121});
  rows.erase(rows.begin() + 2);
  const auto history = with_series(with_series({}, "A", rows), "B", weekdays(day("2024-01-01"), {1, 2, 3, 4}));
  const MarketView view(history.assets(std::vector<std::string>{"A", "B"}), day("2024-01-04"));
  const market::Returns returns = view.returns(10);
  EXPECT_TRUE(near(returns.spans.col(0).cast<double>(), vector_of({1, 0, 2}), 0));
  EXPECT_TRUE(near(returns.values.col(0), std::log(1.1) * vector_of({1, 0, 1}), 1e-15));
}

TEST(View, RefusesAStalePriceAndNamesTheLastDate) {
  const auto assets = small_market().assets(first_names(2));
  MarketView(assets, day("2024-01-02")).require_usable(4);
  EXPECT_FAILS(MarketView(assets, day("2024-01-03")).require_usable(4), "STALE_PRICE", "SIM01", "2023-12-29");
  EXPECT_FAILS(MarketView(assets, day("2016-01-08")).require_usable(4), "TOO_LITTLE_HISTORY", "SIM01",
               "5 daily returns", "needs 20");
  EXPECT_FAILS(MarketView(assets, day("1999-01-08")).require_usable(4), "TOO_LITTLE_HISTORY", "0 daily returns");
}

TEST(Features, FollowTheirRecursions) {
  const auto assets = small_market().assets(first_names(1));
  const Date date = day("2016-09-30");
  double variance = 0;
  double mass = 0;
  std::array<std::pair<double, double>, 4> averages{};
  const auto rows = assets[0]->rows().first(assets[0]->count_until(date));
  for (std::size_t t = 0; t < rows.size(); ++t) {
    for (std::size_t k = 0; k < 4; ++k) {
      const double decay = 1 - 2 / (std::array{21.0, 42.0, 63.0, 126.0}[k] + 1);
      averages[k] = {decay * averages[k].first + std::log(rows[t].adjusted), decay * averages[k].second + 1};
    }
    if (t == 0) continue;
    variance = 0.99 * variance + std::pow(std::log(rows[t].adjusted / rows[t - 1].adjusted), 2);
    mass = 0.99 * mass + 1;
  }
  const auto average = [&](std::size_t k) { return averages[k].first / averages[k].second; };
  EXPECT_NEAR(forecast::ewma_covariance({assets, date})(0, 0), 21 * variance / mass, 1e-14);
  EXPECT_TRUE(near(learn::momentum({assets, date}).transpose(),
                   vector_of({average(0) - average(1), average(2) - average(3)}), 1e-12));
}

TEST(History, RefusesAssetsThatCannotShareAPortfolio) {
  const auto rows = rows_of(small_market(), "SIM01");
  const auto history = imported({}, {{.name = "A", .currency = "USD", .rows = rows},
                                     {.name = "VIX", .kind = market::Kind::indicator, .rows = rows}});
  const auto pick = [&](const std::vector<std::string>& names) { return history.assets(names); };
  EXPECT_FAILS(pick({"A", "A"}), "REPEATED_ASSET", "A");
  EXPECT_FAILS(pick({"a"}), "UNKNOWN_ASSET", "did you mean 'A'");
  EXPECT_FAILS(pick({"VIX"}), "NOT_AN_ASSET", "VIX");
}

TEST(Simulation, HasRegimesFatTailsAndClusteredVolatility) {
  const market::Simulation simulation = market::simulate({.assets = 1, .years = 40, .first_year = 1980});
  const auto all = simulation.history.get("SIM01")->log_returns().subspan(1);
  const Eigen::ArrayXd squares = vector_of({all.begin(), all.end()}).array().square();
  EXPECT_GT(squares.square().mean() / std::pow(squares.mean(), 2), 5);
  const Eigen::ArrayXd sizes = squares.sqrt() - squares.sqrt().mean();
  EXPECT_GT((sizes.head(9000) * sizes.segment(1, 9000)).mean() / sizes.square().mean(), 0.08);
  const auto stressed = std::ranges::count(simulation.stressed, true);
  EXPECT_TRUE(stressed > 500 && stressed < 5000) << stressed;
}

}  // namespace
}  // namespace ballast::test

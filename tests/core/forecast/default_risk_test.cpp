#include "core/base/cholesky.h"
#include "core/forecast/neighbours.h"
#include "core/forecast/risk_split.h"
#include "tests/support/known_risk.h"

namespace ballast::test {
namespace {

forecast::RiskModel risk_of(const std::string& estimator, const market::MarketView& view) {
  return forecast::estimator(estimator)->forecast(view).risk;
}

/// Adds two funds that follow the market, and differ from each other by 0.2% a year. They list on `listing`.
PricesByName with_twins(PricesByName prices, int seed = 1, Date listing = Date::min()) {
  const std::vector<Date> days = exchange_days();
  const Vector index = shocks(days.size(), 0.16, 0) + shocks(days.size(), 0.05, seed);
  const auto listed = [=](Date date) { return date >= listing; };
  prices["TWIN_A"] = thinned(compound(days, index), listed);
  prices["TWIN_B"] = thinned(compound(days, index + shocks(days.size(), 0.002, 100 + seed)), listed);
  return prices;
}

std::map<std::string, double> twin_gap() {
  return {{"TWIN_A", 1}, {"TWIN_B", -1}};
}

TEST(NearTwins, KeepTheirSmallDifferenceAmongAnyNumberOfAssets) {
  for (const int others : {0, 2, 20, 50, 150, 600}) {
    const PricesByName stocks = plain_stocks(others);
    for (const char* name : {"auto", "factor", "two-speed"}) {
      const Vector gaps = Vector::NullaryExpr(8, [&](Index k) {
        return volatility_of(name, view_of(with_twins(stocks, static_cast<int>(k) + 1)), twin_gap());
      });
      // Held-out days allow for error in the direction itself, which adds up to a seventh among fifty assets.
      EXPECT_NEAR(gaps.mean(), 0.002, others == 50 ? 3e-4 : 2e-4) << name << " among " << others;
      EXPECT_LT(gaps.maxCoeff(), 0.0025) << name << " among " << others;
    }
  }
}

TEST(NearTwins, KeepItWhenBothAreNewOrEachLacksOtherPrices) {
  EXPECT_NEAR(volatility_of("auto", view_of(with_twins(plain_stocks(5), 1, kRiskDate - Days(200))), twin_gap()), 0.002,
              3e-4);
  PricesByName prices = with_twins(plain_stocks(5));
  prices["TWIN_A"] = thinned(prices["TWIN_A"], at_random(0.97, 1));
  prices["TWIN_B"] = thinned(prices["TWIN_B"], at_random(0.97, 2));
  EXPECT_NEAR(volatility_of("auto", view_of(prices), twin_gap()), 0.002, 3e-4);
}

TEST(NearTwins, AFundStaysCloseToItsParts) {
  const std::vector<Date> days = exchange_days();
  Vector fund = shocks(days.size(), 0.005, 1);
  PricesByName prices;
  std::map<std::string, double> gap{{"FUND", 1}};
  for (const auto& [name, weight] : std::map<std::string, double>{{"GROWTH", 0.45}, {"VALUE", 0.4}, {"SMALL", 0.15}}) {
    const Vector part = shocks(days.size(), 0.16, 0) + shocks(days.size(), 0.08, 10 + prices.size());
    prices[name] = compound(days, part);
    fund += weight * part;
    gap[name] = -weight;
  }
  prices["FUND"] = compound(days, fund);
  EXPECT_NEAR(volatility_of("auto", view_of(prices), gap), 0.005, 5e-4);
}

TEST(NearTwins, AFundOfVolatileStocksStaysCloseToThemAmongDozensOfOthers) {
  const market::PriceHistory history = market::simulate({.assets = 60, .years = 5, .first_year = 2019}).history;
  std::vector<Date> days;
  for (const market::Row& row : rows_of(history, "SIM01")) days.push_back(row.date);
  for (const int count : {5, 20, 60}) {
    PricesByName prices;
    for (const std::string& name : first_names(count)) prices[name] = rows_of(history, name);
    std::map<std::string, double> gap{{"FUND", 1}};
    Vector fund = shocks(days.size(), 0.005, 1);
    for (const std::string& name : first_names(5)) {
      gap[name] = -0.2;
      for (Index t = 1; t < fund.size(); ++t)
        fund[t] += 0.2 * (prices[name][t].adjusted / prices[name][t - 1].adjusted - 1);
    }
    prices["FUND"] = compound(days, fund.array().log1p());
    EXPECT_NEAR(volatility_of("auto", view_of(prices), gap), 0.005, 0.0015) << count;
  }
}

TEST(DefaultRisk, MeetsAKnownTruthAtEverySizeWithNoJumpBetweenSizes) {
  const PricesByName all = plain_stocks(130);
  double last_pair = 0;
  for (const int count : {10, 24, 25, 30, 31, 60, 99, 100, 101, 130}) {
    const market::MarketView view = view_of({all.begin(), std::next(all.begin(), count)});
    const forecast::RiskModel risk = risk_of("auto", view);
    EXPECT_EQ(risk.factors() != nullptr, count >= 100);
    const double equal_weight = risk.annual_volatility(Vector::Constant(count, 1.0 / count));
    EXPECT_NEAR(equal_weight / std::sqrt(0.16 * 0.16 + 0.2 * 0.2 / count), 1, 0.05) << count;
    const double pair = volatility_of(risk, view, {{"S000", 1}, {"S001", -1}});
    EXPECT_NEAR(pair / (0.2 * std::sqrt(2)), 1, 0.05) << count;
    if (count == 25 || count == 31 || count == 100 || count == 101) {
      EXPECT_NEAR(pair / last_pair, 1, 0.01) << count;
    }
    last_pair = pair;
  }
}

// The truth has a market, twelve industries and specific risk, and the history is short, so there is much to overfit.
TEST(DefaultRisk, IsHonestAboutThePortfolioThatAnOptimiserPicks) {
  const std::vector<Date> days = exchange_days(0, 2);
  for (const Index count : {25, 300}) {
    Random random(7);
    Matrix loadings = Matrix::Zero(count, 13);
    for (Index i = 0; i < count; ++i) {
      loadings(i, 0) = 0.16 * random.uniform(0.6, 1.4);
      loadings(i, 1 + i % 12) = 0.1;
    }
    const auto normals = [&](Index columns) {
      return Matrix(Matrix::NullaryExpr(std::ssize(days), columns, [&] { return random.normal() / std::sqrt(252); }));
    };
    const Matrix factors = normals(13);
    const Matrix returns = factors * loadings.transpose() + 0.2 * normals(count);
    PricesByName prices;
    for (Index i = 0; i < count; ++i) prices[std::format("S{:03}", i)] = compound(days, returns.col(i));
    const auto true_over_forecast = [&](const char* name) {
      const forecast::RiskModel risk = risk_of(name, view_of(prices));
      const Vector weights = risk.solve(Vector::Ones(count), Vector::Zero(count));
      return std::sqrt((loadings.transpose() * weights).squaredNorm() + 0.04 * weights.squaredNorm()) /
             risk.annual_volatility(weights);
    };
    EXPECT_NEAR(true_over_forecast("auto"), 1, 0.15) << count;
    if (count > 100) {
      EXPECT_GT(true_over_forecast("sample"), 2);
    }
  }
}

TEST(DefaultRisk, IsDefiniteWithFewDaysAPriceThatNeverMovesOrOneAssetTwice) {
  for (const int count : {3, 40, 120}) {
    for (const std::size_t rows : {3, 22, 300}) {
      std::vector<Date> days = exchange_days();
      days.erase(days.begin(), days.end() - static_cast<Index>(rows));
      PricesByName prices = plain_stocks(count, days);
      prices["SAME"] = prices["S000"];
      prices["STILL"] = compound(days, Vector::Zero(std::ssize(days)));
      for (const std::string& name : forecast::estimator_names()) {
        const forecast::RiskModel risk = risk_of(name, view_of(prices));
        ASSERT_TRUE(risk.dense().allFinite()) << name << " " << count << " " << rows;
        EXPECT_TRUE(Cholesky(risk.with_added_variance(1e-12).dense()).definite())
            << name << " " << count << " " << rows;
        if (name != "ledoit-wolf-identity") {
          EXPECT_EQ(risk.variances()[count + 1], 0) << name;
        }
      }
    }
  }
}

TEST(RiskModel, FactorsAnswerAsTheirMatrixDoes) {
  const forecast::RiskModel factors = risk_of("factor", view_of(with_twins(plain_stocks(40))));
  ASSERT_FALSE(factors.factors()->groups.empty());
  const forecast::RiskModel dense(factors.dense());
  const Vector weights = Vector::LinSpaced(42, -1, 2);
  const std::vector<Index> some{41, 3, 40, 17};
  EXPECT_TRUE(near(factors.times(weights), dense.times(weights), 1e-15));
  EXPECT_TRUE(near(factors.variances(), dense.variances(), 1e-16));
  EXPECT_NEAR(factors.covariance(40, 41), dense.covariance(40, 41), 1e-16);
  EXPECT_TRUE(near(factors.restricted_to(some).dense(), dense.restricted_to(some).dense(), 1e-16));
  const Vector added = Vector::Constant(42, 1e-4);
  EXPECT_TRUE(near(factors.solve(weights, added), dense.solve(weights, added), 1e-8));
  Vector column = Vector::Zero(42);
  factors.add_column(41, 2, column);
  EXPECT_TRUE(near(column, 2 * dense.dense().col(41), 1e-16));
}

TEST(RiskSplit, TellsTheMarketFromAnIndustryAndFromSpecificRisk) {
  const std::vector<Date> days = exchange_days();
  for (const int count : {60, 200}) {
    PricesByName prices;
    Vector tilt(count);
    for (int i = 0; i < count; ++i) {
      tilt[i] = i % 2 == 0 ? 1 : -1;
      prices[std::format("S{:03}", i)] =
          compound(days, shocks(days.size(), 0.16, 0) + tilt[i] * shocks(days.size(), 0.1, 1) +
                             shocks(days.size(), 0.2, 10 + i));
    }
    const forecast::RiskModel risk = risk_of("auto", view_of(prices));
    const forecast::RiskAttribution attribution(risk);
    EXPECT_GT(attribution.split(Vector::Ones(count)).market, 0.9) << count;
    EXPECT_GT(attribution.split(tilt).other_factors, 0.9) << count;
    EXPECT_GT(attribution.split(Vector::Unit(count, 0) - Vector::Unit(count, 2)).specific, 0.9) << count;
  }
}

TEST(RiskSplit, GivesTwoStocksTheMarketThatTheirCorrelationImplies) {
  const forecast::RiskModel risk(Matrix{{1, 0.4}, {0.4, 1}});
  const forecast::RiskSplit split = forecast::RiskAttribution(risk).split(vector_of({0.5, 0.5}));
  EXPECT_NEAR(split.market, 0.4 / 0.7, 1e-9);
  EXPECT_NEAR(split.specific, 0.3 / 0.7, 1e-9);
}

TEST(Neighbours, FindsNearlyEveryPairAmongThousands) {
  Random random(1);
  RowMatrix sketches = RowMatrix::NullaryExpr(3000, 20, [&] { return random.normal(); });
  for (Index i = 0; i < 1500; ++i)
    sketches.row(1500 + i) = (i % 2 == 0 ? 1 : -1) * sketches.row(i) + 0.05 * sketches.row(1500 + i);
  const auto neighbours = forecast::nearest_neighbours(sketches, 2);
  int found = 0;
  for (Index i = 0; i < 1500; ++i) found += neighbours[i].front() == 1500 + i ? 1 : 0;
  EXPECT_GE(found, 1490);
}

}  // namespace
}  // namespace ballast::test

#include "core/forecast/estimators.h"

#include "core/base/cholesky.h"
#include "core/forecast/expected_returns.h"
#include "core/forecast/moments.h"
#include "core/forecast/textbook.h"
#include "core/forecast/two_speed.h"
#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using forecast::ShrinkageTarget;

// Both sets of values are worked examples of Ledoit and Wolf's estimators, with the divisor T.
TEST(LedoitWolf, MatchesTheKnownAnswerTowardTheIdentity) {
  const auto [covariance, intensity] =
      forecast::ledoit_wolf(RowMatrix{{1, 2}, {2, 4}, {3, 5}}, ShrinkageTarget::identity);
  EXPECT_NEAR(intensity, 0.3436426117, 1e-9);
  EXPECT_TRUE(near(covariance, Matrix{{0.8193967163, 0.6563573883}, {0.6563573883, 1.4028255059}}, 1e-9));
}

TEST(LedoitWolf, MatchesTheKnownAnswerTowardConstantCorrelation) {
  const RowMatrix returns{{1, 2, 3}, {2, 4, 5}, {-1, 6, 9}, {-2, 2, 17}};
  const Matrix expected{
      {2.5, -0.7147951570, -3.8283673413}, {-0.7147951570, 2.75, -2.6768525072}, {-3.8283673413, -2.6768525072, 28.75}};
  EXPECT_TRUE(near(forecast::ledoit_wolf(returns, ShrinkageTarget::constant_correlation).covariance, expected, 1e-9));
}

TEST(TwoSpeed, IsWellConditionedWithFarMoreAssetsThanDays) {
  const auto assets = market::simulate({.assets = 300, .years = 1}).history.all_assets(market::Frequency::daily);
  for (const Date date : {day("2004-01-06"), day("2004-02-15")}) {
    Matrix correlation = forecast::with_variances(forecast::two_speed_covariance({assets, date}), Vector::Ones(300));
    correlation.diagonal().array() -= 0.05;
    EXPECT_TRUE(Cholesky(correlation).definite()) << "the least eigenvalue is under 0.05";
  }
}

TEST(TwoSpeed, NeitherDilutesALateListingNorCutsTheOthersHistory) {
  const market::PriceHistory full =
      market::simulate({.assets = 9, .years = 6, .stress_volatility = 1, .volatility_feedback = 0}).history;
  const auto rows = rows_of(full, "SIM09");
  auto names = first_names(9);
  const Date end = day("2009-12-31");
  const auto whole = forecast::two_speed_covariance({full.assets(names), end});
  names.back() = "LATE";
  const auto late =
      forecast::two_speed_covariance({with_series(full, "LATE", {rows.end() - 90, rows.end()}).assets(names), end});
  const auto mean_correlation = [](const Matrix& covariance) {
    return forecast::with_variances(covariance, Vector::Ones(9)).col(8).head(8).mean();
  };
  EXPECT_NEAR(std::sqrt(late(8, 8) / whole(8, 8)), 1, 0.1);
  EXPECT_NEAR(mean_correlation(late), mean_correlation(whole), 0.08);
  EXPECT_TRUE(near(late.diagonal().head(8), whole.diagonal().head(8), 1e-15));
  EXPECT_TRUE(Cholesky(late).definite());
}

TEST(Estimators, AnnualiseWeeklyAndMonthlyPricesRightly) {
  const market::PriceHistory full =
      market::simulate({.assets = 30, .years = 12, .stress_volatility = 1, .volatility_feedback = 0}).history;
  const Date end = day("2015-12-31");
  const double daily = forecast::sample_covariance({full.all_assets(market::Frequency::daily), end}).trace();
  for (const auto& [step, frequency] :
       {std::pair(5U, market::Frequency::weekly), std::pair(21U, market::Frequency::monthly)}) {
    std::vector<market::SeriesToImport> sparse;
    for (const auto& [name, series] : full.series()) {
      sparse.push_back({.name = name});
      for (std::size_t i = 0; i < series->rows().size(); i += step) sparse.back().rows.push_back(series->rows()[i]);
    }
    const market::MarketView view(imported({}, sparse).all_assets(frequency), end);
    for (const std::string& name : forecast::estimator_names()) {
      EXPECT_NEAR(forecast::estimator(name)->forecast(view).risk.variances().sum() / daily, 1, 0.3)
          << name << " every " << step;
    }
  }
}

TEST(RiskModel, GivesProductsVariancesAndSolves) {
  const forecast::RiskModel risk(Matrix{{4, 1}, {1, 9}});
  const Vector weights = vector_of({2, 1});
  EXPECT_EQ(risk.times(weights), vector_of({9, 11}));
  EXPECT_DOUBLE_EQ(risk.annual_volatility(weights), std::sqrt(12 * 29));
  EXPECT_TRUE(near(risk.risk_contributions(weights), vector_of({18, 11}) / 29, 1e-15));
  EXPECT_TRUE(near(risk.solve(vector_of({11, 14}), vector_of({1, 3})), weights, 1e-14));
}

TEST(BlackLitterman, MovesAViewsPortfolioByItsConfidenceAndOthersByTheirBeta) {
  const forecast::RiskModel risk(Matrix{{4, 1}, {1, 9}});
  const Vector posterior = forecast::black_litterman(vector_of({1, 2}), risk, {{vector_of({1, 0}), 3, 0.25}});
  EXPECT_TRUE(near(posterior, vector_of({1.5, 2.125}), 1e-12));
  EXPECT_FAILS(forecast::black_litterman(vector_of({1, 2}), risk, {{vector_of({0, 0}), 3, 0.5}}), "INVALID_VIEW");
}

}  // namespace
}  // namespace ballast::test

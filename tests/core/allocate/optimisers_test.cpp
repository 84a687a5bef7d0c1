#include "core/allocate/cvar.h"
#include "core/allocate/hierarchical.h"
#include "core/allocate/minimise.h"
#include "core/base/cholesky.h"
#include "core/base/random.h"
#include "core/base/statistics.h"
#include "core/mandate/final_check.h"
#include "core/mandate/linear_form.h"
#include "tests/support/problems.h"

namespace ballast::test {
namespace {

using namespace allocate;
using forecast::RiskModel;
using mandate::Group;
using mandate::Mandate;

// Maillard, Roncalli and Teiletche (2010).
TEST(EqualRisk, MatchesThePublishedWeights) {
  EXPECT_TRUE(near(Case(monthly_covariance({10, 20, 30, 40}, {0, 0, 0, 0, 0, 0}), {}).equal_risk(),
                   vector_of({0.48, 0.24, 0.16, 0.12}), 1e-9));
  const Case example(four_assets(), {});
  const Vector weights = example.equal_risk();
  EXPECT_TRUE(near(weights, vector_of({0.383613, 0.191806, 0.242618, 0.181963}), 1e-6));
  EXPECT_NEAR(example.risk.annual_volatility(weights), 0.102934, 1e-6);
  EXPECT_LT(example.risk.annual_volatility(example.min_variance()), 0.102934);
  EXPECT_GT(example.risk.annual_volatility(Vector::Constant(4, 0.25)), 0.102934);
}

// Richard and Roncalli (2019), table 9, which is good to about 0.01%.
TEST(EqualRisk, MatchesThePublishedWeightsUnderLimits) {
  const Matrix covariance = monthly_covariance({5, 5, 7, 10, 15, 15, 15, 18},
                                               {80, 60, -20, -10, -20, -20, -20, 40, -20, -20, -10, -20, -20, 50,
                                                30, 20, 20,  30,  60,  60,  50,  60, 90,  70,  70,  60,  70,  70});
  const Group equities{.name = "equities", .assets = {"SIM05", "SIM06", "SIM07", "SIM08"}, .min_weight = 0.3};
  const Group europe{
      .name = "europe", .assets = {"SIM02", "SIM06"}, .relative_to = {"SIM01", "SIM05"}, .min_weight = 0.05};
  const std::vector<std::tuple<std::vector<Group>, std::vector<double>, double>> rows = {
      {{}, {26.8306, 28.6769, 11.4095, 9.7985, 5.6135, 5.9029, 6.6560, 5.1121}, 4.7776},
      {{equities}, {25.7859, 27.4087, 9.5153, 7.2904, 7.0579, 7.7127, 9.2265, 6.0027}, 5.1974},
      {{equities, europe}, {24.5238, 28.6911, 9.5175, 7.2674, 6.9707, 7.8033, 9.2305, 5.9956}, 5.1947}};
  for (const auto& [groups, weights, volatility] : rows) {
    const Vector found = Case(covariance, {.groups = groups}).equal_risk();
    EXPECT_TRUE(near(100 * found, vector_of(weights), groups.empty() ? 1e-4 : 0.01));
    EXPECT_NEAR(100 * RiskModel(covariance).annual_volatility(found), volatility, 0.001);
  }
}

TEST(RiskBudget, GivesEachAssetItsBudget) {
  const Vector budgets = vector_of({0.001, 0.2, 0.299, 0.5});
  const RiskModel risk(four_assets());
  EXPECT_TRUE(near(risk.risk_contributions(risk_budget(risk, budgets)), budgets, 1e-10));
}

TEST(MinVariance, WithShortsIsTheClosedForm) {
  Vector expected = Vector::Ones(4);
  Cholesky(four_assets()).solve(expected);
  ASSERT_LT(expected.minCoeff(), 0);
  EXPECT_TRUE(near(Case(four_assets(), {}, {}, {.shorts = true}).min_variance(), expected / expected.sum(), 1e-9));
}

TEST(MaxSharpe, IsTheTangencyPortfolioAndDiversificationItsSpecialCase) {
  const Case free(four_assets(), {}, {}, {.shorts = true});
  const Vector excess = vector_of({0.004, 0.005, 0.006, 0.009});
  Vector expected = excess;
  Cholesky(four_assets()).solve(expected);
  EXPECT_TRUE(near(max_sharpe(free.problem, excess), expected / expected.sum(), 1e-7));
  const Case uncorrelated(monthly_covariance({10, 20, 40}, {0, 0, 0}), {});
  EXPECT_TRUE(near(max_diversification(uncorrelated.problem), vector_of({4, 2, 1}) / 7, 1e-7));
}

TEST(MeanVariance, MeetsItsTargetsOrSaysWhatIsAttainable) {
  const Case example(four_assets(), {});
  const Vector mean = vector_of({0.04, 0.05, 0.08, 0.1}) / 12;
  const Vector weights = for_target_return(example.problem, mean, 0, 0.08 / 12, 5);
  EXPECT_NEAR(12 * mean.dot(weights), 0.08, 1e-9);
  EXPECT_TRUE(
      near(for_target_volatility(example.problem, mean, example.risk.annual_volatility(weights)), weights, 1e-6));
  EXPECT_FAILS(for_target_return(example.problem, mean, 0, 0.2 / 12, 5), "INFEASIBLE",
               "highest attainable expected return is 10%");
}

TEST(Hrp, SplitsByInverseVarianceBetweenClusters) {
  // Two uncorrelated pairs: their variances at equal weights are 0.95 and 0.75, so they get 15/34 and 19/34.
  const Matrix covariance = monthly_covariance({10, 10, 10, 10}, {0, 90, 0, 0, 50, 0});
  EXPECT_TRUE(near(hierarchical_risk_parity(RiskModel(covariance)), vector_of({15, 19, 15, 19}) / 68, 1e-12));
}

TEST(MinCvar, BeatsEveryPointOfAFineGrid) {
  Random random(3);
  const RowMatrix scenarios = RowMatrix::NullaryExpr(
      300, 3, [&](Index, Index i) { return 0.02 * static_cast<double>(i + 2) * random.normal(); });
  const Case example(weighted_gram(scenarios, Vector::Constant(300, 1.0 / 300)), {});
  const auto cvar = [&](const Vector& weights) {
    return conditional_value_at_risk(Vector(-scenarios * weights), 0.95);
  };
  const double found = cvar(min_cvar(example.problem, scenarios, 0.95));
  for (int a = 0; a <= 50; ++a) {
    for (int b = 0; a + b <= 50; ++b)
      ASSERT_LE(found, cvar(vector_of({a / 50.0, b / 50.0, (50 - a - b) / 50.0})) + 1e-9);
  }
}

// A convex objective is least at w exactly when no feasible point is better for its tangent there. HiGHS checks that.
TEST(Quadratic, SolutionsAreOptimalAndItsRefusalsAgreeWithHighs) {
  int solved = 0;
  for (int seed = 0; seed < cases(400); ++seed) {
    Random random(seed);
    const int n = 2 + random.below(25);
    const RowMatrix x =
        RowMatrix::NullaryExpr(1 + random.below(3 * n), n, [&] { return 0.02 * (random.normal() + 0.5); });
    Vector held = Vector::NullaryExpr(n, [&] { return random.uniform() < 0.3 ? 0 : random.uniform(); });
    held /= std::max(held.sum(), 0.1);
    Mandate mandate{.min_weight = random.uniform() < 0.3 ? -0.2 : 0,
                    .max_weight = random.uniform() < 0.1 ? 1.0 / n : random.uniform(0.9, 4) / n,
                    .cost_bps = 20 * random.below(2)};
    if (random.uniform() < 0.5) mandate.max_traded = random.uniform(0, 1);
    if (random.uniform() < 0.4) mandate.max_gross = random.uniform(1, 1.5);
    for (int g = random.below(5); g > 0; --g) {
      mandate.groups.push_back({std::to_string(g),
                                random.sample(first_names(n), 1 + random.below(n)),
                                {},
                                random.uniform(0, 0.3),
                                random.uniform(0.3, 1)});
    }
    const Case example(weighted_gram(x, Vector::Ones(x.rows())), mandate, held);
    const Objective objective{1, Vector::NullaryExpr(n, [&] { return 0.005 * (seed % 2) * random.normal(); })};
    std::optional<Vector> weights;
    try {
      weights = minimise(example.problem, objective, seed % 3 == 0 ? Vector::Zero(n) : held);
    } catch (const Refused&) {
      weights.reset();
    }

    // The objective is scaled by a thousand, to stand clear of HiGHS's tolerances.
    const mandate::CostModel& costs = example.limits.costs;
    solve::LinearProgram program;
    add_problem(program, example.problem, 1e3 * costs.proportional_rates());
    const Vector found = weights.value_or(held);
    const Vector slope = example.risk.times(found) + objective.linear;
    for (int i = 0; i < n; ++i) program.set_cost(i, 1e3 * slope[i]);
    const auto best = program.solve();
    ASSERT_EQ(weights.has_value(), best.has_value()) << "seed " << seed;
    if (!best) continue;
    ++solved;
    const auto tangent = [&](const Vector& w) { return slope.dot(w) + costs.total(w - held); };
    ASSERT_LE(tangent(found), tangent(best->head(n)) + 1e-8) << "seed " << seed;
    ASSERT_TRUE(breaches(mandate, {}, {example.limits.assets, held, found - held, found}, example.risk).empty())
        << "seed " << seed;
  }
  EXPECT_GT(solved, cases(100));
}

TEST(Nearest, MeetsCapsOnVolatilityAndTrackingErrorExactly) {
  const Vector proposal = vector_of({0, 0, 0.5, 0.5});
  const Case capped(four_assets(), {.max_volatility = 0.12});
  EXPECT_NEAR(capped.risk.annual_volatility(nearest(capped.problem, proposal)), 0.12, 1e-8);
  const Case tracking(four_assets(), {.max_tracking_error = 0.03, .benchmark = {{"SIM01", 1}}});
  const Vector weights = nearest(tracking.problem, proposal);
  EXPECT_NEAR(tracking.risk.annual_volatility(weights - tracking.limits.benchmark), 0.03, 1e-8);
  EXPECT_EQ(binding_limits(tracking.problem, weights, weights), std::vector<std::string>{"max_tracking_error (3%)"});
}

}  // namespace
}  // namespace ballast::test

#include <gmock/gmock.h>

#include "tests/support/problems.h"

namespace ballast::test {
namespace {

using mandate::Mandate;
using mandate::Measure;
using mandate::validate;
using ::testing::ElementsAre;

TEST(Infeasibility, IsExplainedInTheUsersTerms) {
  EXPECT_FAILS(Case(Matrix::Identity(73, 73), {.min_weight = 0.15}).min_variance(), "INFEASIBLE",
               "the minimum weights add up to 1095%");
  EXPECT_FAILS(Case(four_assets(), {.max_weight = 0.2}).equal_risk(), "INFEASIBLE",
               "the maximum weights add up to 80%");
  EXPECT_FAILS(Case(four_assets(), {.max_volatility = 0.05}).min_variance(), "INFEASIBLE",
               "the lowest attainable volatility is 8.63");
  const Vector drifted = vector_of({0.7, 0.1, 0.1, 0.1});
  EXPECT_FAILS(Case(four_assets(), {.max_weight = 0.4, .max_traded = 0.2}, drifted).min_variance(), "TRADING_CAP",
               "takes 60% of trading", "20%");
  EXPECT_FAILS(Case(four_assets(), {.max_weight = 0.4, .frozen = {"SIM01"}}, drifted).min_variance(), "INFEASIBLE",
               "SIM01 is held at 70% and is frozen");
  const Mandate clash{.max_weight = 0.9,
                      .groups = {{"a", {"SIM01", "SIM02"}, {}, 0.6, {}},
                                 {"idle", {"SIM04"}, {}, {}, 0.5},
                                 {"b", {"SIM01", "SIM02"}, {}, {}, 0.5}}};
  EXPECT_FAILS(Case(four_assets(), clash).min_variance(), "INFEASIBLE",
               "cannot all hold: group 'b' is at most 50%; group 'a' is at least 60%");
}

TEST(Mandate, RefusesWhatCanOnlyBeAPercentage) {
  EXPECT_FAILS(validate({.max_weight = 20}), "INVALID_MANDATE", "max_weight", "percentage", "0.2");
  EXPECT_FAILS(validate({.max_traded = 40}), "INVALID_MANDATE", "max_traded", "0.4");
  EXPECT_FAILS(validate({.max_volatility = NAN}), "INVALID_MANDATE", "max_volatility");
  EXPECT_FAILS(validate({.max_tracking_error = 0.02}), "INVALID_MANDATE", "benchmark");
}

TEST(Compile, ListsEachLimitOnceAndOnlyThoseThatAreSet) {
  EXPECT_EQ(mandate::compile({}, first_names(3)).constraints.size(), 1U);
  const Mandate rules{.groups = {{"g", {"SIM01", "OTHER"}, {"SIM03"}, -0.1, 0.2}},
                      .min_cash = 0.05,
                      .max_gross = 1.5,
                      .max_traded = 0.3,
                      .max_tracking_error = 0.02,
                      .benchmark = {{"SIM02", 1}}};
  const auto list = mandate::compile(rules, first_names(3), {}, 0.01).constraints;
  std::vector<Measure> measures;
  measures.reserve(list.size());
  for (const mandate::Constraint& constraint : list) measures.push_back(constraint.measure);
  ASSERT_THAT(measures, ElementsAre(Measure::weighted_sum, Measure::weighted_sum, Measure::gross, Measure::traded,
                                    Measure::volatility));
  EXPECT_DOUBLE_EQ(list[0].lower, 0.94);
  EXPECT_DOUBLE_EQ(list[0].upper, 0.94);
  EXPECT_EQ(list[1].vector, vector_of({1, 0, -1}));
  EXPECT_EQ(list[4].vector, vector_of({0, 1, 0}));
}

TEST(Problem, ExemptsInvestingCashFromTheCapOnTradingButNamesTheStatedLimit) {
  const Case example(four_assets(), {.max_traded = 0.1}, vector_of({0.7, 0, 0, 0}));
  EXPECT_DOUBLE_EQ(example.problem.cap(Measure::traded), 0.4);
  EXPECT_THAT(binding_limits(example.problem, vector_of({0.65, 0.35, 0, 0}), vector_of({-0.05, 0.35, 0, 0})),
              ElementsAre("max_traded (10%)"));
}

TEST(CostModel, ChargesAnAssetsOwnRateOrElseTheGeneralOne) {
  const mandate::CostModel costs(
      {.assets = {{"OTHER", {}, {}, 99}, {"SIM02", {}, {}, 50}, {"SIM03", 0.1}}, .cost_bps = 10}, first_names(3));
  EXPECT_DOUBLE_EQ(costs.cost(1, -2000), 10);
  EXPECT_DOUBLE_EQ(costs.total(vector_of({1000, -2000, -3000})), 14);
  EXPECT_TRUE(mandate::CostModel({}, first_names(3)).is_free());
}

}  // namespace
}  // namespace ballast::test

#include "core/mandate/final_check.h"

#include <gmock/gmock.h>

#include "tests/support/problems.h"

namespace ballast::test {
namespace {

using mandate::Mandate;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// From equal weights to `after`, for a strategy that may go short.
std::vector<std::string> breaches(const Mandate& rules, const std::vector<double>& after, bool rounded = false) {
  const Vector held = Vector::Constant(4, 0.25);
  return mandate::breaches(rules, {.shorts = true},
                           {first_names(4), held, vector_of(after) - held, vector_of(after), 0, 0, rounded},
                           forecast::RiskModel(four_assets()));
}

TEST(FinalCheck, NamesEachKindOfBrokenLimit) {
  const std::vector<double> after = {0.6, 0.3, 0.2, -0.1};
  EXPECT_THAT(breaches({}, after), IsEmpty());
  const std::vector<std::pair<Mandate, std::string>> rows = {
      {{.min_weight = 0}, "min_weight of SIM04"},
      {{.max_weight = 0.5}, "max_weight of SIM01"},
      {{.assets = {{"SIM02", 0.31}}}, "min_weight of SIM02"},
      {{.groups = {{"g", {"SIM01"}, {}, {}, 0.5}}}, "max_weight of group g"},
      {{.groups = {{"g", {"SIM02"}, {"SIM03"}, 0.11, {}}}}, "min_weight of group g"},
      {{.min_cash = 0.1}, "max_net or min_cash"},
      {{.min_net = 1.2, .max_net = 1.5}, "min_net"},
      {{.max_gross = 1.1}, "max_gross"},
      {{.max_traded = 0.79}, "max_traded"},
      {{.do_not_buy = {"SIM01"}}, "do_not_buy SIM01"},
      {{.do_not_sell = {"SIM03"}}, "do_not_sell SIM03"},
      {{.frozen = {"SIM02"}}, "frozen SIM02"},
      {{.max_volatility = 0.05}, "max_volatility"},
      {{.max_tracking_error = 0.01, .benchmark = {{"SIM01", 1}}}, "max_tracking_error"}};
  for (const auto& [rules, name] : rows) EXPECT_THAT(breaches(rules, after), ElementsAre(name));
}

TEST(FinalCheck, LetsAnAssetsOwnBoundOverruleTheGeneralOnes) {
  EXPECT_THAT(breaches({.max_weight = 0.3, .assets = {{"SIM01", 0.6}}}, {0.6, 0.3, 0.1, 0}), IsEmpty());
  EXPECT_THAT(breaches({.min_weight = 0.1, .assets = {{"SIM04", {}, 0.0}}}, {0.6, 0.3, 0.1, 0}), IsEmpty());
}

TEST(FinalCheck, AllowsLeftoverCashOnlyAfterRoundingAndOnlyWhereTheNetWeightIsFixed) {
  const std::vector<double> after = {0.25, 0.25, 0.25, 0.2};
  EXPECT_THAT(breaches({}, after), ElementsAre("min_net"));
  EXPECT_THAT(breaches({}, after, true), IsEmpty());
  EXPECT_THAT(breaches({.min_net = 0.99}, after, true), ElementsAre("min_net"));
}

TEST(FinalCheck, WithholdsWeightsThatAreNotNumbers) {
  EXPECT_FAILS(mandate::require_none(breaches({}, {NAN, 0, 0, 1})), "CHECK_FAILED", "finite");
}

}  // namespace
}  // namespace ballast::test

#include "tests/support/rounding.h"

#include "core/forecast/estimators.h"
#include "tests/core/strategy/feasibility.h"
#include "tests/support/models.h"

namespace ballast::test {
namespace {

TEST(Rounding, IsNearTheBestThereIsAndRefusesOnlyWhereNoOrdersExist) {
  int compared = 0;
  for (int seed = 0; seed < cases(400) && !HasFailure(); ++seed) {
    SCOPED_TRACE(std::format("seed {}", seed));
    Random random(seed);
    std::vector<std::string> assets = random.sample(first_names(12), 2 + random.below(7));
    std::ranges::sort(assets);
    const double value = static_cast<double>(assets.size()) * std::pow(10, random.uniform(2.2, 4));
    const strategy::RebalanceRequest request =
        random_rounding_case(random, small_market(), assets, day("2023-06-30"), value, 1).request;
    try {
      const strategy::RebalanceResult result = strategy::rebalance(request, small_market(), no_models);
      const double best = OrdersJudge(request, result, small_market()).best_within_one_lot();
      EXPECT_LE(result.tracking_error_to_target.value(), 1.05 * best + 1e-12);
      compared += std::isfinite(best) ? 1 : 0;
    } catch (const Refused& refusal) {
      if (refusal.reason() != std::string_view("ROUNDING")) continue;
      const Matrix covariance =
          forecast::estimator("auto")->forecast({small_market().assets(assets), request.as_of}).risk.dense();
      EXPECT_FALSE(Feasibility(request, {.in_lots = true}).find(covariance)) << refusal.what();
    }
  }
  EXPECT_GT(compared, cases(200));
}

}  // namespace
}  // namespace ballast::test

#include "core/solve/linear.h"
#include "core/solve/quadratic.h"
#include "core/solve/root.h"
#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using namespace solve;

TEST(Root, IsApproachedFromBelowOrGivesTheNearestEnd) {
  const Sample root = find_root([](double x) { return x * x * x - 27; }, 0, 0.5, 100, 1e-10);
  EXPECT_NEAR(root.at, 3, 1e-10);
  EXPECT_LE(root.value, 0);
  EXPECT_EQ(find_root([](double x) { return std::exp(x) + 1; }, 0, 0.5, 8, 1e-10).at, -8);
}

/// Minimises curvature |x|^2 / 2 - (3, 1) . x + l1_weight |x|_1, with the sum of x from `least` to `most`.
QuadraticSummary solve_pair(double curvature, double l1_weight, double least, double most,
                            double max_norm = kInfinity) {
  const Vector zero = Vector::Zero(2);
  const Vector ones = Vector::Ones(2);
  return solve_quadratic({{Matrix::Identity(2, 2), curvature / 2, curvature / 2 * ones},
                          vector_of({-3, -1}),
                          l1_weight * ones,
                          zero,
                          -kInfinity * ones,
                          kInfinity * ones,
                          {{ones, least, most}},
                          kInfinity,
                          max_norm},
                         zero);
}

TEST(QuadraticProgram, SoftThresholdsExactlyAndMeetsARow) {
  const Vector thresholded = solve_pair(1, 1.5, -kInfinity, kInfinity).solution;
  EXPECT_NEAR(thresholded[0], 1.5, 1e-10);
  EXPECT_EQ(thresholded[1], 0);
  EXPECT_TRUE(near(solve_pair(1, 0, 1, 1).solution, vector_of({1.5, -0.5}), 1e-10));
  EXPECT_TRUE(near(solve_pair(1, 0, 1, 1, 1.2).solution, vector_of({1.1, -0.1}), 1e-10));
}

TEST(QuadraticProgram, TellsAnInfeasibleProgramFromAnUnboundedOne) {
  EXPECT_EQ(solve_pair(1, 0, 2, 2, 1).status, QuadraticStatus::infeasible);
  EXPECT_EQ(solve_pair(0, 0, 1, 1).status, QuadraticStatus::unbounded);
}

TEST(LinearProgram, DoesNotPassOffAnUnboundedProgramAsInfeasible) {
  LinearProgram program;
  const int x = program.add_variable(0, kInfinity, -1);
  EXPECT_FAILS(program.solve(), "SOLVER_FAILED", "Unbounded");
  program.add_row({{x, 1}}, -kInfinity, 2);
  EXPECT_EQ(program.solve().value()[x], 2);
  program.bound_variable(x, 3, kInfinity);
  EXPECT_FALSE(program.solve());
}

}  // namespace
}  // namespace ballast::test

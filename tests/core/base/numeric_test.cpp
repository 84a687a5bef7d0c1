#include "core/base/cholesky.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "tests/support/markets.h"

namespace ballast::test {
namespace {

RowMatrix random_matrix(Index rows, Index columns, Random& random) {
  return RowMatrix::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

TEST(Product, MatchesThePlainSumAtEveryRaggedSize) {
  Random random(1);
  for (int i = 0; i < 200; ++i) {
    const RowMatrix a = random_matrix(1 + random.below(20), 1 + random.below(300), random);
    const RowMatrix b = random_matrix(a.cols(), 1 + random.below(70), random);
    ASSERT_TRUE(near(times(a, b), a.lazyProduct(b), 1e-11));
    const Vector weights = random_matrix(b.rows(), 1, random);
    ASSERT_TRUE(near(weighted_gram(b, weights), b.transpose().lazyProduct(weights.asDiagonal() * b), 1e-11));
  }
}

TEST(Cholesky, SolvesAfterRowsAreAppendedAndRemoved) {
  Random random(2);
  const RowMatrix x = random_matrix(200, 70, random);
  const Matrix whole = weighted_gram(x, Vector::Ones(200));
  Cholesky factor(70);
  std::vector<Index> members;
  for (Index next = 0; next < 70;) {
    const Index count = std::min<Index>(1 + random.below(30), 70 - next);
    for (Index k = 0; k < count; ++k) members.push_back(next++);
    factor.append(count, [&](Index i, Index j) { return whole(members[i], members[j]); });
    const Index gone = random.below(std::ssize(members));
    factor.remove(gone);
    members.erase(members.begin() + gone);
    Vector solution = Vector::Ones(factor.size());
    factor.solve(solution);
    EXPECT_TRUE(near(Matrix(whole(members, members)) * solution, Vector::Ones(factor.size()), 1e-10));
  }
  EXPECT_TRUE(factor.definite());
  EXPECT_FALSE(Cholesky(Matrix(Matrix::Ones(2, 2))).definite());
}

TEST(Text, IsSafeToShowInAMessage) {
  EXPECT_EQ(quote("a\x1b[0m"), "'a?[0m'");
  EXPECT_EQ(quote(std::string(79, 'x') + "é"), "'" + std::string(79, 'x') + "...'");
  EXPECT_EQ(percent(10.95), "1095%");
}

TEST(Dates, CompleteAMonthOnItsLastTradingDay) {
  EXPECT_EQ(last_completed_month(day("2024-03-28")), day("2024-03-31"));
  EXPECT_EQ(last_completed_month(day("2024-03-15")), day("2024-02-29"));
  EXPECT_FAILS(day("2023-02-29"), "INVALID_DATE", "2023-02-29");
}

}  // namespace
}  // namespace ballast::test

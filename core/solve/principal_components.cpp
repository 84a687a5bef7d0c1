#include "core/solve/principal_components.h"

#include <algorithm>

#include "core/base/cancellation.h"
#include "core/base/random.h"
#include "core/solve/symmetric_eigen.h"

namespace ballast::solve {
namespace {

/// Each step divides what a component holds of a smaller one by the ratio of their sizes. More steps, or more spare
/// components, did not change the forecasts of risk that use them.
constexpr int kSteps = 3;
constexpr Index kSpare = 4;
/// This many columns of the data stay in the cache between the two products that read them.
constexpr Index kChunk = 32;
/// Rows that lie a power of two apart, as 1,024 days do, would compete for the same few lines of the cache.
constexpr Index kPadding = 8;

/// Orthonormal columns that span the same space as those of `basis`.
RowMatrix orthonormal(const RowMatrix& basis) {
  const Eigensystem gram = symmetric_eigen(weighted_gram(basis, Vector::Ones(basis.rows())));
  const Vector scale = (gram.values.array() > 1e-13 * gram.values[0]).select(gram.values.array().rsqrt(), 0);
  return times(basis, RowMatrix(gram.vectors * scale.asDiagonal()));
}

}  // namespace

PrincipalComponents principal_components(const Matrix& data, Index count) {
  const Index width = std::min({count + kSpare, data.rows(), data.cols()});
  const Eigen::Map<const RowMatrix> columns(data.data(), data.cols(), data.rows());
  Random random(0);
  RowMatrix scores = RowMatrix::NullaryExpr(data.rows(), width, [&] { return random.uniform(-1, 1); });
  const Index rows = data.rows();
  RowMatrix chunk(kChunk, rows + kPadding);
  RowMatrix next(width, rows + kPadding);
  for (int step = 0; step < kSteps; ++step) {
    check_cancellation();
    next.setZero();
    for (Index first = 0; first < columns.rows(); first += kChunk) {
      const Index taken = std::min(kChunk, columns.rows() - first);
      chunk.topLeftCorner(taken, rows) = columns.middleRows(first, taken);
      const RowMatrix loadings = times(chunk.topLeftCorner(taken, rows), scores);
      multiply(Product<double>{width, rows, taken, loadings.data(), 1, width, chunk.data(), chunk.cols(), next.data(),
                               next.cols(), Update::add});
    }
    scores = orthonormal(next.leftCols(rows).transpose());
  }
  const RowMatrix loadings = times(columns, scores);
  const Eigensystem gram = symmetric_eigen(weighted_gram(loadings, Vector::Ones(loadings.rows())));
  const RowMatrix rotation = gram.vectors.leftCols(std::min(count, width));
  return {times(scores, rotation), times(loadings, rotation), gram.values.head(rotation.cols()).cwiseMax(0)};
}

}  // namespace ballast::solve

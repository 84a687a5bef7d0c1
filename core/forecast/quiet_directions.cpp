#include "core/forecast/quiet_directions.h"

#include "core/base/cholesky.h"
#include "core/forecast/moments.h"
#include "core/solve/symmetric_eigen.h"

namespace ballast::forecast {
namespace {

/// A direction of the correlations is kept in full below the first of these eigenvalues, and not at all above the
/// second. For a pair they are correlations of 0.98 and 0.92.
constexpr double kQuiet = 0.02;
constexpr double kNotQuiet = 0.08;

}  // namespace

// In units of the reference's deviations, a share t of each quiet direction u is projected out of the matrix, and the
// reference's variance along it is put back: C' = T C T + (1 - (1 - t)^2) v u u', with T = I - t u u'. The variance v
// is the eigenvalue, at the level that the direction's members have in C.
Matrix with_quiet_directions(Matrix covariance, const Matrix& reference) {
  const Index count = reference.rows();
  const Matrix correlation = with_variances(reference, Vector::Ones(count));
  if (Cholesky(correlation - kNotQuiet * Matrix::Identity(count, count)).definite()) return covariance;
  const solve::Eigensystem spectrum = solve::symmetric_eigen(correlation);
  const Index quiet = (spectrum.values.array() < kNotQuiet).count();
  const Matrix directions = spectrum.vectors.rightCols(quiet);
  const Eigen::ArrayXd eigenvalues = spectrum.values.tail(quiet).cwiseMax(0);
  const Eigen::ArrayXd shares = ((kNotQuiet - eigenvalues) / (kNotQuiet - kQuiet)).min(1);

  const Vector inverse = inverse_roots(reference.diagonal());
  Matrix standard = inverse.asDiagonal() * covariance * inverse.asDiagonal();
  const Eigen::ArrayXd levels = directions.cwiseAbs2().transpose() * standard.diagonal();
  const RowMatrix projection =
      Matrix::Identity(count, count) - weighted_gram(RowMatrix(directions.transpose()), shares.matrix());
  standard = times(times(projection, standard.transpose()), projection);
  standard +=
      weighted_gram(RowMatrix(directions.transpose()), Vector((1 - (1 - shares).square()) * eigenvalues * levels));
  const Vector deviations = reference.diagonal().cwiseSqrt();
  return deviations.asDiagonal() * ((standard + standard.transpose()) / 2) * deviations.asDiagonal();
}

}  // namespace ballast::forecast

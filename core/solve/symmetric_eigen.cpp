#include "core/solve/symmetric_eigen.h"

#include <Eigen/Eigenvalues>

namespace ballast::solve {

Eigensystem symmetric_eigen(const Matrix& matrix) {
  if (matrix.size() == 0) return {};
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(matrix);
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

}  // namespace ballast::solve

#pragma once

#include "core/base/matrix.h"

namespace ballast::solve {

struct Eigensystem {
  Vector values;   ///< From the largest to the least.
  Matrix vectors;  ///< Orthonormal, with a column for each value.
};

/// The eigenvalues and eigenvectors of a symmetric matrix, in time cubic in its size.
[[nodiscard]] Eigensystem symmetric_eigen(const Matrix& matrix);

}  // namespace ballast::solve

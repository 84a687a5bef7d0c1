#pragma once

#include "core/base/matrix.h"

namespace ballast::solve {

/// X is approximately scores x loadings', and what that leaves of X is exactly orthogonal to the scores.
struct PrincipalComponents {
  RowMatrix scores;    ///< Orthonormal columns, with a row for each row of X. A column that X cannot fill is zero.
  RowMatrix loadings;  ///< X' scores. Its columns are orthogonal.
  Vector sizes;        ///< The squared length of each column of loadings, from the largest to the least.
};

/// The `count` leading components of `data`, which is not centred, in time linear in its rows and its columns.
///
/// It is the randomised subspace iteration of Halko, Martinsson and Tropp (2011), from a fixed start that does not
/// depend on the order of the columns. Components that stand well above the rest are found closely, and the others
/// roughly.
[[nodiscard]] PrincipalComponents principal_components(const Matrix& data, Index count);

}  // namespace ballast::solve

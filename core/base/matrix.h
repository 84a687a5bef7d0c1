#pragma once

#include <limits>

#include <Eigen/Core>

#include "core/base/product.h"

namespace ballast {

using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// left times right, by the fast kernel.
[[nodiscard]] inline RowMatrix times(const Eigen::Ref<const RowMatrix>& left,
                                     const Eigen::Ref<const RowMatrix>& right) {
  RowMatrix result(left.rows(), right.cols());
  multiply(Product<double>{left.rows(), right.cols(), left.cols(), left.data(), left.outerStride(), 1, right.data(),
                           right.outerStride(), result.data(), result.cols()});
  return result;
}

/// The sum over the rows x_t of weights[t] x_t x_t'. The rows must lie one after another in memory.
[[nodiscard]] inline Matrix weighted_gram(const Eigen::Ref<const RowMatrix>& rows,
                                          const Eigen::Ref<const Vector>& weights) {
  Matrix gram(rows.cols(), rows.cols());
  weighted_gram(rows.data(), weights.data(), rows.rows(), rows.cols(), gram.data());
  return gram;
}

}  // namespace ballast

#pragma once

#include "core/base/matrix.h"

// The features are worked out in single precision, as the networks are.
namespace ballast::learn::nsrdmm {

using Table = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Line = Eigen::Array<float, 1, Eigen::Dynamic>;

/// The matrix product, by the fast kernel.
[[nodiscard]] inline Table product(const Eigen::Ref<const Table>& left, const Eigen::Ref<const Table>& right) {
  Table result(left.rows(), right.cols());
  multiply(Product<float>{left.rows(), right.cols(), left.cols(), left.data(), left.outerStride(), 1, right.data(),
                          right.outerStride(), result.data(), result.cols()});
  return result;
}

}  // namespace ballast::learn::nsrdmm

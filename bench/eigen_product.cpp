// Eigen's versions of core/base/product.h. This file is built as two modules with different instruction sets, which
// time_product loads; hidden visibility keeps their copies of Eigen apart.

#include <Eigen/Core>

#include "core/base/product.h"

namespace {

using ballast::Index;
using ballast::Product;
using ballast::Update;

template <class T, int kOrder = Eigen::RowMajor>
using Dense = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, kOrder>;
template <class Matrix>
using Strided = Eigen::Map<Matrix, Eigen::Unaligned, Eigen::OuterStride<>>;

template <class T, int kOrderOfA>
void multiply_in_order(const Product<T>& p, Index a_step) {
  const Strided<const Dense<T, kOrderOfA>> a(p.a, p.rows, p.depth, Eigen::OuterStride<>(a_step));
  const Strided<const Dense<T>> b(p.b, p.depth, p.columns, Eigen::OuterStride<>(p.b_step));
  Strided<Dense<T>> c(p.c, p.rows, p.columns, Eigen::OuterStride<>(p.c_step));
  if (p.update == Update::assign) c.setZero();
  c.noalias() += T(p.update == Update::subtract ? -1 : 1) * (a * b);
}

template <class T>
void multiply_row(const Product<T>& p) {
  using Row = Eigen::RowVectorX<T>;
  const Strided<const Dense<T>> b(p.b, p.depth, p.columns, Eigen::OuterStride<>(p.b_step));
  Eigen::Map<Row> c(p.c, p.columns);
  if (p.update == Update::assign) c.setZero();
  c.noalias() += T(p.update == Update::subtract ? -1 : 1) * Eigen::Map<const Row>(p.a, p.depth) * b;
}

template <class T>
void multiply_any(const Product<T>& p) {
  if (p.rows == 1 && p.a_depth_step == 1) {
    multiply_row(p);
  } else if (p.a_depth_step == 1) {
    multiply_in_order<T, Eigen::RowMajor>(p, p.a_row_step);
  } else {
    multiply_in_order<T, Eigen::ColMajor>(p, p.a_depth_step);
  }
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] void eigen_multiply_floats(const Product<float>& product) {
  multiply_any(product);
}

[[gnu::visibility("default")]] void eigen_multiply_doubles(const Product<double>& product) {
  multiply_any(product);
}

/// Sets the lower triangle of `gram`, row by row, to a'b. Both are rows x columns.
[[gnu::visibility("default")]] void eigen_lower_product(const double* a, const double* b, Index rows, Index columns,
                                                        double* gram) {
  const Eigen::Map<const Dense<double>> left(a, rows, columns);
  const Eigen::Map<const Dense<double>> right(b, rows, columns);
  Eigen::Map<Dense<double>>(gram, columns, columns).triangularView<Eigen::Lower>() = left.transpose() * right;
}
}

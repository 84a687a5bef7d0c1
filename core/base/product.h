#pragma once

#include <cstddef>
#include <cstdint>

namespace ballast {

using Index = std::ptrdiff_t;

enum class Update : std::uint8_t { assign, add, subtract };

/// C (rows x columns) from A (rows x depth) times B (depth x columns).
///
/// A's element (i, k) is `a[i * a_row_step + k * a_depth_step]`, so A may be a transpose. The rows of B and C are
/// contiguous, `b_step` and `c_step` elements apart.
template <class T>
struct Product {
  Index rows;
  Index columns;
  Index depth;
  const T* a;
  Index a_row_step;
  Index a_depth_step;
  const T* b;
  Index b_step;
  T* c;
  Index c_step;
  Update update = Update::assign;
};

/// Computes the product on the calling thread, with the widest vectors that the processor has.
///
/// Nothing is packed or allocated, which suits small and thin matrices. It is about three times as fast as Eigen under
/// the project's portable flags, but no faster for a matrix times a vector, so leave those to Eigen. `./run bench
/// product` measures both.
void multiply(const Product<float>& product);
void multiply(const Product<double>& product);

/// Sets the square matrix `gram` to the sum over rows t of weights[t] x_t x_t'. `x` is rows x columns, row by row.
void weighted_gram(const double* x, const double* weights, Index rows, Index columns, double* gram);

}  // namespace ballast

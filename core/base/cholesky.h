#pragma once

#include "core/base/matrix.h"

namespace ballast {

/// The lower Cholesky factor of a symmetric matrix that gains and loses rows and columns.
///
/// A pivot that is not positive is raised to a tiny share of its diagonal entry, so a semi-definite matrix gives a
/// usable factor; `definite()` tells whether that happened.
class Cholesky {
 public:
  /// An empty factor that can grow to `capacity` rows.
  explicit Cholesky(Index capacity) : lower_(capacity, capacity) {}
  explicit Cholesky(const Matrix& matrix);

  /// Appends `count` rows. `entry(i, j)` gives the matrix for each new row i and j <= i.
  template <class Entry>
  void append(Index count, const Entry& entry) {
    const Index first = size_;
    size_ += count;
    for (Index j = 0; j < size_; ++j) {
      for (Index i = std::max(j, first); i < size_; ++i) lower_(i, j) = entry(i, j);
    }
    eliminate(first);
  }

  /// Removes one row and its column, in time quadratic in the rows after it.
  void remove(Index position);

  void clear() { size_ = 0; }

  /// Overwrites the first `size()` entries of `right` with the solution of LL'x = right.
  void solve(Eigen::Ref<Vector> right) const;

  /// Overwrites `right` with the solution of Lx = right.
  void whiten(Eigen::Ref<Vector> right) const;

  [[nodiscard]] Matrix factor() const;
  [[nodiscard]] double log_determinant() const;
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] bool definite() const { return definite_; }

 private:
  void eliminate(Index first);

  Matrix lower_;
  Index size_ = 0;
  bool definite_ = true;
};

}  // namespace ballast

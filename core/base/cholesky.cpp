#include "core/base/cholesky.h"

#include <algorithm>
#include <cmath>

namespace ballast {
namespace {

constexpr Index kPanel = 24;
constexpr double kLeastPivot = 1e-14;  // as a share of the diagonal entry

}  // namespace

Cholesky::Cholesky(const Matrix& matrix) : Cholesky(matrix.rows()) {
  append(matrix.rows(), [&](Index i, Index j) { return matrix(i, j); });
}

// Left-looking elimination of the rows from `first` on, a panel of columns at a time.
void Cholesky::eliminate(Index first) {
  const Index step = lower_.rows();
  for (Index start = 0; start < size_; start += kPanel) {
    const Index end = std::min(start + kPanel, size_);
    double diagonal[kPanel] = {};
    for (Index j = start; j < end; ++j) diagonal[j - start] = lower_(j, j);
    if (const Index top = std::max(start, first); start > 0) {
      multiply(Product<double>{end - start, size_ - top, start, &lower_(start, 0), 1, step, &lower_(top, 0), step,
                               &lower_(top, start), step, Update::subtract});
    }
    for (Index j = start; j < end; ++j) {
      const Index top = std::max(j, first);
      double* column = &lower_(0, j);
      lower_.col(j).segment(top, size_ - top).noalias() -=
          lower_.block(top, start, size_ - top, j - start) * lower_.row(j).segment(start, j - start).transpose();
      if (j >= first) {
        const double least = std::max(kLeastPivot * std::abs(diagonal[j - start]), 1e-300);
        definite_ = definite_ && column[j] > least;
        column[j] = std::sqrt(std::max(column[j], least));
      }
      const double inverse = 1 / column[j];
      for (Index i = std::max(j + 1, first); i < size_; ++i) column[i] *= inverse;
    }
  }
}

void Cholesky::remove(Index position) {
  --size_;
  for (Index j = 0; j < position; ++j) {
    double* column = &lower_(0, j);
    std::copy(column + position + 1, column + size_ + 1, column + position);
  }
  // Rotations fold the removed column into those after it, which move up and left by one.
  Vector spike = lower_.col(position).head(size_ + 1);
  for (Index j = position; j < size_; ++j) {
    const double* from = &lower_(0, j + 1);
    double* to = &lower_(0, j);
    const double radius = std::sqrt(from[j + 1] * from[j + 1] + spike[j + 1] * spike[j + 1]);
    const double cosine = from[j + 1] / radius;
    const double sine = spike[j + 1] / radius;
    for (Index i = j + 1; i <= size_; ++i) {
      const double value = from[i];
      to[i - 1] = cosine * value + sine * spike[i];
      spike[i] = cosine * spike[i] - sine * value;
    }
  }
}

void Cholesky::whiten(Eigen::Ref<Vector> right) const {
  for (Index j = 0; j < size_; ++j) {
    const double* column = &lower_(0, j);
    const double value = right[j] /= column[j];
    for (Index i = j + 1; i < size_; ++i) right[i] -= value * column[i];
  }
}

void Cholesky::solve(Eigen::Ref<Vector> right) const {
  whiten(right);
  for (Index j = size_ - 1; j >= 0; --j) {
    const Index below = size_ - j - 1;
    right[j] = (right[j] - lower_.col(j).segment(j + 1, below).dot(right.segment(j + 1, below))) / lower_(j, j);
  }
}

Matrix Cholesky::factor() const {
  return lower_.topLeftCorner(size_, size_).triangularView<Eigen::Lower>();
}

double Cholesky::log_determinant() const {
  return 2 * lower_.diagonal().head(size_).array().log().sum();
}

}  // namespace ballast

#include "core/learn/continuous_time/function.h"

#include "core/base/cholesky.h"

namespace ballast::learn::continuous {

void Parametric::nudge(const Points& points, const Vector& errors, const Vector& emphasis, double rate) {
  const Matrix gradients = jacobian(points);
  const Vector shares = emphasis / emphasis.sum();
  const auto some = Eigen::seq(0, points.size() - 1, points.size() > 2000 ? 7 : 1);  // enough for a metric
  const Matrix latest =
      weighted_gram(RowMatrix(gradients(some, Eigen::placeholders::all)), shares(some) / shares(some).sum());

  Matrix metric = experience > 0 ? Matrix(moments / experience) : latest;
  // Damped until the moments have seen enough, since one step of an online run shows only one time.
  metric.diagonal().array() += (std::pow(1 - experience, 4) + 1e-6) * metric.diagonal().array() + 1e-12;
  Vector step = rate * (gradients.transpose() * errors.cwiseProduct(shares));
  Cholesky(metric).solve(step);
  const double change = std::sqrt(std::max(step.dot(metric * step), step.dot(latest * step)));
  parameters += step * std::min(1.0, reach_ / change);

  const double renewal = std::min(2 * rate, 0.3);
  moments += renewal * (latest - moments);
  experience += renewal * (1 - experience);
}

}  // namespace ballast::learn::continuous

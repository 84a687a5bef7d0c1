#include "core/learn/continuous_time/function.h"

#include "core/base/cholesky.h"

namespace ballast::learn::continuous {

void ParametricFunction::update(const Points& points, const Vector& errors, const Vector& sample_weights, double rate) {
  const Matrix gradients = jacobian(points);
  const Vector shares = sample_weights / static_cast<double>(points.size());
  // A large batch gives M from every seventh point, which is faster. An error in M changes the speed of learning, and
  // not the fixed point.
  const auto subsample = Eigen::seq(0, points.size() - 1, points.size() > 2000 ? 7 : 1);
  const Matrix latest = weighted_gram(RowMatrix(gradients(subsample, Eigen::placeholders::all)),
                                      shares(subsample) / shares(subsample).sum());

  Matrix metric = moments_weight > 0 ? Matrix(moments / moments_weight) : latest;
  // The diagonal is damped heavily at first and hardly at all once `moments_weight` nears one. An early M can be
  // singular, since each batch of an online run has points of only one time.
  metric.diagonal().array() += (std::pow(1 - moments_weight, 4) + 1e-6) * metric.diagonal().array() + 1e-12;
  Vector step = rate * (gradients.transpose() * errors.cwiseProduct(shares));
  Cholesky(metric).solve(step);
  const double change = std::sqrt(std::max(step.dot(metric * step), step.dot(latest * step)));
  parameters += step * std::min(1.0, max_change_ / change);

  // M averages over about 1 / (2 rate) batches, and never fewer than three or so.
  const double update_share = std::min(2 * rate, 0.3);
  moments += update_share * (latest - moments);
  moments_weight += update_share * (1 - moments_weight);
}

}  // namespace ballast::learn::continuous

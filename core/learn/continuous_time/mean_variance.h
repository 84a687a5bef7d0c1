#pragma once

#include "core/learn/checkpoint.h"
#include "core/learn/continuous_time/martingale.h"

// Exploratory mean-variance: the least E (X_T - w)^2, less the policy's entropy, with w such that E X_T is a target.
// Wealth starts at one and is discounted, the horizon T is one, and the state is the gap y = X - w.
namespace ballast::learn::continuous {

/// The amounts held are normal, with the mean -gain y and the covariance S e^(decay (T - t)). As a function it is their
/// log-density.
class GaussianPolicy final : public ParametricFunction {
 public:
  /// Starts with no gain and no decay, and with independent amounts of this deviation.
  GaussianPolicy(Index assets, double deviation);

  [[nodiscard]] Vector operator()(const Points& points) const override;
  [[nodiscard]] Matrix jacobian(const Points& points) const override;

  /// For points of one time. `width` multiplies the deviations.
  [[nodiscard]] Matrix draw(const Points& points, Random& random, double width = 1) const;

  [[nodiscard]] Vector gain() const { return parameters.head(assets_); }
  [[nodiscard]] Matrix covariance(double time) const;

 private:
  /// The lower Cholesky factor of the inverse of S.
  [[nodiscard]] Matrix precision_factor() const;
  [[nodiscard]] double decay() const { return parameters[assets_]; }

  Index assets_;
};

/// -y^2 e^(-a s) + b s + c s^2 at the time s before the horizon, which is the form of the optimal value function.
class MeanVarianceValue final : public ParametricFunction {
 public:
  MeanVarianceValue() : ParametricFunction(Vector::Zero(3), 0.1) {}

  [[nodiscard]] Vector operator()(const Points& points) const override;
  [[nodiscard]] Matrix jacobian(const Points& points) const override;
};

/// Fills in the assets' returns over cash for some paths: a column for each asset, with rows as in Paths.
using ReturnSource = std::function<void(Matrix& returns, Index count, Random& random)>;

/// The gap of an investor who holds the action's amounts.
class WealthGapDiffusion final : public Diffusion {
 public:
  WealthGapDiffusion(ReturnSource source, Index assets, Index count, double temperature)
      : Diffusion(1, count), source_(std::move(source)), assets_(assets), temperature_(temperature) {}

  [[nodiscard]] Matrix start(Index count, Random& random) override;
  [[nodiscard]] Matrix advance(const Points& now, Index step, Random& random) override;
  [[nodiscard]] Vector payoff(const Matrix& states) const override { return -states.col(0).array().square(); }
  [[nodiscard]] Vector sample_weights(const Points& points) const override;

  double first_gap = -1;
  double value_decay = 0;  ///< The value function's `a`, by which `sample_weights` scales the gap.

 private:
  ReturnSource source_;
  Index assets_;
  double temperature_;
  Matrix returns_;
};

/// The w at which a policy that closes this share of the gap expects to end at `target`. Without an edge it would grow
/// without bound, so the share counts as at least 5%.
[[nodiscard]] inline double lagrange_multiplier(double target, double closed_share) {
  return 1 + (target - 1) / std::max(closed_share, 0.05);
}

enum class Method : std::uint8_t { policy_gradient, q_learning };

struct MeanVarianceOptions {
  Index assets = 1;
  Index steps = 252;
  Index batch = 128;
  double target = 1.4;
  double temperature = 0.1;
  Method method = Method::policy_gradient;
  StepSizes rates{5, 25};
};

/// Learns the policy, its value and the multiplier w together.
///
/// On a policy's own paths q-learning's update is the actor-critic's, so here it learns from wider exploration.
class MeanVarianceLearner {
 public:
  MeanVarianceLearner(const MeanVarianceOptions& options, ReturnSource source);

  /// Learns from one batch, and returns its entropy-regularised objective.
  double step(int number, Random& random);

  [[nodiscard]] const GaussianPolicy& policy() const { return policy_; }
  /// The share of the gap that the policy is expected to close by the horizon.
  [[nodiscard]] double closed_share() const { return closed_share_; }
  [[nodiscard]] double multiplier() const { return lagrange_multiplier(options_.target, closed_share_); }

  void save(Checkpoint& checkpoint) const;
  void load(const Checkpoint& checkpoint);

 private:
  MeanVarianceOptions options_;
  WealthGapDiffusion diffusion_;
  GaussianPolicy policy_;
  MeanVarianceValue value_;
  double closed_share_ = 0.5;
};

}  // namespace ballast::learn::continuous

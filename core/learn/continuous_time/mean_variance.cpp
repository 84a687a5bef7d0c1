#include "core/learn/continuous_time/mean_variance.h"

#include <format>
#include <numbers>

#include <Eigen/Core>

namespace ballast::learn::continuous {
namespace {

using Array = Eigen::ArrayXd;

/// The most that one step may change the policy's log-density, in root mean square. It guards the first steps, whose
/// rates are large and whose value function is still poor.
constexpr double kMaxLogDensityChange = 0.2;

/// The optimal amounts have the deviation sqrt(temperature / 2) / volatility at the horizon. The first policy assumes
/// this volatility.
constexpr double kTypicalVolatility = 0.2;

/// q-learning's paths are drawn with this many times the policy's deviation.
constexpr double kOffPolicyWidth = 1.25;

/// The parameters are the gain, the decay, and the precision factor's lower triangle by rows, with logs on its
/// diagonal.
Index factor_index(Index assets, Index row, Index column) {
  return assets + 1 + row * (row + 1) / 2 + column;
}

/// Calls `visit(name, number)` for every number of a function's state.
template <class Learned, class Visit>
void each_number(const char* name, Learned& function, const Visit& visit) {
  for (Index i = 0; i < function.parameters.size(); ++i) visit(std::format("{}/{}", name, i), function.parameters[i]);
  for (Index i = 0; i < function.moments.size(); ++i)
    visit(std::format("{}/moments/{}", name, i), function.moments.data()[i]);
  visit(std::format("{}/experience", name), function.moments_weight);
}

}  // namespace

GaussianPolicy::GaussianPolicy(Index assets, double deviation)
    : ParametricFunction(Vector::Zero(factor_index(assets, assets, 0)), kMaxLogDensityChange), assets_(assets) {
  for (Index i = 0; i < assets; ++i) parameters[factor_index(assets, i, i)] = -std::log(deviation);
}

Matrix GaussianPolicy::precision_factor() const {
  Matrix lower = Matrix::Zero(assets_, assets_);
  for (Index i = 0; i < assets_; ++i) {
    lower.row(i).head(i) = parameters.segment(factor_index(assets_, i, 0), i);
    lower(i, i) = std::exp(parameters[factor_index(assets_, i, i)]);
  }
  return lower;
}

Matrix GaussianPolicy::covariance(double time) const {
  const Matrix inverse = precision_factor().triangularView<Eigen::Lower>().solve(Matrix::Identity(assets_, assets_));
  return std::exp(decay() * (1 - time)) * inverse.transpose() * inverse;
}

Vector GaussianPolicy::operator()(const Points& points) const {
  const Matrix lower = precision_factor();
  const auto n = static_cast<double>(assets_);
  const Array log_scale = decay() * (1 - points.times.array());
  const Matrix whitened = (points.actions + points.states * gain().transpose()) * lower;
  return lower.diagonal().array().log().sum() - n * std::log(2 * std::numbers::pi) / 2 -
         (n * log_scale + whitened.rowwise().squaredNorm().array() * (-log_scale).exp()) / 2;
}

Matrix GaussianPolicy::jacobian(const Points& points) const {
  const Matrix lower = precision_factor();
  const Array left = 1 - points.times.array();
  const Matrix residual = points.actions + points.states * gain().transpose();
  const Matrix whitened = residual * lower;
  const Matrix scaled = whitened.array().colwise() * (-decay() * left).exp();
  Matrix gradients(points.size(), parameters.size());
  gradients.leftCols(assets_) = (scaled * lower.transpose()).array().colwise() * -points.states.col(0).array();
  gradients.col(assets_) = left * (whitened.cwiseProduct(scaled).rowwise().sum().array() - assets_) / 2;
  for (Index i = 0; i < assets_; ++i) {
    for (Index j = 0; j < i; ++j)
      gradients.col(factor_index(assets_, i, j)) = -residual.col(i).cwiseProduct(scaled.col(j));
    gradients.col(factor_index(assets_, i, i)) = 1 - lower(i, i) * residual.col(i).array() * scaled.col(i).array();
  }
  return gradients;
}

Matrix GaussianPolicy::draw(const Points& points, Random& random, double width) const {
  Matrix amounts(points.size(), assets_);
  for (double& value : amounts.reshaped()) value = random.normal();
  precision_factor().triangularView<Eigen::Lower>().solveInPlace<Eigen::OnTheRight>(amounts);
  return width * std::exp(decay() * (1 - points.times[0]) / 2) * amounts - points.states * gain().transpose();
}

Vector MeanVarianceValue::operator()(const Points& points) const {
  const Array left = 1 - points.times.array();
  return left * (parameters[1] + parameters[2] * left) -
         points.states.col(0).array().square() * (-parameters[0] * left).exp();
}

Matrix MeanVarianceValue::jacobian(const Points& points) const {
  const Array left = 1 - points.times.array();
  Matrix gradients(points.size(), 3);
  gradients << left * points.states.col(0).array().square() * (-parameters[0] * left).exp(), left, left.square();
  return gradients;
}

Matrix WealthGapDiffusion::start(Index count, Random& random) {
  returns_.resize(steps * count, assets_);
  source_(returns_, count, random);
  return Matrix::Constant(count, 1, first_gap);
}

Matrix WealthGapDiffusion::advance(const Points& now, Index step, Random& /*random*/) {
  return now.states + now.actions.cwiseProduct(returns_.middleRows(step * now.size(), now.size())).rowwise().sum();
}

// The noise of an increment grows as the square of the gap, whose tails are heavy, so its weight falls as the
// fourth power of the gap, which is the inverse of its variance.
Vector WealthGapDiffusion::sample_weights(const Points& points) const {
  const Array size = points.states.col(0).array().square() * (value_decay * (points.times.array() - 1)).exp();
  return (1 + size / temperature_).square().inverse();
}

MeanVarianceLearner::MeanVarianceLearner(const MeanVarianceOptions& options, ReturnSource source)
    : options_(options),
      diffusion_(std::move(source), options.assets, options.steps, options.temperature),
      policy_(options.assets, std::sqrt(options.temperature / 2) / kTypicalVolatility) {}

double MeanVarianceLearner::step(int number, Random& random) {
  const bool off_policy = options_.method == Method::q_learning;
  const Objective objective{options_.temperature};
  const double rate = options_.rates(number);
  diffusion_.first_gap = 1 - multiplier();
  diffusion_.value_decay = value_.parameters[0];
  const Paths paths = sample(
      diffusion_,
      [&](const Points& points, Random& draws) {
        return policy_.draw(points, draws, off_policy ? kOffPolicyWidth : 1);
      },
      options_.batch, random);
  const auto update = off_policy ? q_learning : policy_gradient;
  const double mean_return = update(value_, policy_, paths, objective, Condition::orthogonality, rate);
  // The constraint on the mean is linear in the share of the gap closed, so that share is what is
  // estimated. Each batch's error is clipped at one, since the final gap has heavy tails.
  closed_share_ += rate * std::clamp(1 - paths.reached.states.mean() / diffusion_.first_gap - closed_share_, -1.0, 1.0);
  return mean_return;
}

void MeanVarianceLearner::save(Checkpoint& checkpoint) const {
  const auto put = [&](const std::string& name, double number) { checkpoint.numbers[name] = number; };
  each_number("policy", policy_, put);
  each_number("value", value_, put);
  put("closed", closed_share_);
}

void MeanVarianceLearner::load(const Checkpoint& checkpoint) {
  const auto get = [&](const std::string& name, double& number) { number = checkpoint.number(name); };
  each_number("policy", policy_, get);
  each_number("value", value_, get);
  get("closed", closed_share_);
}

}  // namespace ballast::learn::continuous

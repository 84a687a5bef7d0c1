#include "core/learn/continuous_time/mean_variance.h"

#include <format>
#include <numbers>

#include <Eigen/Core>

namespace ballast::learn::continuous {
namespace {

using Array = Eigen::ArrayXd;

/// The parameters are the gain, the decay, and the root's lower triangle by rows, with logs on its diagonal.
Index root_place(Index assets, Index row, Index column) {
  return assets + 1 + row * (row + 1) / 2 + column;
}

/// Calls `visit(name, number)` for every number of a function's state.
template <class Learned, class Visit>
void each_number(const char* name, Learned& function, const Visit& visit) {
  for (Index i = 0; i < function.parameters.size(); ++i) visit(std::format("{}/{}", name, i), function.parameters[i]);
  for (Index i = 0; i < function.moments.size(); ++i)
    visit(std::format("{}/moments/{}", name, i), function.moments.data()[i]);
  visit(std::format("{}/experience", name), function.experience);
}

}  // namespace

GaussianPolicy::GaussianPolicy(Index assets, double deviation)
    : Parametric(Vector::Zero(root_place(assets, assets, 0)), 0.2), assets_(assets) {
  for (Index i = 0; i < assets; ++i) parameters[root_place(assets, i, i)] = -std::log(deviation);
}

Matrix GaussianPolicy::root() const {
  Matrix lower = Matrix::Zero(assets_, assets_);
  for (Index i = 0; i < assets_; ++i) {
    lower.row(i).head(i) = parameters.segment(root_place(assets_, i, 0), i);
    lower(i, i) = std::exp(parameters[root_place(assets_, i, i)]);
  }
  return lower;
}

Matrix GaussianPolicy::covariance(double time) const {
  const Matrix inverse = root().triangularView<Eigen::Lower>().solve(Matrix::Identity(assets_, assets_));
  return std::exp(decay() * (1 - time)) * inverse.transpose() * inverse;
}

Vector GaussianPolicy::operator()(const Points& points) const {
  const Matrix lower = root();
  const auto n = static_cast<double>(assets_);
  const Array widening = decay() * (1 - points.times.array());
  const Matrix white = (points.actions + points.states * gain().transpose()) * lower;
  return lower.diagonal().array().log().sum() - n * std::log(2 * std::numbers::pi) / 2 -
         (n * widening + white.rowwise().squaredNorm().array() * (-widening).exp()) / 2;
}

Matrix GaussianPolicy::jacobian(const Points& points) const {
  const Matrix lower = root();
  const Array left = 1 - points.times.array();
  const Matrix surprise = points.actions + points.states * gain().transpose();
  const Matrix white = surprise * lower;
  const Matrix scaled = white.array().colwise() * (-decay() * left).exp();
  Matrix gradients(points.size(), parameters.size());
  gradients.leftCols(assets_) = (scaled * lower.transpose()).array().colwise() * -points.states.col(0).array();
  gradients.col(assets_) = left * (white.cwiseProduct(scaled).rowwise().sum().array() - assets_) / 2;
  for (Index i = 0; i < assets_; ++i) {
    for (Index j = 0; j < i; ++j)
      gradients.col(root_place(assets_, i, j)) = -surprise.col(i).cwiseProduct(scaled.col(j));
    gradients.col(root_place(assets_, i, i)) = 1 - lower(i, i) * surprise.col(i).array() * scaled.col(i).array();
  }
  return gradients;
}

Matrix GaussianPolicy::draw(const Points& points, Random& random, double width) const {
  Matrix amounts(points.size(), assets_);
  for (double& value : amounts.reshaped()) value = random.normal();
  root().triangularView<Eigen::Lower>().solveInPlace<Eigen::OnTheRight>(amounts);
  return width * std::exp(decay() * (1 - points.times[0]) / 2) * amounts - points.states * gain().transpose();
}

Vector GapValue::operator()(const Points& points) const {
  const Array left = 1 - points.times.array();
  return left * (parameters[1] + parameters[2] * left) -
         points.states.col(0).array().square() * (-parameters[0] * left).exp();
}

Matrix GapValue::jacobian(const Points& points) const {
  const Array left = 1 - points.times.array();
  Matrix gradients(points.size(), 3);
  gradients << left * points.states.col(0).array().square() * (-parameters[0] * left).exp(), left, left.square();
  return gradients;
}

Matrix GapDiffusion::start(Index count, Random& random) {
  returns_.resize(steps * count, assets_);
  source_(returns_, count, random);
  return Matrix::Constant(count, 1, first_gap);
}

Matrix GapDiffusion::advance(const Points& now, Index step, Random& /*random*/) {
  return now.states + now.actions.cwiseProduct(returns_.middleRows(step * now.size(), now.size())).rowwise().sum();
}

// The noise of an increment grows as the square of the gap, whose tails are heavy, so its weight falls as the fourth.
Vector GapDiffusion::emphasis(const Points& points) const {
  const Array size = points.states.col(0).array().square() * (narrowing * (points.times.array() - 1)).exp();
  return (1 + size / temperature_).square().inverse();
}

MeanVarianceLearner::MeanVarianceLearner(const MeanVarianceOptions& options, ReturnSource source)
    : options_(options),
      diffusion_(std::move(source), options.assets, options.steps, options.temperature),
      policy_(options.assets, std::sqrt(options.temperature / 2) / 0.2) {}

double MeanVarianceLearner::step(int number, Random& random) {
  const bool off_policy = options_.method == Method::q_learning;
  const Objective objective{options_.temperature};
  const double rate = options_.rates(number);
  diffusion_.first_gap = 1 - multiplier();
  diffusion_.narrowing = value_.parameters[0];
  const Paths paths = sample(
      diffusion_,
      [&](const Points& points, Random& draws) { return policy_.draw(points, draws, off_policy ? 1.25 : 1); },
      options_.batch, random);
  const double earned = regularised_return(paths, policy_, objective);
  if (off_policy) {
    q_learning(value_, policy_, paths, objective, Condition::orthogonality, rate);
  } else {
    policy_gradient(value_, policy_, paths, objective, Condition::orthogonality, rate);
  }
  // The constraint on the mean is linear in the share of the gap closed, so that is what is approximated.
  closed_ += rate * std::clamp(1 - paths.reached.states.mean() / diffusion_.first_gap - closed_, -1.0, 1.0);
  return earned;
}

void MeanVarianceLearner::save(Checkpoint& checkpoint) const {
  const auto put = [&](const std::string& name, double number) { checkpoint.numbers[name] = number; };
  each_number("policy", policy_, put);
  each_number("value", value_, put);
  put("closed", closed_);
}

void MeanVarianceLearner::load(const Checkpoint& checkpoint) {
  const auto get = [&](const std::string& name, double& number) { number = checkpoint.number(name); };
  each_number("policy", policy_, get);
  each_number("value", value_, get);
  get("closed", closed_);
}

}  // namespace ballast::learn::continuous

#include <gtest/gtest.h>

#include "core/learn/continuous_time/gibbs.h"
#include "core/learn/torch/neural_function.h"
#include "core/learn/torch/runtime.h"
#include "tests/support/diffusions.h"
#include "tests/support/markets.h"

namespace ballast::test {
namespace {

using namespace learn::continuous;

constexpr double kTemperature = 0.2;

/// A grid of times and states.
Points probes(const std::vector<double>& states) {
  const Vector times = vector_of({0, 0.3, 0.6});
  return {times.replicate(std::ssize(states), 1), vector_of(states).transpose().replicate(3, 1).reshaped(), {}};
}

double relative_error(const Matrix& actual, const Matrix& expected) {
  return (actual - expected).norm() / expected.norm();
}

BehaviourPolicy on_policy(const GaussianPolicy& policy) {
  return [&policy](const Points& points, Random& random) { return policy.draw(points, random); };
}

GaussianPolicy optimal_regulator_policy() {
  GaussianPolicy policy(1, std::sqrt(kTemperature));
  policy.parameters[0] = 1;
  return policy;
}

Vector optimal_regulator_value(const Points& points, double discount) {
  const double rate =
      (kTemperature * std::log(2 * std::numbers::pi * kTemperature) - std::pow(Regulator::kVolatility, 2)) / 2;
  const Eigen::ArrayXd left = 1 - points.times.array();
  return rate * (discount > 0 ? Eigen::ArrayXd((1 - (-discount * left).exp()) / discount) : left) -
         points.states.array().square() / 2;
}

enum class Rule : std::uint8_t { martingale_loss, offline, online };

void evaluate(Function& value, const GaussianPolicy& policy, Diffusion& diffusion, const Objective& objective,
              Rule rule, int iterations, Index batch = 128) {
  Random random(1);
  for (int n = 0; n < iterations; ++n) {
    const double rate = StepSizes{8, 40}(n);
    if (rule == Rule::online) {
      sample_online(diffusion, on_policy(policy), batch, random, [&](const Paths& step) {
        evaluate_policy(value, &policy, step, objective, Condition::orthogonality, rate * step.step_length);
      });
    } else {
      evaluate_policy(value, &policy, sample(diffusion, on_policy(policy), batch, random), objective,
                      rule == Rule::offline ? Condition::orthogonality : Condition::martingale_loss, rate);
    }
  }
}

class PolicyEvaluation : public ::testing::TestWithParam<Rule> {};

TEST_P(PolicyEvaluation, RecoversTheRegulatorsValueWithAndWithoutDiscounting) {
  for (const double discount : {0.0, 0.7}) {
    Regulator regulator(100, discount);
    LinearFunction value(quadratic_features, 8);
    evaluate(value, optimal_regulator_policy(), regulator, {kTemperature, discount}, GetParam(), 500);
    const Points points = probes({-1.5, -0.5, 0, 1});
    EXPECT_LT(relative_error(value(points), optimal_regulator_value(points, discount)), 0.02) << discount;
  }
}

constexpr double kMean = 0.18;
constexpr double kVariance = 0.09;
constexpr double kSquaredSharpe = kMean * kMean / kVariance;

WealthGapDiffusion one_stock() {
  return {normal_returns(Vector::Constant(1, kMean), Matrix::Constant(1, 1, kVariance)), 1, 100, kTemperature};
}

GaussianPolicy optimal_investor_policy() {
  GaussianPolicy policy(1, std::sqrt(kTemperature / (2 * kVariance)));
  policy.parameters.head(2) << kMean / kVariance, kSquaredSharpe;
  return policy;
}

Vector optimal_investor_value(const Points& points) {
  MeanVarianceValue value;
  value.parameters << kSquaredSharpe, kTemperature / 2 * std::log(std::numbers::pi * kTemperature / kVariance),
      kTemperature * kSquaredSharpe / 4;
  return value(points);
}

TEST_P(PolicyEvaluation, RecoversTheMeanVarianceValue) {
  WealthGapDiffusion stock = one_stock();
  MeanVarianceValue value;
  evaluate(value, optimal_investor_policy(), stock, {kTemperature}, GetParam(), 1500);
  const Points points = probes({-1, -0.5, 0.2});
  EXPECT_LT(relative_error(value(points), optimal_investor_value(points)), 0.02);
}

INSTANTIATE_TEST_SUITE_P(Rules, PolicyEvaluation, ::testing::Values(Rule::martingale_loss, Rule::offline, Rule::online),
                         [](const auto& one) {
                           return (std::array{"martingale_loss", "offline", "online"}).at(static_cast<int>(one.param));
                         });

TEST(NeuralValue, RecoversTheRegulatorsValue) {
  learn::prepare_runtime("cpu", 1);
  Regulator regulator(50);
  const auto value = neural_function({});
  evaluate(*value, optimal_regulator_policy(), regulator, {kTemperature}, Rule::martingale_loss, 1000, 64);
  const Points points = probes({-1, -0.5, 0, 1});
  EXPECT_LT(relative_error((*value)(points), optimal_regulator_value(points, 0)), 0.05);
}

// With X a Brownian motion and the payoff X_1, the value is x. Among the functions (k (1 - t) + 1) x the squared
// temporal-difference error is least where the quadratic variation is, at k = -3/2, and not at zero.
TEST(SquaredTemporalDifferenceError, ConvergesToTheWrongValueWhereTheMartingaleLossDoesNot) {
  class Brownian final : public Diffusion {
   public:
    Brownian() : Diffusion(1, 200) {}
    Matrix start(Index count, Random& /*random*/) override { return Matrix::Zero(count, 1); }
    Matrix advance(const Points& now, Index /*step*/, Random& random) override {
      return now.states + std::sqrt(step_length()) * normals(now.size(), 1, random);
    }
    [[nodiscard]] Vector payoff(const Matrix& states) const override { return states; }
  };
  class TimeScaledValue final : public ParametricFunction {
   public:
    TimeScaledValue() : ParametricFunction(Vector::Constant(1, 1), 1) {}
    Vector operator()(const Points& points) const override { return jacobian(points) * parameters + points.states; }
    [[nodiscard]] Matrix jacobian(const Points& points) const override {
      return (1 - points.times.array()) * points.states.array();
    }
  };
  Brownian motion;
  TimeScaledValue right;
  TimeScaledValue wrong;
  Random random(1);
  for (int n = 0; n < 300; ++n) {
    const Paths paths = sample(motion, [](const Points& now, Random&) { return Matrix(now.size(), 0); }, 64, random);
    evaluate_policy(right, nullptr, paths, {}, Condition::martingale_loss, StepSizes()(n));
    const auto change = [&](const Vector& values) -> Vector {
      return values.tail(values.size() - paths.count()) - values.head(values.size() - paths.count());
    };
    wrong.parameters[0] -=
        StepSizes()(n) * change(wrong(paths.visited)).dot(change(wrong.jacobian(paths.visited))) / 64;
  }
  EXPECT_NEAR(right.parameters[0], 0, 0.05);
  EXPECT_NEAR(wrong.parameters[0], -1.5, 0.05);
}

TEST(Gradients, MatchFiniteDifferences) {
  Random random(1);
  const Points points{vector_of({0.1, 0.5, 0.9}), normals(3, 1, random), normals(3, 3, random)};
  GaussianPolicy policy(3, 1);
  MeanVarianceValue value;
  for (ParametricFunction* function : std::array<ParametricFunction*, 2>{&policy, &value}) {
    function->parameters = 0.3 * normals(function->parameters.size(), 1, random);
    const Matrix gradients = function->jacobian(points);
    for (Index i = 0; i < gradients.cols(); ++i) {
      const Vector before = (*function)(points);
      function->parameters[i] += 1e-7;
      EXPECT_TRUE(near(((*function)(points)-before) / 1e-7, gradients.col(i), 1e-4)) << i;
    }
  }
}

class OptimalPolicy : public ::testing::TestWithParam<Method> {
 protected:
  /// The thesis's A.3: a gain of C^-1 m, and a covariance of C^-1 temperature / 2 x e^(m'C^-1 m (T - t)).
  static void expect_recovered(const Vector& mean, const Matrix& covariance, int iterations) {
    learn::prepare_runtime("cpu", 1);
    const MeanVarianceOptions options{.assets = mean.size(), .batch = 64, .method = GetParam()};
    MeanVarianceLearner learner(options, normal_returns(mean, covariance));
    Random random(1);
    for (int n = 0; n < iterations; ++n) learner.step(n, random);
    Matrix inverse = Matrix::Identity(mean.size(), mean.size());
    for (Index j = 0; j < inverse.cols(); ++j) Cholesky(covariance).solve(inverse.col(j));
    const double k = mean.dot(inverse * mean);
    EXPECT_LT(relative_error(learner.policy().gain(), inverse * mean), 0.05);
    for (const double time : {0.0, 0.5, 1.0}) {
      const Matrix expected = inverse * options.temperature / 2 * std::exp(k * (1 - time));
      EXPECT_LT(relative_error(learner.policy().covariance(time), expected), 0.05) << time;
    }
    EXPECT_NEAR(learner.multiplier() / ((options.target * std::exp(k) - 1) / std::expm1(k)), 1, 0.05);
  }
};

TEST_P(OptimalPolicy, IsRecoveredForOneAsset) {
  expect_recovered(Vector::Constant(1, 0.28), Matrix::Constant(1, 1, 0.09), 1500);
}

TEST_P(OptimalPolicy, IsRecoveredForFiveCorrelatedAssets) {
  const Vector deviations = vector_of({0.15, 0.2, 0.25, 0.3, 0.2});
  const Matrix correlations = 0.4 * Matrix::Ones(5, 5) + 0.6 * Matrix::Identity(5, 5);
  expect_recovered(vector_of({0.12, 0.02, 0.2, 0.1, 0.15}),
                   deviations.asDiagonal() * correlations * deviations.asDiagonal(), 3000);
}

INSTANTIATE_TEST_SUITE_P(Methods, OptimalPolicy, ::testing::Values(Method::policy_gradient, Method::q_learning),
                         [](const auto& one) { return one.param == Method::q_learning ? "q_learning" : "gradient"; });

TEST(QLearning, FindsTheDiscountedRegulatorsPolicyByEitherConditionAndOnline) {
  const Objective objective{kTemperature, 0.5};
  for (const Rule rule : {Rule::martingale_loss, Rule::offline, Rule::online}) {
    Regulator regulator(40, objective.discount);
    LinearFunction value(quadratic_features, 8);
    GaussianPolicy policy(1, 1);
    Random random(1);
    for (int n = 0; n < 1500; ++n) {
      const double rate = StepSizes{5, 50}(n);
      if (rule == Rule::online) {
        sample_online(regulator, on_policy(policy), 128, random, [&](const Paths& step) {
          q_learning(value, policy, step, objective, Condition::orthogonality, rate * step.step_length);
        });
      } else {
        q_learning(value, policy, sample(regulator, on_policy(policy), 128, random), objective,
                   rule == Rule::offline ? Condition::orthogonality : Condition::martingale_loss, rate);
      }
    }
    EXPECT_NEAR(policy.gain()[0], 1, 0.05) << static_cast<int>(rule);
    EXPECT_NEAR(policy.covariance(0.5)(0, 0) / kTemperature, 1, 0.1) << static_cast<int>(rule);
  }
}

TEST(GibbsPolicy, OfANeuralQFunctionIsNormalisedAndImprovesToNearTheBest) {
  learn::prepare_runtime("cpu", 1);
  Regulator regulator(20);
  const auto value = neural_function({});
  const auto q = neural_function({.actions = 1, .seed = 1});
  GibbsPolicy policy(*q, kTemperature, -3, 3, 15);
  const BehaviourPolicy behaviour = [&](const Points& points, Random& random) { return policy.draw(points, random); };
  Random random(1);
  const auto mean_return = [&] {
    return regularised_return(sample(regulator, behaviour, 2000, random), policy, {kTemperature});
  };
  const double before = mean_return();
  for (int n = 0; n < 400; ++n) {
    q_learning(*value, policy, sample(regulator, behaviour, 32, random), {kTemperature}, Condition::orthogonality,
               StepSizes{20, 100}(n));
  }
  const double best = optimal_regulator_value(probes({1}), 0)[0];  // as E x^2 is one
  EXPECT_LT(best - mean_return(), 0.05 * (best - before));
  EXPECT_TRUE(near(policy.mean({Vector::Constant(2, 0.4), vector_of({-1, 0.5}), {}}), vector_of({1, -0.5}), 0.25));
  const Points cells{Vector::Zero(15), Matrix::Ones(15, 1), Vector::LinSpaced(15, -2.8, 2.8)};
  EXPECT_NEAR(0.4 * policy(cells).array().exp().sum(), 1, 1e-9);
}

}  // namespace
}  // namespace ballast::test

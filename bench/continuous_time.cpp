// The three experiments of `./run bench continuous-time`, as Markdown.

#include <algorithm>
#include <format>
#include <iostream>

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/learn/torch/runtime.h"
#include "tests/support/diffusions.h"

namespace ballast::test {
namespace {

using namespace learn::continuous;

constexpr Index kDays = 252;
constexpr std::size_t kHistories = 60;
constexpr int kIterations = 200;
constexpr Index kBatch = 32;
constexpr double kCashRate = 0.02;

/// Jia and Zhou (2022), section 5.1: the better of Wang and Zhou's algorithm and their offline actor-critic.
constexpr std::array kDrifts = {-0.5, -0.3, -0.1, 0.0, 0.1, 0.3, 0.5};
constexpr std::array kVolatilities = {0.1, 0.2, 0.3, 0.4};
constexpr std::array<std::array<double, 4>, 7> kPublished = {{{8.15, 3.98, 2.54, 1.80},
                                                              {4.37, 2.10, 1.32, 0.93},
                                                              {1.37, 0.62, 0.41, 0.30},
                                                              {0.20, 0.10, 0.07, 0.05},
                                                              {0.84, 0.40, 0.27, 0.20},
                                                              {3.71, 1.78, 1.12, 0.74},
                                                              {7.35, 3.58, 2.28, 1.60}}};

struct Outcome {
  double sharpe;
  double wealth;
};

/// Learns from one history of twenty years, and scores the policy's mean by the exact moments of daily rebalancing.
Outcome learn_from_history(double drift, double volatility, Method method, std::uint64_t seed) {
  Random random(seed);
  const double growth = (drift - kCashRate) / kDays;
  const double variance = volatility * volatility / kDays;
  const Vector history =
      (growth - variance / 2 + std::sqrt(variance) * normals(20 * kDays, 1, random).array()).exp() - 1;
  const auto cut = [&](Matrix& returns, Index count, Random& draws) {
    for (Index path = 0; path < count; ++path) {
      returns.reshaped(count, kDays).row(path) = history.segment(draws.below(history.size() - kDays + 1), kDays);
    }
  };
  MeanVarianceLearner learner({.batch = kBatch, .method = method}, cut);
  for (int n = 0; n < kIterations; ++n) learner.step(n, random);

  // Each day multiplies the gap by 1 - gain x return.
  const double gain = learner.policy().gain()[0];
  const double first = 1 - gain * std::expm1(growth);
  const double scatter = gain * gain * std::exp(2 * growth) * std::expm1(variance);
  const double gap = 1 - learner.multiplier();
  const double wealth = learner.multiplier() + gap * std::pow(first, kDays);
  const double deviation = -gap * std::sqrt(std::pow(first * first + scatter, kDays) - std::pow(first, 2 * kDays));
  return {(wealth - 1) / deviation, wealth};
}

/// Prints one cell, and returns whether it meets the marks.
bool cell(std::size_t row, std::size_t column) {
  const double drift = kDrifts.at(row);
  const double volatility = kVolatilities.at(column);
  const double published = kPublished.at(row).at(column);
  std::cout << std::format("| {} | {} | {:.2f} | {:.3g} |", drift, volatility, published,
                           std::sqrt(std::expm1(std::pow((drift - kCashRate) / volatility, 2))));
  bool met = true;
  for (const Method method : {Method::policy_gradient, Method::q_learning}) {
    Vector sharpes(kHistories);
    std::vector<double> wealths(kHistories);
    parallel_for(kHistories, processor_count(), [&](std::size_t i) {
      const Outcome outcome = learn_from_history(drift, volatility, method, (4 * row + column) * kHistories + i);
      sharpes[static_cast<Index>(i)] = outcome.sharpe;
      wealths[i] = outcome.wealth;
    });
    const double wealth = quantile(wealths, 0.5);
    met = met && sharpes.mean() >= 0.95 * published && std::abs(wealth - 1.4) <= 0.05;
    std::cout << std::format(" {:.3g} | {:.3f} |", sharpes.mean(), wealth);
  }
  const bool marked = std::abs(drift) >= 0.3;
  std::cout << (marked ? met ? " met |" : " MISSED |" : " |") << '\n' << std::flush;
  return met || !marked;
}

bool grid() {
  std::cout << std::format(
                   "\nMean Sharpe ratio and median expected wealth: {} histories, {} iterations of {} paths\n\n",
                   kHistories, kIterations, kBatch)
            << "| μ | σ | published | ceiling | policy gradient | wealth | q-learning | wealth | |\n"
            << "|---|---|---|---|---|---|---|---|---|\n";
  bool met = true;
  for (std::size_t row = 0; row < kDrifts.size(); ++row) {
    for (std::size_t column = 0; column < kVolatilities.size(); ++column) met = cell(row, column) && met;
  }
  return met;
}

constexpr Objective kRegulated{.temperature = 0.2};

Matrix random_actions(const Points& points, Random& random) {
  return normals(points.size(), 1, random);
}

double gain_by_little_q(Index steps, int iterations, Random& random) {
  Regulator regulator(steps);
  LinearFunction value(quadratic_features, 8);
  GaussianPolicy policy(1, 1);
  for (int n = 0; n < iterations; ++n)
    q_learning(value, policy, sample(regulator, random_actions, 16, random), kRegulated, Condition::orthogonality,
               StepSizes()(n));
  return policy.gain()[0];
}

/// Watkins's Q-learning of one step's action values, from the same paths, with the same steps, and with features that
/// hold the true Q-function.
double gain_by_big_q(Index steps, int iterations, Random& random) {
  Regulator regulator(steps);
  LinearFunction q(
      [](const Points& points) {
        Matrix features(points.size(), 10);
        features << quadratic_features(points), points.states.cwiseProduct(points.actions), points.actions.cwiseAbs2();
        return features;
      },
      10);
  const auto gain = [&] { return std::clamp(q.parameters[8] / std::min(2 * q.parameters[9], -1e-12), -3.0, 3.0); };
  for (int n = 0; n < iterations; ++n) {
    const Paths paths = sample(regulator, random_actions, 16, random);
    Points greedy = paths.visited;
    greedy.actions = -gain() * greedy.states;
    Vector next(greedy.size());
    next << q(greedy).tail(greedy.size() - paths.count()), paths.payoffs;
    q.update(paths.visited, paths.step_length * paths.rewards + next - q(paths.visited), paths.sample_weights,
             StepSizes()(n));
  }
  return gain();
}

void step_lengths() {
  constexpr std::size_t kSeeds = 10;
  std::cout << "\nThe regulator's gain, whose best value is 1: root mean square error after 300 batches of 16 paths\n\n"
            << "| Δt | q-learning | Q-learning |\n|---|---|---|\n";
  for (const Index steps : {12, 52, 252, 2520}) {
    Matrix gains(kSeeds, 2);
    parallel_for(kSeeds, processor_count(), [&](std::size_t seed) {
      Random random(seed);
      gains(static_cast<Index>(seed), 0) = gain_by_little_q(steps, 300, random);
      gains(static_cast<Index>(seed), 1) = gain_by_big_q(steps, 300, random);
    });
    const Vector errors = (gains.array() - 1).square().colwise().mean().sqrt();
    std::cout << std::format("| 1/{} | {:.3f} | {:.3f} |\n", steps, errors[0], errors[1]) << std::flush;
  }
}

void regret() {
  constexpr std::size_t kSeeds = 10;
  constexpr std::array kMarks = {100, 300, 1000, 3000, 10'000};
  Matrix totals(kSeeds, kMarks.size());
  parallel_for(kSeeds, processor_count(), [&](std::size_t seed) {
    Regulator regulator(50);
    LinearFunction value(quadratic_features, 8);
    GaussianPolicy policy(1, 1);
    Random random(seed);
    const auto on_policy = [&](const Points& points, Random& draws) { return policy.draw(points, draws); };
    double total = 0;
    for (int n = 0, mark = 0; n < kMarks.back(); ++n) {
      total += Regulator::regret(policy, kRegulated.temperature);
      q_learning(value, policy, sample(regulator, on_policy, 16, random), kRegulated, Condition::martingale_loss,
                 StepSizes{2, 50}(n));
      if (n + 1 == kMarks.at(mark)) totals(static_cast<Index>(seed), mark++) = total;
    }
  });
  const auto bound = [](double n) { return std::pow(n, 0.75) * std::sqrt(std::log(n)); };
  std::cout << "\nThe regulator's regret under q-learning by the martingale loss, with steps of 2 / (n + 50)\n\n"
            << "| iterations | regret | n^(3/4) (ln n)^(1/2), scaled to meet it at the first |\n|---|---|---|\n";
  for (Index mark = 0; mark < totals.cols(); ++mark) {
    std::cout << std::format("| {} | {:.1f} | {:.1f} |\n", kMarks.at(mark), totals.col(mark).mean(),
                             totals.col(0).mean() * bound(kMarks.at(mark)) / bound(kMarks[0]));
  }
}

}  // namespace
}  // namespace ballast::test

int main() try {
  ballast::learn::prepare_runtime("cpu", 1);
  ballast::test::step_lengths();
  ballast::test::regret();
  return ballast::test::grid() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

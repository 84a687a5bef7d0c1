#include "core/learn/continuous_time/paths.h"

namespace ballast::learn::continuous {
namespace {

/// Divides each path's weights by the mean weight of the other paths. A mean that included the path's own would depend
/// on where its actions led, and so on its errors, which would bias the fixed point by an amount of order 1 / count.
/// A single path has no others, and keeps its weights.
Vector normalised(Vector weights, Index count) {
  if (count == 1) return weights;
  auto by_path = weights.reshaped(count, weights.size() / count);
  const Eigen::ArrayXd means = by_path.rowwise().mean();
  by_path.array().colwise() /= ((means.sum() - means) / static_cast<double>(count - 1)).max(1e-300);
  return weights;
}

Paths sample_segment(Diffusion& diffusion, const BehaviourPolicy& behaviour, Matrix states, Index first, Index steps,
                     Random& random) {
  const Index count = states.rows();
  Paths paths{.visited = Points{Vector(steps * count), Matrix(steps * count, states.cols()), {}},
              .reached = Points{Vector(count), std::move(states), {}},
              .step_length = diffusion.step_length()};
  Points& now = paths.reached;
  for (Index k = 0; k < steps; ++k) {
    now.times.setConstant(static_cast<double>(first + k) * paths.step_length);
    now.actions = behaviour(now, random);
    if (k == 0) paths.visited.actions.resize(steps * count, now.actions.cols());
    paths.visited.times.segment(k * count, count) = now.times;
    paths.visited.states.middleRows(k * count, count) = now.states;
    paths.visited.actions.middleRows(k * count, count) = now.actions;
    now.states = diffusion.advance(now, first + k, random);
  }
  now.times.setConstant(static_cast<double>(first + steps) * paths.step_length);
  paths.rewards = diffusion.reward(paths.visited);
  paths.sample_weights = normalised(diffusion.sample_weights(paths.visited), count);
  if (first + steps == diffusion.steps) paths.payoffs = diffusion.payoff(now.states);
  return paths;
}

}  // namespace

Paths sample(Diffusion& diffusion, const BehaviourPolicy& behaviour, Index count, Random& random) {
  return sample_segment(diffusion, behaviour, diffusion.start(count, random), 0, diffusion.steps, random);
}

void sample_online(Diffusion& diffusion, const BehaviourPolicy& behaviour, Index count, Random& random,
                   const std::function<void(const Paths&)>& learn) {
  Matrix states = diffusion.start(count, random);
  for (Index step = 0; step < diffusion.steps; ++step) {
    Paths paths = sample_segment(diffusion, behaviour, std::move(states), step, 1, random);
    learn(paths);
    states = std::move(paths.reached.states);
  }
}

}  // namespace ballast::learn::continuous

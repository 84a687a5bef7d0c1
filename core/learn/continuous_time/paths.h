#pragma once

#include <functional>

#include "core/learn/continuous_time/function.h"

namespace ballast::learn::continuous {

/// A controlled diffusion, of which a learner sees only samples. It moves a batch of paths, a row for each.
class Diffusion {
 public:
  Diffusion(double length, Index count) : horizon(length), steps(count) {}
  virtual ~Diffusion() = default;

  /// Begins `count` new paths, and returns their states.
  [[nodiscard]] virtual Matrix start(Index count, Random& random) = 0;
  /// The states a step later. `step` counts from zero.
  [[nodiscard]] virtual Matrix advance(const Points& now, Index step, Random& random) = 0;
  /// The running reward, for a unit of time.
  [[nodiscard]] virtual Vector reward(const Points& points) const { return Vector::Zero(points.size()); }
  [[nodiscard]] virtual Vector payoff(const Matrix& states) const = 0;
  /// The weight of each time and state in an update. The martingale conditions hold under any such weights, so a
  /// problem can give less weight to the states where its noise is large.
  [[nodiscard]] virtual Vector sample_weights(const Points& points) const { return Vector::Ones(points.size()); }

  [[nodiscard]] double step_length() const { return horizon / static_cast<double>(steps); }

  double horizon;
  Index steps;
};

/// Draws an action for each point's time and state.
using BehaviourPolicy = std::function<Matrix(const Points&, Random&)>;

/// A segment of some paths. Their rows are interleaved: row k x count + p is path p at the segment's step k.
struct Paths {
  Points visited;
  Points reached;  ///< Where each path stands after the segment.
  Vector rewards;
  Vector sample_weights;  ///< The diffusion's, scaled to a mean of about one.
  Vector payoffs;         ///< Empty unless the segment ends at the horizon.
  double step_length;

  [[nodiscard]] Index count() const { return reached.size(); }
};

/// `count` whole paths, for learning offline.
[[nodiscard]] Paths sample(Diffusion& diffusion, const BehaviourPolicy& behaviour, Index count, Random& random);

/// Runs `count` paths and gives each step to `learn` as it happens, so that what is learned acts at once.
void sample_online(Diffusion& diffusion, const BehaviourPolicy& behaviour, Index count, Random& random,
                   const std::function<void(const Paths&)>& learn);

}  // namespace ballast::learn::continuous

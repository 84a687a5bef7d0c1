#pragma once

#include <cmath>

namespace ballast::solve {

/// A function's `value` `at` one point.
struct Sample {
  double at;
  double value;
};

/// Narrows a bracket of a continuous function's root, and returns the end at which the function is at most zero.
///
/// `above.value` is positive and `below.value` is not. Stops when the function is within `tolerance` under zero, or
/// the ends meet. The method is false position with the Illinois rule: when one end moves twice in a row, the other's
/// value is halved, which stops it from sticking. After four such moves it bisects, so that 200 steps are enough to
/// shrink any bracket to the precision of a double.
template <class Function>
Sample narrow_root(const Function& function, Sample above, Sample below, double tolerance) {
  double above_weight = above.value + tolerance / 2;  // aim for the middle of the tolerance
  double below_weight = below.value + tolerance / 2;
  int streak = 0;  // how often in a row one end has moved: positive for `above`
  for (int i = 0; i < 200 && below.value < -tolerance; ++i) {
    const double width = below.at - above.at;
    if (std::abs(width) <= 1e-14 * (std::abs(above.at) + std::abs(below.at))) break;
    const double share = std::abs(streak) > 3 ? 0.5 : above_weight / (above_weight - below_weight);
    const double at = above.at + share * width;
    const Sample sample{at, function(at)};
    if (sample.value > 0) {
      streak = streak > 0 ? streak + 1 : 1;
      above = sample;
      above_weight = sample.value + tolerance / 2;
      if (streak > 1) below_weight /= 2;
    } else {
      streak = streak < 0 ? streak - 1 : -1;
      below = sample;
      below_weight = sample.value + tolerance / 2;
      if (streak < -1) above_weight /= 2;
    }
  }
  return below;
}

/// The root of an increasing function, sought outward from `start` in tripling steps as far as `start` +- `reach`.
/// Where there is none, returns the end of that range that came nearest.
template <class Function>
Sample find_root(const Function& function, double start, double first_step, double reach, double tolerance) {
  Sample near{start, function(start)};
  const double direction = near.value > 0 ? -1 : 1;
  for (double step = first_step; std::abs(near.value) > tolerance && std::abs(near.at - start) < reach; step *= 3) {
    const double at = start + direction * std::fmin(step, reach);
    const Sample far{at, function(at)};
    if ((far.value > 0) != (near.value > 0)) {
      return far.value > 0 ? narrow_root(function, far, near, tolerance) : narrow_root(function, near, far, tolerance);
    }
    near = far;
    if (step >= reach) break;
  }
  return near;
}

}  // namespace ballast::solve

#include "core/learn/continuous_time/martingale.h"

#include "core/base/errors.h"

namespace ballast::learn::continuous {
namespace {

double decay(const Paths& paths, const Objective& objective) {
  return std::exp(-objective.discount * paths.step_length);
}

Vector running_gain(const Function* log_policy, const Paths& paths, const Objective& objective) {
  if (objective.temperature == 0) return paths.rewards * paths.step_length;
  return (paths.rewards - objective.temperature * (*log_policy)(paths.visited)) * paths.step_length;
}

/// The martingale's increment over each step, discounted to the step's start.
Vector increments(const Function& value, const Function* log_policy, const Paths& paths, const Objective& objective) {
  const Vector now = value(paths.visited);
  Vector next(now.size());
  next << now.tail(now.size() - paths.count()), paths.payoffs.size() > 0 ? paths.payoffs : value(paths.reached);
  return decay(paths, objective) * next - now + running_gain(log_policy, paths, objective);
}

/// For each row, the discounted sum of its path's terms from there on.
Vector sum_ahead(Vector terms, const Paths& paths, const Objective& objective) {
  if (paths.payoffs.size() == 0 || paths.visited.times[0] > 0)
    throw InternalError("NEEDS_WHOLE_PATHS",
                        "the martingale loss cannot learn online; use the orthogonality conditions");
  const double factor = decay(paths, objective);
  for (Index row = terms.size() - paths.count() - 1; row >= 0; --row) terms[row] += factor * terms[row + paths.count()];
  return terms;
}

void move_value(Function& value, const Vector& moves, const Paths& paths, const Objective& objective,
                Condition condition, double rate) {
  value.nudge(
      paths.visited,
      condition == Condition::martingale_loss ? sum_ahead(moves, paths, objective) : Vector(moves / paths.step_length),
      paths.emphasis, rate);
}

/// An increment over its length estimates how far q is too low at the action taken.
void move_policy(Function& log_policy, const Vector& moves, const Paths& paths, const Objective& objective,
                 double rate) {
  log_policy.nudge(paths.visited, moves / (paths.step_length * objective.temperature), paths.emphasis, rate);
}

}  // namespace

double regularised_return(const Paths& paths, const Function& log_policy, const Objective& objective) {
  Vector gains = running_gain(&log_policy, paths, objective);
  if (paths.payoffs.size() > 0) gains.tail(paths.count()) += decay(paths, objective) * paths.payoffs;
  return sum_ahead(std::move(gains), paths, objective).head(paths.count()).mean();
}

void evaluate_policy(Function& value, const Function* log_policy, const Paths& paths, const Objective& objective,
                     Condition condition, double rate) {
  move_value(value, increments(value, log_policy, paths, objective), paths, objective, condition, rate);
}

// The value's gradient is the mean of the sum of grad(log policy) x the increment. The entropy's own gradient has a
// mean of zero, and is left out.
void policy_gradient(Function& value, Function& log_policy, const Paths& paths, const Objective& objective,
                     Condition critic, double rate) {
  const Vector moves = increments(value, &log_policy, paths, objective);
  move_policy(log_policy, moves, paths, objective, rate);
  move_value(value, moves, paths, objective, critic, rate);
}

void q_learning(Function& value, Function& log_policy, const Paths& paths, const Objective& objective,
                Condition condition, double rate) {
  const Vector moves = increments(value, &log_policy, paths, objective);
  move_value(value, moves, paths, objective, condition, rate);
  if (condition == Condition::orthogonality) {
    move_policy(log_policy, moves, paths, objective, rate);
    return;
  }
  // q at time s enters the loss at every earlier time t, so it answers for the discounted sum of their residuals.
  Vector blame = sum_ahead(moves, paths, objective).cwiseProduct(paths.emphasis) * paths.step_length;
  const double factor = decay(paths, objective);
  for (Index row = paths.count(); row < blame.size(); ++row) blame[row] += factor * blame[row - paths.count()];
  const double scale = paths.emphasis.mean() * paths.reached.times[0] * paths.step_length * objective.temperature;
  log_policy.nudge(paths.visited, blame / scale, Vector::Ones(blame.size()), rate);
}

}  // namespace ballast::learn::continuous

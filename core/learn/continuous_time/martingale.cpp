#include "core/learn/continuous_time/martingale.h"

#include "core/base/errors.h"

namespace ballast::learn::continuous {
namespace {

double step_discount(const Paths& paths, const Objective& objective) {
  return std::exp(-objective.discount * paths.step_length);
}

/// Each step's (reward - temperature x log-density) x dt.
Vector regularised_rewards(const Function* log_policy, const Paths& paths, const Objective& objective) {
  if (objective.temperature == 0) return paths.rewards * paths.step_length;
  return (paths.rewards - objective.temperature * (*log_policy)(paths.visited)) * paths.step_length;
}

/// The martingale's increment over each step, discounted to the step's start: e^(-b dt) J(next) - J(now) + reward.
Vector martingale_increments(const Function& value, const Vector& rewards, const Paths& paths,
                             const Objective& objective) {
  const Vector now = value(paths.visited);
  Vector next(now.size());
  next << now.tail(now.size() - paths.count()), paths.payoffs.size() > 0 ? paths.payoffs : value(paths.reached);
  return step_discount(paths, objective) * next - now + rewards;
}

/// For each row, the discounted sum of its path's terms from there on.
Vector discounted_tail_sums(Vector terms, const Paths& paths, const Objective& objective) {
  const double factor = step_discount(paths, objective);
  for (Index row = terms.size() - paths.count() - 1; row >= 0; --row) terms[row] += factor * terms[row + paths.count()];
  return terms;
}

double mean_return(Vector rewards, const Paths& paths, const Objective& objective) {
  if (paths.payoffs.size() > 0) rewards.tail(paths.count()) += step_discount(paths, objective) * paths.payoffs;
  return discounted_tail_sums(std::move(rewards), paths, objective).head(paths.count()).mean();
}

void update_value(Function& value, const Vector& increments, const Paths& paths, const Objective& objective,
                  Condition condition, double rate) {
  if (condition == Condition::martingale_loss && (paths.payoffs.size() == 0 || paths.visited.times[0] > 0)) {
    throw InternalError("NEEDS_WHOLE_PATHS",
                        "the martingale loss cannot learn online; use the orthogonality conditions");
  }
  value.update(paths.visited,
               condition == Condition::martingale_loss ? discounted_tail_sums(increments, paths, objective)
                                                       : Vector(increments / paths.step_length),
               paths.sample_weights, rate);
}

/// An increment divided by dt estimates by how much q is too low at the action taken.
void update_policy(Function& log_policy, const Vector& increments, const Paths& paths, const Objective& objective,
                   double rate) {
  log_policy.update(paths.visited, increments / (paths.step_length * objective.temperature), paths.sample_weights,
                    rate);
}

/// q at a time s enters the martingale loss at every earlier time t, so its error is the discounted sum of the
/// residuals at those times.
void update_policy_by_martingale_loss(Function& log_policy, const Vector& increments, const Paths& paths,
                                      const Objective& objective, double rate) {
  Vector residual_sums =
      discounted_tail_sums(increments, paths, objective).cwiseProduct(paths.sample_weights) * paths.step_length;
  const double factor = step_discount(paths, objective);
  for (Index row = paths.count(); row < residual_sums.size(); ++row)
    residual_sums[row] += factor * residual_sums[row - paths.count()];
  const double scale = paths.reached.times[0] * paths.step_length * objective.temperature;
  log_policy.update(paths.visited, residual_sums / scale, Vector::Ones(residual_sums.size()), rate);
}

}  // namespace

double regularised_return(const Paths& paths, const Function& log_policy, const Objective& objective) {
  return mean_return(regularised_rewards(&log_policy, paths, objective), paths, objective);
}

void evaluate_policy(Function& value, const Function* log_policy, const Paths& paths, const Objective& objective,
                     Condition condition, double rate) {
  const Vector rewards = regularised_rewards(log_policy, paths, objective);
  update_value(value, martingale_increments(value, rewards, paths, objective), paths, objective, condition, rate);
}

// The value's gradient is the mean of the sum of grad(log policy) x the increment. The entropy's own gradient has a
// mean of zero, and is left out.
double policy_gradient(Function& value, Function& log_policy, const Paths& paths, const Objective& objective,
                       Condition critic, double rate) {
  Vector rewards = regularised_rewards(&log_policy, paths, objective);
  const Vector increments = martingale_increments(value, rewards, paths, objective);
  update_policy(log_policy, increments, paths, objective, rate);
  update_value(value, increments, paths, objective, critic, rate);
  return mean_return(std::move(rewards), paths, objective);
}

double q_learning(Function& value, Function& log_policy, const Paths& paths, const Objective& objective,
                  Condition condition, double rate) {
  Vector rewards = regularised_rewards(&log_policy, paths, objective);
  const Vector increments = martingale_increments(value, rewards, paths, objective);
  update_value(value, increments, paths, objective, condition, rate);
  if (condition == Condition::orthogonality) {
    update_policy(log_policy, increments, paths, objective, rate);
  } else {
    update_policy_by_martingale_loss(log_policy, increments, paths, objective, rate);
  }
  return mean_return(std::move(rewards), paths, objective);
}

}  // namespace ballast::learn::continuous

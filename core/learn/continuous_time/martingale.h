#pragma once

#include "core/learn/continuous_time/paths.h"

// The learning rules. All rest on one fact: with the right value function J and q-function,
// e^(-bt) J(t, X) + the integral of e^(-bs) (reward - q) ds is a martingale.
//
// A policy is given as its log-density. Temperature times that is the q-function whose Gibbs policy it is, so the
// constraint that exp(q / temperature) integrates to one always holds, and learning q improves the policy.
namespace ballast::learn::continuous {

enum class Condition : std::uint8_t {
  /// Gradient descent on the squared distance from the martingale to its last value. Needs whole paths.
  martingale_loss,
  /// Stochastic approximation of the martingale's increments being orthogonal to the functions' gradients.
  orthogonality,
};

/// Steps of A / (n + B), under which Tang and Zhou bound the regret.
struct StepSizes {
  double a = 10;
  double b = 20;

  [[nodiscard]] double operator()(double n) const { return a / (n + b); }
};

struct Objective {
  double temperature = 0;  ///< The weight of the policy's entropy.
  double discount = 0;     ///< The discount rate b, for a unit of time.
};

/// The mean, over the paths, of the discounted rewards, entropy and any payoff.
[[nodiscard]] double regularised_return(const Paths& paths, const Function& log_policy, const Objective& objective);

/// Moves `value` toward that of the policy that drew the paths. `log_policy` may be null at a temperature of zero.
void evaluate_policy(Function& value, const Function* log_policy, const Paths& paths, const Objective& objective,
                     Condition condition, double rate);

/// The actor-critic: evaluates the policy that drew the paths, and moves it up the gradient of its value.
/// Returns the `regularised_return` from before the update.
double policy_gradient(Function& value, Function& log_policy, const Paths& paths, const Objective& objective,
                       Condition critic, double rate);

/// Moves both toward the optimal ones. Under the orthogonality conditions any policy may have drawn the paths; the
/// martingale loss needs this one's. Returns the `regularised_return` from before the update.
double q_learning(Function& value, Function& log_policy, const Paths& paths, const Objective& objective,
                  Condition condition, double rate);

}  // namespace ballast::learn::continuous

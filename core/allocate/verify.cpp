#include "core/allocate/verify.h"

#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::allocate {
namespace {

/// Calls `visit(excess, routine, name)` for every limit. `excess` is how far the limit is passed; `routine` marks one
/// that is not worth reporting when merely reached; `name` makes its name on demand.
template <class Visit>
void visit_limits(const Problem& problem, const Outcome& outcome, const Visit& visit) {
  const Limits& limits = problem.limits;
  const Vector& weights = outcome.weights;
  const auto bound = [&](const char* field, const std::string& owner, double excess, double limit,
                         bool routine = false) {
    if (!std::isfinite(limit)) return;
    visit(excess, routine,
          [&] { return std::format("{}{}{} ({})", field, owner.empty() ? "" : " of ", owner, percent(limit)); });
  };
  for (Index i = 0; i < weights.size(); ++i) {
    const std::string& asset = limits.assets[i];
    bound("min_weight", asset, limits.lower[i] - weights[i], limits.lower[i], limits.lower[i] == 0);
    bound("max_weight", asset, weights[i] - limits.upper[i], limits.upper[i]);
    const bool frozen = !limits.may_buy[i] && !limits.may_sell[i];
    if (frozen) visit(std::abs(outcome.trades[i]), false, [&] { return "frozen " + asset; });
    if (!frozen && !limits.may_buy[i]) visit(outcome.trades[i], false, [&] { return "do_not_buy " + asset; });
    if (!frozen && !limits.may_sell[i]) visit(-outcome.trades[i], false, [&] { return "do_not_sell " + asset; });
  }
  const Row& net = limits.net();
  if (net.lower < net.upper || !outcome.rounded)
    bound("min_net", {}, net.lower - weights.sum(), net.lower, net.lower == net.upper);
  visit(weights.sum() - net.upper, net.upper == 1 || net.upper == 0, [&] {
    return net.upper > 1 ? std::format("max_net ({})", percent(net.upper))
                         : std::format("the cash floor ({})", percent(1 - net.upper));
  });
  for (const Row& group : std::span(limits.rows).subspan(1)) {
    const double weight = group.coefficients.dot(weights);
    bound("min_weight", group.name, group.lower - weight, group.lower);
    bound("max_weight", group.name, weight - group.upper, group.upper);
  }
  bound("max_gross", {}, weights.lpNorm<1>() - limits.max_gross, limits.max_gross);
  bound("max_traded", {}, outcome.trades.lpNorm<1>() - problem.tradable, limits.max_traded);
  if (std::isfinite(limits.max_volatility)) {
    bound("max_volatility", {}, annual_volatility(problem.covariance, weights) - limits.max_volatility,
          limits.max_volatility);
  }
  if (std::isfinite(limits.max_tracking_error)) {
    const double error = annual_volatility(problem.covariance, weights - limits.benchmark);
    bound("max_tracking_error", {}, error - limits.max_tracking_error, limits.max_tracking_error);
  }
}

}  // namespace

std::vector<std::string> broken_limits(const Problem& problem, const Outcome& outcome) {
  if (!outcome.weights.allFinite() || !outcome.trades.allFinite()) return {"the weights must be finite numbers"};
  std::vector<std::string> broken;
  visit_limits(problem, outcome, [&](double excess, bool, const auto& name) {
    if (!(excess <= kLimitTolerance)) broken.push_back(name());
  });
  return broken;
}

std::vector<std::string> binding_limits(const Problem& problem, const Vector& weights) {
  std::vector<std::string> binding;
  visit_limits(problem, {weights, weights - problem.held}, [&](double excess, bool routine, const auto& name) {
    if (excess > -1e-7 && !routine) binding.push_back(name());
  });
  return binding;
}

bool satisfies(const Problem& problem, const Vector& weights) {
  bool satisfied = (weights.array() >= problem.lower.array() && weights.array() <= problem.upper.array()).all();
  visit_limits(problem, {weights, weights - problem.held},
               [&](double excess, bool, const auto&) { satisfied = satisfied && excess <= 1e-12; });
  return satisfied;
}

void verify(const Problem& problem, const Outcome& outcome) {
  if (const auto broken = broken_limits(problem, outcome); !broken.empty()) {
    throw InternalError("CHECK_FAILED", "the decision was withheld because it failed its final check: {}",
                        listed(broken));
  }
}

}  // namespace ballast::allocate

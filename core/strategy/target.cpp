#include "core/strategy/target.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/minimise.h"
#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/strategy/builders.h"

namespace ballast::strategy {
namespace {

/// Three weights written as 33.3% are this far from adding up.
constexpr double kSumTolerance = 1e-3 + 1e-12;
/// As for a mandate's max_net.
constexpr double kLargestWeight = 4;

double checked_sum(const char* what, double sum) {
  if (std::abs(sum - 1) <= kSumTolerance) return sum;
  throw InvalidInput("INVALID_TARGET", "the {}'s weights add up to {}; with any cash they must add up to 100%", what,
                     percent(sum))
      .with("sum", std::to_string(sum));
}

double total_of(const ModelPortfolio& target) {
  double total = target.cash;
  for (const auto& [asset, weight] : target.weights) {
    if (!std::isfinite(weight))
      throw InvalidInput("INVALID_TARGET", "the target weight of {} is not a number", quote(asset));
    total += weight;
  }
  return checked_sum("target", total);
}

/// The nearest weights, with as much cash as the model has if the limits allow that.
Vector nearest_with_its_cash(const mandate::Problem& problem, const Vector& model) {
  const mandate::Constraint& net = problem.constraints.front();
  if (net.lower == net.upper) return allocate::nearest(problem, model);
  mandate::Problem pinned = problem;
  pinned.constraints.front().lower = pinned.constraints.front().upper = std::clamp(model.sum(), net.lower, net.upper);
  try {
    return allocate::nearest(pinned, model);
  } catch (const Refused&) {
    return allocate::nearest(problem, model);
  }
}

mandate::DefaultLimits default_limits_for(const ModelPortfolio& target) {
  const double net = target.empty() ? 1 : 1 - target.cash / total_of(target);
  return {.shorts = std::ranges::any_of(target.weights, [](const auto& entry) { return entry.second < 0; }),
          .min_net = net,
          .max_net = std::max(net, 1.0),
          .invests_to_ceiling = false};
}

}  // namespace

Vector match_target(const ModelPortfolio& target, const std::vector<std::string>& assets) {
  const double total = total_of(target);
  Vector weights = Vector::Zero(std::ssize(assets));
  for (const auto& [asset, weight] : target.weights) {
    if (std::abs(weight) > kLargestWeight) {
      throw InvalidInput("INVALID_TARGET", "the target weight of {} is {}; it must be from {} to {}", quote(asset),
                         weight, -kLargestWeight, kLargestWeight);
    }
    if (weight != 0) weights[index_of(assets, asset).value()] = std::abs(total - 1) < 1e-14 ? weight : weight / total;
  }
  return weights;
}

const char* default_strategy(const ModelPortfolio& target) {
  return target.empty() ? kDefaultStrategy : kTargetStrategy;
}

void adopt_limits_of(const ModelPortfolio& target, Strategy& strategy) {
  if (strategy.takes_target && !target.empty()) strategy.default_limits = default_limits_for(target);
}

Plan holding(Vector model) {
  return {
      [model = std::move(model)](const mandate::Problem& problem) { return nearest_with_its_cash(problem, model); }};
}

void target(const BuildContext& context) {
  context.strategy.default_limits = default_limits_for({});
  context.strategy.takes_target = context.strategy.fixed_weights = true;
  context.strategy.plan = [](const StrategyInputs& inputs) {
    const Vector& benchmark = inputs.problem.mandate.benchmark;
    if (!inputs.target && benchmark.size() == 0) {
      throw InvalidInput("INVALID_TARGET", "the strategy target needs target weights, or a benchmark to hold")
          .with("missing", "target");
    }
    return holding(inputs.target ? *inputs.target : Vector(benchmark / checked_sum("benchmark", benchmark.sum())));
  };
}

}  // namespace ballast::strategy

#include "core/allocate/bands.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/allocate/frictions.h"
#include "core/allocate/minimise.h"

namespace ballast::allocate {
namespace {

/// A weight that is on the edge of its band, but for rounding error, is inside.
constexpr double kEdgeTolerance = 1e-9;
/// The ideal often has no cash, and a relative band of no width would have every cent of it invested at once.
constexpr double kLeastRelativeCashBand = 0.01;

/// The assets' weights, and then the cash's.
Vector with_cash(const Vector& weights) {
  Vector all(weights.size() + 1);
  all << weights, 1 - weights.sum();
  return all;
}

/// Adds `amount` to the weights that are furthest below their ideal, or if it is negative takes it from those furthest
/// above. All that move end equally far from their ideal, as water finds one level.
void level(double amount, const Vector& ideal, Vector& weights) {
  if (amount == 0) return;
  const double side = amount > 0 ? 1 : -1;
  const Vector gaps = side * (ideal - weights);
  std::vector<double> sorted(gaps.begin(), gaps.end());
  std::ranges::sort(sorted, std::greater<>());
  double gap_left = 0;
  double total = 0;
  for (std::size_t count = 1; count <= sorted.size(); ++count) {
    total += sorted[count - 1];
    gap_left = (total - std::abs(amount)) / static_cast<double>(count);
    if (count == sorted.size() || gap_left >= sorted[count]) break;
  }
  if (gap_left < 1e-15) gap_left = 0;
  for (Index i = 0; i < gaps.size(); ++i) {
    if (gaps[i] > gap_left + 1e-15) weights[i] = ideal[i] - side * gap_left;
  }
}

/// Puts the `chosen` weights on their ideal, and has the others pay.
void return_to_ideal(const std::vector<Index>& chosen, const Vector& ideal, Vector& weights) {
  double freed = 0;
  for (const Index i : chosen) {
    freed += weights[i] - ideal[i];
    weights[i] = ideal[i];
  }
  if (std::abs(freed) > 1e-15) level(freed, ideal, weights);
}

Vector apply_bands(const mandate::Problem& problem, const BandInputs& inputs) {
  const mandate::CompiledMandate& mandate = problem.mandate;
  const Index cash = problem.size();
  const Vector ideal = with_cash(inputs.ideal);
  const Vector held = with_cash(problem.held);
  const Vector before_costs = with_cash(inputs.value_after_costs * problem.held);
  Vector weights = held;
  const bool moves_cash = inputs.flow * (before_costs[cash] - ideal[cash]) > 0;
  if (moves_cash) return_to_ideal({cash}, ideal, weights);

  const auto is_outside = [&](Index i) {
    return is_outside_band(mandate, ideal[i], weights[i] == held[i] ? before_costs[i] : weights[i], i == cash);
  };
  std::vector<Index> outside;
  for (Index i = 0; i < cash; ++i) {
    // The costs of other trades can push a weight over its edge, and the next request would then trade it.
    const bool leaves_band = is_outside(i) || is_outside_band(mandate, ideal[i], weights[i]);
    if (leaves_band || weights[i] < problem.lower[i] || weights[i] > problem.upper[i]) outside.push_back(i);
  }
  const double net = 1 - weights[cash];
  if (is_outside(cash) || net > mandate.net().upper + 1e-12 || (mandate.states_min_net && net < mandate.net().lower))
    outside.push_back(cash);
  return_to_ideal(outside, ideal, weights);
  return weights.head(cash);
}

}  // namespace

bool is_outside_band(const mandate::CompiledMandate& mandate, double ideal, double weight, bool is_cash) {
  double relative = mandate.relative_band ? *mandate.relative_band * std::abs(ideal) : kInfinity;
  if (is_cash) relative = std::max(relative, kLeastRelativeCashBand);
  return std::abs(weight - ideal) > kEdgeTolerance + std::min(mandate.no_trade_band.value_or(kInfinity), relative);
}

Vector rebalance_to_bands(const mandate::Problem& problem, const BandInputs& inputs) {
  Vector proposal = apply_bands(problem, inputs);
  mandate::Problem drifting = problem;
  if (mandate::Constraint& net = drifting.constraints.front(); !problem.mandate.states_min_net)
    net.lower = std::min(net.lower, proposal.sum());
  if (is_feasible(drifting, proposal)) return proposal;
  const Objective distance{
      .risk_weight = 0, .linear = -proposal, .cost_weight = 0, .curvature = Vector::Ones(problem.size())};
  return between_holdings_and(inputs.ideal, drifting,
                              [&](const mandate::Problem& narrowed) { return minimise(narrowed, distance, proposal); });
}

}  // namespace ballast::allocate

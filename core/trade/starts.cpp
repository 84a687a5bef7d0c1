#include "core/trade/starts.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "core/solve/projection.h"

namespace ballast::trade {
namespace {

using mandate::Constraint;
using mandate::Measure;

/// The constraints are linear only near a point, and V depends on the trades. Both change little, so each round cuts
/// the error a hundredfold or more.
constexpr int kLinearisations = 4;
/// Room for the projection's own tolerance, which matters for cash and fractional shares.
constexpr double kLeastMargin = 1e-12;

Vector nearest_to(const TradeGrid& grid, const Vector& amounts) {
  Vector trades(grid.size());
  for (Index i = 0; i < grid.size(); ++i) trades[i] = grid.nearest(i, grid.trade_to(i, amounts[i]));
  return trades;
}

/// The target's amounts, with each trade that is under the minimum made either the minimum or nothing. The largest on
/// each side are made, so that about as much is bought and sold as the target would.
Vector without_small_trades(const TradeGrid& grid) {
  const Vector& held = grid.problem().held;
  const Vector trades = grid.wanted() - held;
  Vector amounts = grid.wanted();
  for (const int side : {-1, 1}) {
    std::vector<Index> small;
    double total = 0;
    for (Index i = 0; i < grid.size(); ++i) {
      if (grid.is_exact(i) || side * trades[i] <= 0 || side * trades[i] >= grid.min_trade_amount()) continue;
      small.push_back(i);
      total += side * trades[i];
    }
    std::ranges::stable_sort(small, {}, [&](Index i) { return -side * trades[i]; });
    for (const Index i : small) {
      const double made = grid.amount(i, grid.step(i, 0, side));
      const bool makes = total >= std::abs(made - held[i]) / 2;
      amounts[i] = makes ? made : held[i];
      total -= std::abs(amounts[i] - held[i]);
    }
  }
  return amounts;
}

/// The lowest and highest amounts of asset `i` that keep its own bounds and can be placed, and that trade the same way
/// as `amount` does. Moves `amount` inside them.
std::pair<double, double> placeable_range(const TradeGrid& grid, Index i, bool may_move, double& amount) {
  const mandate::CompiledMandate& mandate = grid.problem().mandate;
  const double held = grid.problem().held[i];
  const auto inward = [&](double weight, int direction) {
    if (!std::isfinite(weight)) return weight;
    const double bound = weight * grid.value_after_costs() - direction * (weight == 0 ? 0 : 1e-10);
    return grid.amount(i, grid.snap(i, grid.trade_to(i, bound), direction));
  };
  double lower = inward(mandate.min_weights[i], 1);
  double upper = inward(mandate.max_weights[i], -1);
  if (!mandate.may_buy[i]) std::tie(lower, upper) = std::pair(std::min(lower, held), std::min(upper, held));
  if (!mandate.may_sell[i]) std::tie(lower, upper) = std::pair(std::max(lower, held), std::max(upper, held));
  amount = std::min(std::max(amount, lower), upper);
  const double least = grid.min_trade_amount();
  if (!may_move || lower > upper || std::abs(amount - held) < least * (1 - 1e-9)) return {amount, amount};
  if (amount > held) lower = std::max(lower, std::min(amount, held + least));
  if (amount < held) upper = std::min(upper, std::max(amount, held - least));
  return {lower, upper};
}

/// The slope of a constraint's measure at `amounts`, and its value there.
std::pair<Vector, double> linearise(const Constraint& constraint, const mandate::Problem& problem,
                                    const Vector& amounts, double value_after_costs) {
  const Vector traded = amounts - problem.held;
  switch (constraint.measure) {
    case Measure::weighted_sum:
      return {constraint.vector, constraint.vector.dot(amounts)};
    case Measure::gross:
      return {amounts.cwiseSign(), amounts.lpNorm<1>()};
    case Measure::traded:
      return {traded.cwiseSign(), traded.lpNorm<1>()};
    case Measure::volatility:
      break;
  }
  const Vector active = amounts - value_after_costs * constraint.vector;
  const Vector exposure = problem.risk.times(active);
  const double volatility = forecast::annualise_variance(active.dot(exposure));
  return {12 * exposure / std::max(volatility, 1e-12), volatility};
}

}  // namespace

Vector round_to_nearest(const TradeGrid& grid) {
  return nearest_to(grid, grid.wanted());
}

Vector round_by_largest_remainder(const TradeGrid& grid) {
  const mandate::Problem& problem = grid.problem();
  const double ceiling = problem.constraints.front().upper;
  const auto outlay = [&](Index i, double trade) {
    return grid.amount(i, trade) + ceiling * problem.costs.cost(i, grid.amount(i, trade) - problem.held[i]);
  };
  Vector trades(grid.size());
  Vector raised(grid.size());
  Vector remainders(grid.size());
  double cash = ceiling + std::min(0.0, grid.wanted().sum() - ceiling * grid.value_after_costs());
  for (Index i = 0; i < grid.size(); ++i) {
    const double exact = grid.trade_to(i, grid.wanted()[i]);
    trades[i] = grid.snap(i, exact, -1);
    raised[i] = grid.snap(i, exact, 1);
    remainders[i] = raised[i] > trades[i] ? (exact - trades[i]) / (raised[i] - trades[i]) : 0;
    cash -= outlay(i, trades[i]);
  }
  std::vector<Index> order(grid.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index i) { return -remainders[i]; });
  for (const Index i : order) {
    const double price = outlay(i, raised[i]) - outlay(i, trades[i]);
    if (price > cash) continue;
    cash -= price;
    trades[i] = raised[i];
  }
  return trades;
}

Vector round_with_margin(const TradeGrid& grid, double margin, bool moves_all) {
  const mandate::Problem& problem = grid.problem();
  Vector point = without_small_trades(grid);
  Vector lower(grid.size());
  Vector upper(grid.size());
  Vector lots(grid.size());
  for (Index i = 0; i < grid.size(); ++i) {
    std::tie(lower[i], upper[i]) = placeable_range(grid, i, moves_all || !grid.is_exact(i), point[i]);
    lots[i] = lower[i] < upper[i] ? grid.lot_amount(i) : 0;
  }
  Vector amounts = point;
  for (int round = 0; round < kLinearisations; ++round) {
    const double value = 1 - problem.costs.total(amounts - problem.held);
    std::vector<Vector> slopes;
    slopes.reserve(problem.constraints.size());  // The rows refer to them.
    std::vector<solve::LinearRow> rows;
    for (const Constraint& constraint : problem.constraints) {
      auto [slope, measure] = linearise(constraint, problem, amounts, value);
      const double scale = constraint.measure == Measure::traded ? 1 : value;
      const double offset = slope.dot(amounts) - measure;
      const double spare = std::min(kLeastMargin + margin * slope.cwiseAbs().cwiseProduct(lots).maxCoeff(),
                                    (constraint.upper - constraint.lower) * scale / 2);
      rows.push_back({slopes.emplace_back(std::move(slope)), scale * constraint.lower + offset + spare,
                      std::max(scale * constraint.upper + offset - spare, scale * constraint.lower + offset + spare)});
    }
    Vector next = solve::project(point, lower, upper, rows).solution;
    const double moved = (next - amounts).lpNorm<1>();
    amounts = std::move(next);
    if (moved <= kLeastMargin + 0.01 * lots.maxCoeff()) break;
  }
  return nearest_to(grid, amounts);
}

}  // namespace ballast::trade

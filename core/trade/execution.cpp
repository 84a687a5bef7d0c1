#include "core/trade/execution.h"

#include <algorithm>
#include <cmath>

namespace ballast::trade {

Execution execute(const TradeGrid& grid, const Vector& trades) {
  const PricedAccount& account = grid.account();
  const mandate::CostModel& costs = grid.problem().costs;
  Execution execution{.shares = trades, .weights = trades, .cash = account.cash};
  const auto place = [&](const Position& position, double shares, double cost) {
    if (shares == 0) return;
    execution.orders.push_back({position.asset, shares, position.price, position.price_date, position.source, cost,
                                shares * position.share_value});
    execution.cash -= shares * position.share_value + cost;
    execution.cost += cost;
  };
  for (const auto& [position, cost] : account.liquidations) place(position, -position.shares, cost);
  for (Index i = 0; i < trades.size(); ++i) {
    const Position& position = account.positions[i];
    place(position, trades[i], costs.cost(i, trades[i] * position.share_value));
    execution.shares[i] += position.shares;
    execution.weights[i] = execution.shares[i] * position.share_value;
  }
  if (std::abs(execution.cash) < 1e-12 * account.value)
    execution.cash = 0;  // That is the error of the sums themselves.
  execution.weights /= execution.weights.sum() + execution.cash;
  const Vector distances = execution.weights - grid.wanted() / grid.value_after_costs();
  execution.misplaced = (distances.lpNorm<1>() + std::abs(distances.sum())) / 2;
  std::ranges::sort(execution.orders, {},
                    [](const Order& order) { return std::pair(order.shares > 0, std::string_view(order.asset)); });
  return execution;
}

Vector traded_amounts(const TradeGrid& grid, const Vector& trades) {
  Vector amounts(grid.size());
  for (Index i = 0; i < grid.size(); ++i) amounts[i] = grid.amount(i, trades[i]) - grid.problem().held[i];
  return amounts;
}

}  // namespace ballast::trade

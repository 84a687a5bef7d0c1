#include "core/trade/orders.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/trade/rounding.h"

namespace ballast::trade {
namespace {

/// A target below this is not worth a note when nothing of it can be bought.
constexpr double kNegligibleWeight = 1e-3;

/// `trades` are in shares.
Execution execute(const mandate::CostModel& costs, const PricedAccount& account, const Vector& trades) {
  Execution execution{.shares = trades, .weights = trades, .cash = account.cash};
  const auto place = [&](const Position& position, double shares, double cost) {
    if (shares == 0) return;
    execution.orders.push_back({position.asset, shares, position.price, position.price_date, position.source, cost});
    execution.cash -= shares * position.price + cost;
    execution.cost += cost;
  };
  for (const auto& [position, cost] : account.liquidations) place(position, -position.shares, cost);
  for (Index i = 0; i < trades.size(); ++i) {
    const Position& position = account.positions[i];
    place(position, trades[i], costs.cost(i, trades[i] * position.price));
    execution.shares[i] += position.shares;
    execution.weights[i] = execution.shares[i] * position.price;
  }
  if (std::abs(execution.cash) < 1e-12 * account.value)
    execution.cash = 0;  // That is the error of the sums themselves.
  execution.weights /= execution.weights.sum() + execution.cash;
  std::ranges::sort(execution.orders, {},
                    [](const Order& order) { return std::pair(order.shares > 0, std::string_view(order.asset)); });
  return execution;
}

std::vector<std::string> violations(const mandate::Problem& problem, const PricedAccount& account, const Vector& trades,
                                    const Execution& execution) {
  Vector traded = trades;
  for (Index i = 0; i < trades.size(); ++i) traded[i] *= account.positions[i].price / account.value;
  std::vector<std::string> violated = violated_limits(problem, execution.weights, traded);
  if (violated.empty() && execution.cash < 0 && problem.mandate.net().upper <= 1)
    violated.emplace_back("the cash floor (0%)");
  return violated;
}

void note_unaffordable(const PricedAccount& account, const Vector& target, Execution& execution) {
  std::vector<std::string> unaffordable;
  for (Index i = 0; i < target.size(); ++i) {
    const Position& position = account.positions[i];
    const bool lot_too_dear = position.board_lot * position.price > target[i] * account.value;
    if (target[i] > kNegligibleWeight && execution.shares[i] == 0 && lot_too_dear)
      unaffordable.push_back(position.asset);
  }
  if (!unaffordable.empty())
    execution.notes.push_back("Not bought, since one lot costs more than its target: " + listed(unaffordable) + ".");
}

}  // namespace

Execution make_orders(const mandate::Problem& problem, const PricedAccount& account, const Vector& target) {
  const mandate::Problem rounding = problem.for_rounding();
  Vector trades = round_greedily(rounding, account, target);
  Execution execution = execute(problem.mandate.costs, account, trades);
  if (const auto violated = violations(rounding, account, trades, execution); !violated.empty()) {
    const auto found = round_by_integer_program(rounding, account, target);
    if (found) {
      trades = round_greedily(rounding, account, target, found);
      execution = execute(problem.mandate.costs, account, trades);
    }
    if (!found || !violations(rounding, account, trades, execution).empty()) {
      throw Refused("ROUNDING",
                    "the target weights meet the mandate, but after lots, the minimum trade and costs no orders were "
                    "found that keep {}; allow fractional shares or smaller trades, or loosen that limit",
                    listed(violated, 4));
    }
  }
  note_unaffordable(account, target, execution);
  return execution;
}

}  // namespace ballast::trade

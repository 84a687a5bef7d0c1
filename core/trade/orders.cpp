#include "core/trade/orders.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/base/text.h"
#include "core/trade/cash.h"
#include "core/trade/remedy.h"
#include "core/trade/rounding.h"
#include "core/trade/starts.h"

namespace ballast::trade {
namespace {

/// A target below this is not worth a note when nothing of it can be bought.
constexpr double kNegligibleWeight = 1e-3;
/// With this share of the account misplaced, the reply says so in words.
constexpr double kNotablyMisplaced = 0.02;
/// A board lot, or a misplaced part, of this share of the account is large.
constexpr double kLargeShare = 0.05;
/// Less foreign cash than this share of the account is the remainder of board lots, and adds next to no risk.
constexpr double kNotableForeignCash = 0.02;

void note_unaffordable(const PricedAccount& account, const Vector& target, Execution& execution) {
  std::vector<std::string> unaffordable;
  for (Index i = 0; i < target.size(); ++i) {
    const Position& position = account.positions[i];
    const bool lot_too_dear = position.board_lot * position.share_value > target[i] * account.value;
    if (target[i] > kNegligibleWeight && execution.shares[i] == 0 && lot_too_dear)
      unaffordable.push_back(position.asset);
  }
  if (!unaffordable.empty())
    execution.notes.push_back("Not bought, since one lot costs more than its target: " + listed(unaffordable) + ".");
}

/// The limits that stand in the way of simply rounding each trade to the nearest.
std::vector<std::string> obstacles(const TradeGrid& grid) {
  const Vector trades = round_to_nearest(grid);
  std::vector<std::string> limits =
      violated_limits(grid.problem(), execute(grid, trades).weights, traded_amounts(grid, trades));
  if (limits.empty()) limits.emplace_back("the cash floor");
  return limits;
}

/// The limits that the orders reach, and those that the target reaches and the orders miss only by rounding.
std::vector<std::string> binding_after(const TradeGrid& grid, const Vector& trades, const Vector& weights) {
  constexpr double kMostRoom = 0.01;
  const mandate::Problem& problem = grid.problem();
  double lots = 1e-7;
  for (Index i = 0; i < grid.size(); ++i) lots += grid.lot_amount(i);
  const Vector traded = traded_amounts(grid, trades);
  std::vector<std::string> reached = binding_limits(problem, weights, traded);
  for (std::string& limit :
       binding_limits(problem, grid.wanted() / grid.value_after_costs(), grid.wanted() - problem.held))
    reached.push_back(std::move(limit));
  std::ranges::sort(reached);
  std::vector<std::string> near = binding_limits(problem, weights, traded, std::min(lots, kMostRoom));
  std::erase_if(near, [&](const std::string& limit) { return !std::ranges::binary_search(reached, limit); });
  return near;
}

void note_forced(const TradeGrid& grid, bool worth_trading, Execution& execution) {
  std::vector<std::string> forced;
  for (Index i = 0; i < grid.size(); ++i) {
    if (std::abs(execution.weights[i] * grid.value_after_costs() - grid.wanted()[i]) > 1.01 * grid.window(i))
      forced.push_back(grid.account().positions[i].asset);
  }
  if (forced.empty()) return;
  std::vector<std::string> limits = obstacles(grid);
  for (const std::string& limit : execution.binding) {
    if (std::ranges::find(limits, limit) == limits.end()) limits.push_back(limit);
  }
  execution.notes.push_back(
      "To keep " + (worth_trading ? listed(limits, 4) : "from trading what little rounding has left") +
      ", these end more than a board lot or a minimum trade from their target: " + listed(forced) + ".");
}

/// The target with each asset whose board lot is a large part of the account at its nearest trade, and the others
/// scaled to make room. The one-lot rule would have cheap shares stay at their target, and the dear one give way by a
/// whole lot.
Vector with_dear_lots_rounded(const TradeGrid& grid, const Vector& target) {
  Vector dear = Vector::Zero(target.size());
  Vector rest = target;
  for (Index i = 0; i < target.size(); ++i) {
    if (grid.lot_amount(i) < kLargeShare && !grid.is_exact(i)) continue;
    dear[i] = grid.is_exact(i)
                  ? target[i]
                  : grid.amount(i, grid.nearest(i, grid.trade_to(i, grid.wanted()[i]))) / grid.value_after_costs();
    rest[i] = 0;
  }
  const double room = target.sum() - dear.sum();
  return rest.sum() > 0 && room > 0 ? Vector(dear + room / rest.sum() * rest) : target;
}

/// Breaks the one-lot rule where keeping it misplaces a large part of the account, and breaking it does much better.
std::optional<Vector> best_trades(const TradeGrid& grid, const Target& target) {
  if (!target.worth_trading) return Vector::Zero(grid.size());
  std::optional<Vector> trades = round_to_lots(grid);
  if (!trades) return trades;
  const Execution usual = execute(grid, *trades);
  if (usual.misplaced < kLargeShare) return trades;
  const Vector eased = with_dear_lots_rounded(grid, target.weights);
  if (eased == target.weights) return trades;
  const auto others = round_to_lots(TradeGrid(grid.problem(), grid.account(), {eased, target.value_after_costs}));
  if (!others) return trades;
  const Execution other = execute(grid, *others);
  const auto tracking = [&](const Execution& one) {
    return grid.problem().risk.variance(one.weights - target.weights);
  };
  return other.misplaced < usual.misplaced - kNotablyMisplaced && tracking(other) < tracking(usual) ? others : trades;
}

/// Each order and its cost are paid in its listing's currency.
void add_conversions(const PricedAccount& account, Execution& execution) {
  const BaseCurrency& base = account.base;
  execution.balances = account.balances;
  if (base.fixings.empty()) {
    execution.balances.add({execution.cash - account.cash, base.code});
    return;
  }
  for (const Order& order : execution.orders) {
    const Money worth = account.listings.at(order.asset).worth(order.shares, order.price);
    execution.balances.take(worth);
    execution.balances.take(base.in(worth.currency, order.cost));
  }
  execution.conversions = cover_shortfalls(execution.balances, base);
  double foreign = 0;
  for (const auto& [currency, amount] : execution.balances.amounts())
    foreign += currency == base.code ? 0 : base.value_of(Money{amount, currency});
  if (foreign > kNotableForeignCash * account.value) {
    execution.notes.push_back(
        std::format("{} of the account stays in cash in other currencies than {}, whose risk is not forecast.",
                    percent(foreign / account.value), base.code));
  }
}

}  // namespace

Execution make_orders(const mandate::Problem& problem, const PricedAccount& account, const Target& target,
                      double withdrawal) {
  const mandate::Problem rounding = problem.for_rounding();
  const TradeGrid grid(rounding, account, target);
  const std::optional<Vector> trades = best_trades(grid, target);
  if (!trades) {
    refuse_with_remedy(
        "ROUNDING",
        "the target weights meet the mandate, but after lots, the minimum trade and costs no orders were found that "
        "keep " +
            listed(obstacles(grid), 4),
        grid, target);
  }
  Execution execution = execute(grid, *trades);
  // What is withdrawn is where it should be, so that a withdrawal which leaves a remnant is still paid.
  if (execution.misplaced * account.value > kMostMisplaced * (account.value + withdrawal)) {
    refuse_with_remedy(
        "ACCOUNT_TOO_SMALL",
        std::format(
            "the best orders that can be placed would leave {} of the account of {:.2f} away from its target, and at "
            "most {} may be",
            percent(execution.misplaced), account.value, percent(kMostMisplaced)),
        grid, target);
  }
  execution.binding = binding_after(grid, *trades, execution.weights);
  if (execution.misplaced > kNotablyMisplaced) {
    execution.notes.push_back("Board lots and the minimum trade leave " + percent(execution.misplaced) +
                              " of the account away from its target.");
  }
  add_conversions(account, execution);
  note_forced(grid, target.worth_trading, execution);
  note_unaffordable(account, target.weights, execution);
  return execution;
}

}  // namespace ballast::trade

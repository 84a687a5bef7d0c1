#include "core/trade/orders.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/trade/rounding.h"
#include "core/trade/starts.h"

namespace ballast::trade {
namespace {

/// A target below this is not worth a note when nothing of it can be bought.
constexpr double kNegligibleWeight = 1e-3;
/// With more than this share of an account misplaced, it is no longer the portfolio that was asked for.
constexpr double kMostMisplaced = 0.2;
/// From this share on, the reply says so in words.
constexpr double kNotablyMisplaced = 0.02;

/// `trades` are in shares.
Execution execute(const TradeGrid& grid, const Vector& trades) {
  const PricedAccount& account = grid.account();
  const mandate::CostModel& costs = grid.problem().costs;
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
  const Vector distances = execution.weights - grid.wanted() / grid.value_after_costs();
  execution.misplaced = (distances.lpNorm<1>() + std::abs(distances.sum())) / 2;
  std::ranges::sort(execution.orders, {},
                    [](const Order& order) { return std::pair(order.shares > 0, std::string_view(order.asset)); });
  return execution;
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

/// The trades as shares of the account before costs.
Vector traded_amounts(const TradeGrid& grid, const Vector& trades) {
  Vector amounts(grid.size());
  for (Index i = 0; i < grid.size(); ++i) amounts[i] = grid.amount(i, trades[i]) - grid.problem().held[i];
  return amounts;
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

void note_forced(const TradeGrid& grid, Execution& execution) {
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
      "To keep " + listed(limits, 4) +
      ", these end more than a board lot or a minimum trade from their target: " + listed(forced) + ".");
}

/// Whether the account could come near enough to its target if it were `times` as large and had this minimum trade.
bool would_do(const TradeGrid& grid, const Target& target, double times, double min_trade_value) {
  PricedAccount larger = grid.account();
  for (Position& position : larger.positions) position.shares *= times;
  larger.cash = times * larger.value * (1 - grid.problem().held.sum());
  larger.liquidations.clear();
  larger.value *= times;
  larger.min_trade_value = min_trade_value;
  const TradeGrid larger_grid(grid.problem(), larger, target);
  // No rounding is nearer than the nearest, which spares the search where it has no chance.
  const Vector nearest = traded_amounts(larger_grid, round_to_nearest(larger_grid)) + grid.problem().held;
  if ((nearest - grid.wanted()).lpNorm<1>() > 2 * kMostMisplaced) return false;
  const auto near_enough = [&](const std::optional<Vector>& trades) {
    return trades && execute(larger_grid, *trades).misplaced <= kMostMisplaced;
  };
  // The quick search keeps a hopeless size cheap, and the full one makes the claim true.
  return near_enough(round_quickly(larger_grid)) && near_enough(round_to_lots(larger_grid));
}

/// The round figure, one, two or five times a power of ten, that comes next above `value`, or below it.
double next_round_figure(double value, int direction) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  double next = direction > 0 ? 10 * power : power / 2;
  for (const double figure : {power, 2 * power, 5 * power}) {
    if ((figure - value) * direction > 0 && (next - figure) * direction > 0) next = figure;
  }
  return next;
}

/// Throws Refused, with `problem` and then a size of account or a minimum trade that would do.
[[noreturn]] void refuse(const char* reason, const std::string& problem, const TradeGrid& grid, const Target& target) {
  constexpr int kMostFigures = 18;  // Six powers of ten.
  const PricedAccount& account = grid.account();
  const auto first_that_does = [&](double figure, int direction, const auto& does) -> std::string {
    for (int tried = 0; tried < kMostFigures; ++tried) {
      figure = next_round_figure(figure, direction);
      if (does(figure)) return figure < 1 ? std::format("{:g}", figure) : std::format("{:.0f}", figure);
    }
    return {};
  };
  const double minimum = account.min_trade_value;
  const auto does_at_size = [&](double size) { return would_do(grid, target, size / account.value, minimum); };
  const auto does_at_minimum = [&](double smaller) { return would_do(grid, target, 1, smaller); };
  const std::string size = first_that_does(account.value, 1, does_at_size);
  const std::string smaller = minimum > 0 && does_at_minimum(0) ? first_that_does(minimum, -1, does_at_minimum) : "";

  std::string remedy = size.empty() ? "" : "an account of " + size + " would do";
  if (!smaller.empty()) {
    remedy += (size.empty() ? "use" : ", and so would") + (" a minimum trade of " + smaller);
  } else {
    remedy += std::string(size.empty() ? "" : "; or ") + "allow fractional shares" +
              (minimum > 0 ? " and smaller trades" : "");
  }
  throw Refused(reason, "{}; {}", problem, remedy)
      .with("sufficient_value", size)
      .with("sufficient_min_trade_value", smaller);
}

}  // namespace

Execution make_orders(const mandate::Problem& problem, const PricedAccount& account, const Target& target,
                      double withdrawal) {
  const mandate::Problem rounding = problem.for_rounding();
  const TradeGrid grid(rounding, account, target);
  const std::optional<Vector> trades = target.worth_trading ? round_to_lots(grid) : Vector::Zero(grid.size()).eval();
  if (!trades) {
    refuse("ROUNDING",
           "the target weights meet the mandate, but after lots, the minimum trade and costs no orders were found that "
           "keep " +
               listed(obstacles(grid), 4),
           grid, target);
  }
  Execution execution = execute(grid, *trades);
  // What is withdrawn is where it should be, so that a withdrawal which leaves a remnant is still paid.
  if (execution.misplaced * account.value > kMostMisplaced * (account.value + withdrawal)) {
    refuse(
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
  note_forced(grid, execution);
  note_unaffordable(account, target.weights, execution);
  return execution;
}

}  // namespace ballast::trade

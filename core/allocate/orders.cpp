#include "core/allocate/orders.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/lots.h"
#include "core/allocate/verify.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::allocate {
namespace {

Execution execute(const Problem& problem, const Book& book, const Mandate& mandate, const Vector& trades) {
  Execution execution{.shares = trades, .weights = trades, .cash = book.cash};
  const auto place = [&](const Line& line, double shares, double rate) {
    if (shares == 0) return;
    const double cost = std::abs(shares) * line.price * rate;
    execution.orders.push_back({line.asset, shares, line.price, line.price_date, line.source, cost});
    execution.cash -= shares * line.price + cost;
    execution.cost += cost;
  };
  for (const Line& line : book.liquidated) place(line, -line.shares, cost_rate(mandate, line.asset));
  for (Index i = 0; i < trades.size(); ++i) {
    place(book.lines[i], trades[i], problem.limits.cost[i]);
    execution.shares[i] += book.lines[i].shares;
    execution.weights[i] = execution.shares[i] * book.lines[i].price;
  }
  if (std::abs(execution.cash) < 1e-12 * book.value) execution.cash = 0;  // the error of the sums themselves
  execution.weights /= execution.weights.sum() + execution.cash;
  std::ranges::sort(execution.orders, {},
                    [](const Order& order) { return std::pair(order.shares > 0, std::string_view(order.asset)); });
  return execution;
}

std::vector<std::string> faults(const Problem& problem, const Book& book, const Vector& trades,
                                const Execution& execution) {
  Vector traded = trades;
  for (Index i = 0; i < trades.size(); ++i) traded[i] *= book.lines[i].price / book.value;
  std::vector<std::string> broken = broken_limits(problem, {execution.weights, traded, true});
  if (broken.empty() && execution.cash < 0 && problem.limits.net().upper <= 1)
    broken.emplace_back("the cash floor (0%)");
  return broken;
}

}  // namespace

Execution make_orders(const Problem& problem, const Book& book, const Mandate& mandate, const Vector& target) {
  Vector trades = round_greedily(problem, book, target);
  Execution execution = execute(problem, book, mandate, trades);
  if (const auto broken = faults(problem, book, trades, execution); !broken.empty()) {
    const auto found = round_by_search(problem, book, target);
    if (found) {
      trades = round_greedily(problem, book, target, found);
      execution = execute(problem, book, mandate, trades);
    }
    if (!found || !faults(problem, book, trades, execution).empty()) {
      throw Refused("ROUNDING",
                    "the target weights meet the mandate, but after lots, the minimum trade and costs no orders were "
                    "found that keep {}; allow fractional shares or smaller trades, or loosen that limit",
                    listed(broken, 4));
    }
  }

  std::vector<std::string> unaffordable;
  for (Index i = 0; i < trades.size(); ++i) {
    const Line& line = book.lines[i];
    if (target[i] > 1e-3 && execution.shares[i] == 0 && line.lot * line.price > target[i] * book.value) {
      unaffordable.push_back(line.asset);
    }
  }
  if (!unaffordable.empty()) {
    execution.notes.push_back("Not bought, since one lot costs more than its target: " + listed(unaffordable) + ".");
  }
  return execution;
}

}  // namespace ballast::allocate

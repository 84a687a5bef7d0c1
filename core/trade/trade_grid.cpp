#include "core/trade/trade_grid.h"

#include <cmath>

namespace ballast::trade {
namespace {

/// Amounts closer than this are the same. It is above the error of a solver and of the search for V, and is a dollar in
/// a billion.
constexpr double kSameAmount = 1e-9;
/// An order in an asset that the target leaves alone is a last resort, so its distance counts this many times.
constexpr double kExactWeight = 4;

}  // namespace

TradeGrid::TradeGrid(const mandate::Problem& problem, const PricedAccount& account, const Target& target)
    : problem_(problem),
      account_(account),
      value_after_costs_(target.value_after_costs),
      share_amounts_(problem.size()),
      wanted_(target.value_after_costs * target.weights),
      windows_(problem.size()),
      exact_(problem.size()) {
  for (Index i = 0; i < size(); ++i) {
    share_amounts_[i] = account.positions[i].share_value / account.value;
    windows_[i] = std::max(account.smallest_trade(i), kSameAmount);
    if (wanted_[i] != 0 && std::abs(wanted_[i] - problem.held[i]) < kSameAmount) wanted_[i] = problem.held[i];
    exact_[i] = wanted_[i] == 0 || wanted_[i] == problem.held[i];
  }
}

// The small terms keep a count that is whole but for rounding error from being taken up to the next. A fractional trade
// is cut to nine decimals.
double TradeGrid::snap(Index i, double shares, int direction) const {
  const Position& position = account_.positions[i];
  const double lot = position.board_lot;
  const double ahead = direction * shares;
  const double fewest_lots = std::ceil(account_.min_trade_value / (position.share_value * lot) - 1e-9);
  double lots = std::ceil(ahead / lot - 1e-7 - 1e-15 * std::abs(ahead / lot));
  if (std::abs(lots) < fewest_lots) lots = lots > 0 ? fewest_lots : 0;
  const double trade = lot < 1 ? std::round(lots * lot * 1e9) / 1e9 : lots * lot;
  const double closing = -direction * position.shares;
  const double slack = 1e-7 * lot + 1e-14 * std::abs(closing);
  return direction * (closing >= ahead - slack && closing < trade + slack ? closing : trade) + 0.0;
}

double TradeGrid::nearest(Index i, double shares) const {
  const double down = snap(i, shares, -1);
  const double up = snap(i, shares, 1);
  return up - shares < shares - down ? up : down;
}

double TradeGrid::step(Index i, double trade, int direction, double size) const {
  const Position& position = account_.positions[i];
  const double shares = std::max({size / share_amounts_[i], 1e-3 * position.board_lot, 1e-13 * std::abs(trade)});
  double next = snap(i, trade + direction * shares, direction);
  for (const double stop : {0.0, -position.shares}) {
    if ((stop - trade) * direction > 0 && (next - stop) * direction > 0) next = stop;
  }
  return next;
}

// A trade that is exactly one lot from the target is outside, or a position that could be exact might not be.
double TradeGrid::overshoot(Index i, double trade) const {
  const double distance = std::abs(amount(i, trade) - wanted_[i]);
  if (exact_[i]) return distance < 1e-14 ? 0 : kExactWeight * distance;
  return std::max(0.0, distance - (1 - 1e-6) * windows_[i]);
}

double TradeGrid::asset_violation(Index i, double trade, double value_after_costs) const {
  const mandate::CompiledMandate& mandate = problem_.mandate;
  const double shares = account_.positions[i].shares;
  const bool forbidden = (trade > 0 && !mandate.may_buy[i]) || (trade < 0 && !mandate.may_sell[i]) ||
                         (mandate.min_weights[i] >= 0 && shares + trade < std::min(shares, 0.0));
  if (forbidden) return kInfinity;
  return beyond(amount(i, trade), mandate.min_weights[i] * value_after_costs,
                mandate.max_weights[i] * value_after_costs);
}

}  // namespace ballast::trade

#pragma once

#include <algorithm>
#include <vector>

#include "core/mandate/problem.h"
#include "core/trade/valuation.h"

// Asset i may trade a whole number of board lots worth at least the minimum trade, or nothing, or its whole position.
//
// An *amount* a_i is what it then holds, and V = 1 - costs is what is left of the account, both as shares of the
// account's value before costs. The weights afterwards are a / V. Every measure but the traded weight scales with its
// argument, so lower <= measure(a / V) <= upper becomes lower V <= measure(a) <= upper V. Trades are in shares of
// stock.
namespace ballast::trade {

/// The weights to be reached.
struct Target {
  const Vector& weights;      ///< As shares of the account after costs,
  double value_after_costs;   ///< which leave this share of it.
  bool worth_trading = true;  ///< If not, the holdings keep the limits and are near enough.
};

/// The trades that can be placed, and how far each leaves its asset from the target. It refers to its arguments.
class TradeGrid {
 public:
  /// `problem` comes from Problem::for_rounding, with the weights before costs as its holdings.
  TradeGrid(const mandate::Problem& problem, const PricedAccount& account, const Target& target);

  [[nodiscard]] const mandate::Problem& problem() const { return problem_; }
  [[nodiscard]] const PricedAccount& account() const { return account_; }
  [[nodiscard]] Index size() const { return wanted_.size(); }
  [[nodiscard]] double value_after_costs() const { return value_after_costs_; }

  /// The target's amounts.
  [[nodiscard]] const Vector& wanted() const { return wanted_; }
  [[nodiscard]] double amount(Index i, double trade) const { return problem_.held[i] + trade * share_amounts_[i]; }
  /// The trade, in any fraction of a share, that leaves that amount.
  [[nodiscard]] double trade_to(Index i, double amount) const {
    return (amount - problem_.held[i]) / share_amounts_[i];
  }
  [[nodiscard]] double lot_amount(Index i) const { return account_.positions[i].board_lot * share_amounts_[i]; }
  [[nodiscard]] double min_trade_amount() const { return account_.min_trade_value / account_.value; }

  /// Whether the target needs no rounding: it leaves the asset alone, or holds none of it.
  [[nodiscard]] bool is_exact(Index i) const { return exact_[i]; }

  /// The nearest trade at or beyond `shares` in `direction` that can be placed.
  [[nodiscard]] double snap(Index i, double shares, int direction) const;
  [[nodiscard]] double nearest(Index i, double shares) const;

  /// The next trade that can be placed at least `size`, an amount, further in `direction`. It stops at no trade and at
  /// a closed position, if it would pass either.
  [[nodiscard]] double step(Index i, double trade, int direction, double size = 0) const;

  /// The one-lot rule has each position end less than this amount from its target: a board lot or the minimum trade.
  [[nodiscard]] double window(Index i) const { return windows_[i]; }

  /// How far the trade breaks the one-lot rule. Where the target is exact, all of the distance counts, and counts more.
  [[nodiscard]] double overshoot(Index i, double trade) const;

  /// How far the trade passes the limits on its asset alone; infinite if it is banned, or opens a short that is.
  [[nodiscard]] double asset_violation(Index i, double trade, double value_after_costs) const;

 private:
  const mandate::Problem& problem_;
  const PricedAccount& account_;
  double value_after_costs_;
  Vector share_amounts_;
  Vector wanted_;
  Vector windows_;
  std::vector<bool> exact_;
};

/// How far `value` lies outside the bounds, beyond a fifth of the final check's tolerance. The margin is there because
/// amounts are yet to be divided by V.
[[nodiscard]] inline double beyond(double value, double lower, double upper) {
  return std::max(0.0, std::max(lower - value, value - upper) - mandate::kLimitTolerance / 5);
}

}  // namespace ballast::trade

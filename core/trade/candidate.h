#pragma once

#include <vector>

#include "core/trade/trade_grid.h"

namespace ballast::trade {

/// Setting one asset's trade to another.
struct Move {
  Index asset = 0;
  double trade = 0;
  double change = 0;     ///< Of its amount. Zero for no move.
  double overshoot = 0;  ///< The change in how far it breaks the one-lot rule.
};

/// A set of trades, with running sums from which a move or a pair of moves is judged in time that does not grow with
/// the number of assets. Making a move takes linear time. It starts with no trades, and refers to the grid.
class Candidate {
 public:
  explicit Candidate(const TradeGrid& grid);

  [[nodiscard]] const TradeGrid& grid() const { return *grid_; }
  [[nodiscard]] const Vector& trades() const { return trades_; }
  void set_trades(const Vector& trades);

  [[nodiscard]] Move move_to(Index asset, double trade) const;
  void make(const Move& move);

  /// d'Cd, where d is the amounts less the target's: the square of the monthly tracking error to the target.
  [[nodiscard]] double tracking_variance() const { return totals_.variance; }

  /// What a move would add to that. A pair adds what each would, and 2 x their changes x their covariance.
  [[nodiscard]] double added_variance(const Move& move) const {
    return move.change * (2 * exposure_[move.asset] + move.change * risk_->covariance(move.asset, move.asset));
  }

  /// The sum over the assets of how far they break the one-lot rule.
  [[nodiscard]] double overshoot() const;

  /// The sum of how far every limit is passed; zero if they all hold.
  [[nodiscard]] double violation() const { return asset_violations() + constraint_violations(totals_, sums_); }
  [[nodiscard]] double asset_violations() const;

  /// What `violation() - asset_violations()` would be after one or two moves in different assets, plus the change in
  /// those assets' own violations. It misses only that a change in costs could tip a third asset over its bound.
  [[nodiscard]] double violation_after(const Move& first, const Move& second = {}) const;

 private:
  struct Totals {
    double value = 1;  // V
    double traded = 0;
    double gross = 0;
    double variance = 0;
  };

  /// For a cap on the volatility of a - V b, with w the target's amounts and so a = w + d. Its variance is
  /// d'Cd + 2 d'Cw - 2 V d'Cb + w'Cw - 2 V w'Cb + V^2 b'Cb, of which d'Cw and d'Cb are kept among the running sums.
  struct CapTerms {
    double ww;
    double wb;
    double bb;
  };

  void add(const Move& move, Totals& totals, Vector& sums) const;
  [[nodiscard]] double constraint_violations(const Totals& totals, const Vector& sums) const;

  const TradeGrid* grid_;
  const forecast::RiskModel* risk_;
  Matrix rows_;  // A row for each weighted sum and two for each cap on volatility, in the order of the constraints.
  Vector sums_at_target_;
  std::vector<CapTerms> caps_;
  Vector trades_;
  Vector exposure_;  // Cd
  Vector sums_;
  Totals totals_;
  mutable Vector scratch_;
};

}  // namespace ballast::trade

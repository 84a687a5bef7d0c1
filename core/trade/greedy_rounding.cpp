#include <algorithm>
#include <cmath>
#include <utility>

#include "core/trade/rounding.h"

namespace ballast::trade {
namespace {

using mandate::Constraint;
using mandate::Measure;

/// The share of the account by which a limit may be passed: a fifth of the final check's tolerance, since the amounts
/// are yet to be divided by what is left after costs.
constexpr double kTolerance = mandate::kLimitTolerance / 5;
/// Cash may not go negative at all, so the ceiling on the net weight allows only the error of a sum.
constexpr double kCashTolerance = 1e-13;
/// The price of trading an asset that the target leaves alone. It is above any squared difference of weights, so that
/// is a last resort.
constexpr double kNewOrderPenalty = 1;
/// A unit of weight moves a volatility by a fraction of a unit, about a tenth. Its violation is multiplied by this, to
/// count as much as the others.
constexpr double kVolatilityWeight = 10;
/// A move must remove at least this share of its own size, or of the violation, or it is not progress.
constexpr double kLeastProgress = 0.02;
/// Costs shrink the account, which shrinks the trades and so the costs. Each round of that fixed point divides its
/// error by at least ten, since no rate is above 10%.
constexpr int kCostRounds = 8;

double beyond(double value, double lower, double upper) {
  return std::max({0.0, lower - value - kTolerance, value - upper - kTolerance});
}

/// Amounts are shares of the account's value before costs, and trades are in shares of stock.
class GreedyRounding {
 public:
  GreedyRounding(const mandate::Problem& problem, const PricedAccount& account, const Vector& target)
      : problem_(problem),
        mandate_(problem.mandate),
        account_(account),
        target_(target),
        trades_(Vector::Zero(target.size())),
        states_(problem.constraints.size()) {
    for (int round = 0; round < kCostRounds; ++round) {
      double cost = 0;
      for (Index i = 0; i < target.size(); ++i) cost += mandate_.costs.cost(i, wanted(i) - problem.held[i]);
      net_value_ = 1 - cost;
    }
  }

  Vector round(const std::optional<Vector>& start) {
    for (Index i = 0; i < trades_.size(); ++i) {
      const double exact = start ? (*start)[i] : (wanted(i) - problem_.held[i]) / share_weight(i);
      const double down = snap(i, exact, -1);
      const double up = snap(i, exact, 1);
      const auto rank = [&](double trade) { return std::pair(asset_violation(i, trade), std::abs(trade - exact)); };
      trades_[i] = exact == 0 ? 0 : rank(up) < rank(down) ? up : down;
    }
    // A move is first sized to remove half of the violation, so that it is shared among assets, and is then made
    // smaller until one helps; a size of zero means one board lot. Halving takes some thirty moves for each limit, and
    // whole lots a few for each asset, which the bound on moves leaves room for.
    for (Index moves = 0; moves < 400 + 8 * trades_.size(); ++moves) {
      const double violation = recompute();
      if (violation == 0) break;
      double size = violation / 2;
      while (!make_best_move(violation, size) && size > 0) size = size > violation / 1000 ? size / 8 : 0;
      if (size == 0 && !make_best_move(recompute(), 0)) return trades_;
    }
    spend_leftover_cash();
    return trades_;
  }

 private:
  /// A constraint's measure of the present amounts, kept so that one asset's move is judged in constant time.
  struct State {
    double value = 0;  // For a volatility, the monthly variance.
    Vector exposure;   // For a volatility, each asset's covariance with what is measured.
  };

  [[nodiscard]] double share_weight(Index i) const { return account_.positions[i].price / account_.value; }
  [[nodiscard]] bool left_alone(Index i) const { return target_[i] == problem_.held[i]; }
  [[nodiscard]] double wanted(Index i) const { return left_alone(i) ? target_[i] : target_[i] * net_value_; }
  [[nodiscard]] double amount(Index i, double trade) const { return problem_.held[i] + trade * share_weight(i); }

  /// The nearest trade at or beyond `shares` in `direction` that can be placed. The small terms keep a count that is
  /// whole but for rounding error from being taken up to the next, and a fractional trade is cut to nine decimals.
  [[nodiscard]] double snap(Index i, double shares, int direction) const {
    const Position& position = account_.positions[i];
    const double lot = position.board_lot;
    const double ahead = direction * shares;
    const double fewest_lots = std::ceil(account_.min_trade_value / (position.price * lot) - 1e-9);
    double lots = std::ceil(ahead / lot - 1e-7);
    if (std::abs(lots) < fewest_lots) lots = lots > 0 ? fewest_lots : 0;
    const double trade = lot < 1 ? std::round(lots * lot * 1e9) / 1e9 : lots * lot;
    const double closing = -direction * position.shares;
    const double slack = 1e-7 * lot + 1e-14 * std::abs(closing);
    return direction * (closing >= ahead - slack && closing < trade + slack ? closing : trade) + 0.0;
  }

  /// How far the trade passes the limits on its asset alone; infinite if it is banned, or opens a short that is.
  [[nodiscard]] double asset_violation(Index i, double trade) const {
    const double shares = account_.positions[i].shares;
    const bool forbidden = (trade > 0 && !mandate_.may_buy[i]) || (trade < 0 && !mandate_.may_sell[i]) ||
                           (mandate_.min_weights[i] >= 0 && shares + trade < std::min(shares, 0.0));
    if (forbidden) return kInfinity;
    return beyond(amount(i, trade), mandate_.min_weights[i] * net_value_, mandate_.max_weights[i] * net_value_);
  }

  /// Brings the state up to date with the trades, and returns the sum of their violations.
  double recompute() {
    Vector amounts(trades_.size());
    for (Index i = 0; i < trades_.size(); ++i) amounts[i] = amount(i, trades_[i]);
    const Vector traded = amounts - problem_.held;
    net_value_ = 1 - mandate_.costs.total(traded);
    for (std::size_t j = 0; j < states_.size(); ++j) {
      const Constraint& constraint = problem_.constraints[j];
      if (constraint.measure == Measure::volatility) {
        const Vector active = amounts - net_value_ * constraint.vector;
        states_[j].exposure = problem_.risk.times(active);
        states_[j].value = active.dot(states_[j].exposure);
      } else {
        states_[j].value = evaluate(constraint, problem_.risk, amounts, traded);
      }
    }
    asset_violations_ = 0;
    for (Index i = 0; i < trades_.size(); ++i) asset_violations_ += asset_violation(i, trades_[i]);
    return violation_with(0, trades_[0]);
  }

  /// The sum of the violations if asset `i`'s trade were `trade`.
  [[nodiscard]] double violation_with(Index i, double trade) const {
    const double change = (trade - trades_[i]) * share_weight(i);
    const double more_traded = (std::abs(trade) - std::abs(trades_[i])) * share_weight(i);
    const double net_value = net_value_ - (mandate_.costs.cost(i, trade * share_weight(i)) -
                                           mandate_.costs.cost(i, trades_[i] * share_weight(i)));
    double total = asset_violations_ - asset_violation(i, trades_[i]) + asset_violation(i, trade);
    for (std::size_t j = 0; j < states_.size(); ++j) {
      const Constraint& constraint = problem_.constraints[j];
      const State& state = states_[j];
      const double upper = constraint.upper * net_value;
      switch (constraint.measure) {
        case Measure::weighted_sum: {
          const double sum = state.value + constraint.vector[i] * change;
          total += std::max(0.0, sum - upper - (j == 0 ? kCashTolerance : kTolerance));
          total += beyond(sum, constraint.lower * net_value, kInfinity);
          break;
        }
        case Measure::gross:
          total +=
              beyond(state.value + std::abs(amount(i, trade)) - std::abs(amount(i, trades_[i])), -kInfinity, upper);
          break;
        case Measure::traded:
          total += beyond(state.value + more_traded, -kInfinity, constraint.upper);
          break;
        case Measure::volatility: {
          const double variance =
              state.value + change * (2 * state.exposure[i] + change * problem_.risk.covariance(i, i));
          total += kVolatilityWeight * beyond(forecast::annualise_variance(variance), 0, upper);
          break;
        }
      }
    }
    return total;
  }

  /// How much the squared distance from the target would rise.
  [[nodiscard]] double added_distance(Index i, double trade) const {
    const double opening = trades_[i] == 0 && left_alone(i) ? kNewOrderPenalty : 0;
    return opening + std::pow(amount(i, trade) - wanted(i), 2) - std::pow(amount(i, trades_[i]) - wanted(i), 2);
  }

  /// The next trade that can be placed at least `size` further in `direction`. It stops at no trade and at a closed
  /// position, if it would pass either.
  [[nodiscard]] double moved(Index i, int direction, double size) const {
    const Position& position = account_.positions[i];
    const double shares = std::max(size / share_weight(i), 1e-3 * position.board_lot);
    const double trade = snap(i, trades_[i] + direction * shares, direction);
    for (const double stop : {0.0, -position.shares}) {
      if ((stop - trades_[i]) * direction > 0 && (trade - stop) * direction > 0) return stop;
    }
    return trade;
  }

  /// Makes the move of about `size` that adds the least distance for the violation that it removes. False if none
  /// helps.
  bool make_best_move(double violation, double size) {
    double best = kInfinity;
    std::pair<Index, double> choice;
    for (Index i = 0; i < trades_.size(); ++i) {
      for (const int direction : {-1, 1}) {
        const double trade = moved(i, direction, size);
        const double removed = violation - violation_with(i, trade);
        if (!(removed > kLeastProgress * std::min(violation, std::abs(trade - trades_[i]) * share_weight(i)))) continue;
        if (const double ratio = added_distance(i, trade) / removed; ratio < best) {
          best = ratio;
          choice = {i, trade};
        }
      }
    }
    if (best < kInfinity) trades_[choice.first] = choice.second;
    return best < kInfinity;
  }

  /// Moves in whole lots can free enough cash for a lot of something else that is under its target.
  void spend_leftover_cash() {
    if (recompute() > 0) return;
    for (Index i = 0; i < trades_.size(); ++i) {
      const double trade = moved(i, 1, 0);
      const bool fractional = account_.positions[i].board_lot == kFractionalLot;
      if (fractional || added_distance(i, trade) >= 0 || violation_with(i, trade) > 0) continue;
      const double before = std::exchange(trades_[i], trade);
      if (recompute() == 0) continue;
      trades_[i] = before;
      recompute();
    }
  }

  const mandate::Problem& problem_;
  const mandate::CompiledMandate& mandate_;
  const PricedAccount& account_;
  const Vector& target_;
  Vector trades_;
  double net_value_ = 1;  // V: the share of the account that is left after costs.
  double asset_violations_ = 0;
  std::vector<State> states_;  // One for each constraint.
};

}  // namespace

Vector round_greedily(const mandate::Problem& problem, const PricedAccount& account, const Vector& target,
                      const std::optional<Vector>& start) {
  return GreedyRounding(problem, account, target).round(start);
}

}  // namespace ballast::trade

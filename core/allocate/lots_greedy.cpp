#include <algorithm>
#include <cmath>
#include <utility>

#include "core/allocate/lots.h"

namespace ballast::allocate {
namespace {

constexpr double kAllowed = 2e-9;  // of the account, by which a limit other than cash may be passed
constexpr double kNewOrder = 1;    // the price of touching an asset that the target leaves alone

double beyond(double value, double lower, double upper) {
  return std::max({0.0, lower - value - kAllowed, value - upper - kAllowed});
}

/// Amounts are shares of the account's value before costs.
class Rounding {
 public:
  Rounding(const Problem& problem, const Book& book, const Vector& target)
      : problem_(problem), limits_(problem.limits), book_(book), target_(target), trades_(Vector::Zero(target.size())) {
    for (int i = 0; i < 8; ++i) {  // costs shrink the account, which shrinks the trades and so the costs
      double cost = 0;
      for (Index k = 0; k < target.size(); ++k) cost += limits_.cost[k] * std::abs(wanted(k) - problem.held[k]);
      left_ = 1 - cost;
    }
  }

  Vector round(const std::optional<Vector>& start) {
    for (Index i = 0; i < trades_.size(); ++i) {
      const double ideal = start ? (*start)[i] : (wanted(i) - problem_.held[i]) / unit(i);
      const double down = snap(i, ideal, -1);
      const double up = snap(i, ideal, 1);
      const auto badness = [&](double trade) { return std::pair(own_excess(i, trade), std::abs(trade - ideal)); };
      trades_[i] = ideal == 0 ? 0 : badness(up) < badness(down) ? up : down;
    }
    for (Index moves = 0; moves < 400 + 8 * trades_.size(); ++moves) {
      const double excess = measure();
      if (excess == 0) break;
      double amount = excess / 2;
      while (!mend(excess, amount) && amount > 0) amount = amount > excess / 1000 ? amount / 8 : 0;
      if (amount == 0 && !mend(measure(), 0)) return trades_;
    }
    spend_leftover();
    return trades_;
  }

 private:
  [[nodiscard]] double unit(Index i) const { return book_.lines[i].price / book_.value; }
  [[nodiscard]] bool untouched(Index i) const { return target_[i] == problem_.held[i]; }
  [[nodiscard]] double wanted(Index i) const { return untouched(i) ? target_[i] : target_[i] * left_; }
  [[nodiscard]] double amount(Index i, double trade) const { return problem_.held[i] + trade * unit(i); }

  /// The nearest trade at or beyond `shares` in `direction` that can be placed: whole lots of at least the minimum
  /// value, or none, or the whole position.
  [[nodiscard]] double snap(Index i, double shares, int direction) const {
    const Line& line = book_.lines[i];
    const double ahead = direction * shares;
    const double least = std::ceil(book_.min_trade_value / (line.price * line.lot) - 1e-9);
    double lots = std::ceil(ahead / line.lot - 1e-7);
    if (std::abs(lots) < least) lots = lots > 0 ? least : 0;
    const double trade = line.lot < 1 ? std::round(lots * line.lot * 1e9) / 1e9 : lots * line.lot;
    const double closing = -direction * line.shares;
    const double slack = 1e-7 * line.lot + 1e-14 * std::abs(closing);
    return direction * (closing >= ahead - slack && closing < trade + slack ? closing : trade) + 0.0;
  }

  [[nodiscard]] double own_excess(Index i, double trade) const {
    const bool forbidden =
        (trade > 0 && !limits_.may_buy[i]) || (trade < 0 && !limits_.may_sell[i]) ||
        (limits_.lower[i] >= 0 && book_.lines[i].shares + trade < std::min(book_.lines[i].shares, 0.0));
    return forbidden ? kInfinity : beyond(amount(i, trade), limits_.lower[i] * left_, limits_.upper[i] * left_);
  }

  /// A cap on the volatility of amounts - centre, kept so that one asset's move is judged in constant time.
  struct RiskCap {
    double limit;
    Vector exposure;
    double variance;
  };

  /// Takes stock of the present trades, and returns how far they pass the limits in all.
  double measure() {
    Vector amounts(trades_.size());
    for (Index i = 0; i < trades_.size(); ++i) amounts[i] = amount(i, trades_[i]);
    const Vector traded = (amounts - problem_.held).cwiseAbs();
    left_ = 1 - limits_.cost.dot(traded);
    traded_ = traded.sum();
    gross_ = amounts.lpNorm<1>();
    sums_.clear();
    for (const Row& row : limits_.rows) sums_.push_back(row.coefficients.dot(amounts));
    own_ = 0;
    for (Index i = 0; i < trades_.size(); ++i) own_ += own_excess(i, trades_[i]);
    caps_.clear();
    const auto watch = [&](double limit, const Vector& active) {
      const Vector exposure = problem_.covariance * active;
      caps_.push_back({limit, exposure, active.dot(exposure)});
    };
    if (std::isfinite(limits_.max_volatility)) watch(limits_.max_volatility, amounts);
    if (std::isfinite(limits_.max_tracking_error))
      watch(limits_.max_tracking_error, amounts - left_ * limits_.benchmark);
    return excess_with(0, trades_[0]);
  }

  /// How far the limits would be passed if asset `i`'s trade were `trade`.
  [[nodiscard]] double excess_with(Index i, double trade) const {
    const double change = (trade - trades_[i]) * unit(i);
    const double more_traded = (std::abs(trade) - std::abs(trades_[i])) * unit(i);
    double excess = own_ - own_excess(i, trades_[i]) + own_excess(i, trade);
    const Row& net = limits_.net();
    const double left = left_ - limits_.cost[i] * more_traded;
    excess += std::max(0.0, sums_[0] + change - net.upper * left - 1e-13);
    if (net.lower < net.upper) excess += beyond(sums_[0] + change, net.lower * left, kInfinity);
    for (std::size_t j = 1; j < sums_.size(); ++j) {
      const Row& row = limits_.rows[j];
      excess += beyond(sums_[j] + row.coefficients[i] * change, row.lower * left, row.upper * left);
    }
    excess += beyond(traded_ + more_traded, -kInfinity, problem_.tradable);
    excess += beyond(gross_ + std::abs(amount(i, trade)) - std::abs(amount(i, trades_[i])), -kInfinity,
                     limits_.max_gross * left);
    for (const RiskCap& cap : caps_) {
      const double variance = cap.variance + change * (2 * cap.exposure[i] + change * problem_.covariance(i, i));
      // Weighted up, since a unit of weight moves a volatility by only a fraction of a unit.
      excess += 10 * beyond(std::sqrt(12 * std::max(variance, 0.0)), 0, cap.limit * left);
    }
    return excess;
  }

  /// How much further from the target asset `i` would be.
  [[nodiscard]] double regret(Index i, double trade) const {
    const double opening = trades_[i] == 0 && untouched(i) ? kNewOrder : 0;
    return opening + std::pow(amount(i, trade) - wanted(i), 2) - std::pow(amount(i, trades_[i]) - wanted(i), 2);
  }

  [[nodiscard]] double moved(Index i, int direction, double by) const {
    const double trade = snap(i, trades_[i] + direction * std::max(by / unit(i), 1e-3 * book_.lines[i].lot), direction);
    for (const double stop : {0.0, -book_.lines[i].shares}) {
      if ((stop - trades_[i]) * direction > 0 && (trade - stop) * direction > 0) return stop;
    }
    return trade;
  }

  /// Makes the move of about `by` with the least regret for the excess that it removes. False if none removes any.
  bool mend(double excess, double by) {
    double best = kInfinity;
    std::pair<Index, double> choice;
    for (Index i = 0; i < trades_.size(); ++i) {
      for (const int direction : {-1, 1}) {
        const double trade = moved(i, direction, by);
        const double removed = excess - excess_with(i, trade);
        if (!(removed > 0.02 * std::min(excess, std::abs(trade - trades_[i]) * unit(i)))) continue;
        if (const double price = regret(i, trade) / removed; price < best) {
          best = price;
          choice = {i, trade};
        }
      }
    }
    if (best < kInfinity) trades_[choice.first] = choice.second;
    return best < kInfinity;
  }

  /// Mending in whole lots can free enough cash for a lot of something else that is under its target.
  void spend_leftover() {
    if (measure() > 0) return;
    for (Index i = 0; i < trades_.size(); ++i) {
      const double trade = moved(i, 1, 0);
      if (book_.lines[i].lot == kFractionalLot || regret(i, trade) >= 0 || excess_with(i, trade) > 0) continue;
      const double before = std::exchange(trades_[i], trade);
      if (measure() == 0) continue;
      trades_[i] = before;
      measure();
    }
  }

  const Problem& problem_;
  const Limits& limits_;
  const Book& book_;
  const Vector& target_;
  Vector trades_;    // in shares
  double left_ = 1;  // of the account, after costs
  double traded_ = 0;
  double gross_ = 0;
  double own_ = 0;
  std::vector<double> sums_;
  std::vector<RiskCap> caps_;
};

}  // namespace

Vector round_greedily(const Problem& problem, const Book& book, const Vector& target,
                      const std::optional<Vector>& start) {
  return Rounding(problem, book, target).round(start);
}

}  // namespace ballast::allocate

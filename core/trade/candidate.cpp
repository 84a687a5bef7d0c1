#include "core/trade/candidate.h"

#include <algorithm>
#include <cmath>

namespace ballast::trade {
namespace {

using mandate::Constraint;
using mandate::Measure;

/// Cash may not go negative at all, so the ceiling on the net weight allows only the error of the running sums.
constexpr double kCashTolerance = 5e-13;
/// A unit of weight moves a volatility by a fraction of a unit, about a tenth. Its violation is multiplied by this, to
/// count as much as the others.
constexpr double kVolatilityWeight = 10;

}  // namespace

Candidate::Candidate(const TradeGrid& grid) : grid_(&grid), risk_(&grid.problem().risk) {
  const Vector& wanted = grid.wanted();
  std::vector<Vector> rows;
  std::vector<double> sums;
  for (const Constraint& constraint : grid.problem().constraints) {
    if (constraint.measure == Measure::weighted_sum) {
      rows.push_back(constraint.vector);
      sums.push_back(constraint.vector.dot(wanted));
    } else if (constraint.measure == Measure::volatility) {
      const Vector on_target = risk_->times(wanted);
      const Vector on_centre = risk_->times(constraint.vector);
      caps_.push_back({wanted.dot(on_target), wanted.dot(on_centre), constraint.vector.dot(on_centre)});
      rows.insert(rows.end(), {on_target, on_centre});
      sums.insert(sums.end(), {0, 0});
    }
  }
  rows_.resize(std::ssize(rows), grid.size());
  for (Index j = 0; j < rows_.rows(); ++j) rows_.row(j) = rows[j];
  sums_at_target_ = Eigen::Map<const Vector>(sums.data(), std::ssize(sums));
  set_trades(Vector::Zero(grid.size()));
}

void Candidate::set_trades(const Vector& trades) {
  trades_ = trades;
  Vector amounts(trades.size());
  for (Index i = 0; i < trades.size(); ++i) amounts[i] = grid_->amount(i, trades[i]);
  const Vector distances = amounts - grid_->wanted();
  const Vector traded = amounts - grid_->problem().held;
  exposure_ = risk_->times(distances);
  sums_ = sums_at_target_ + rows_ * distances;
  totals_ = {1 - grid_->problem().costs.total(traded), traded.lpNorm<1>(), amounts.lpNorm<1>(),
             distances.dot(exposure_)};
}

Move Candidate::move_to(Index asset, double trade) const {
  return {asset, trade, grid_->amount(asset, trade) - grid_->amount(asset, trades_[asset]),
          grid_->overshoot(asset, trade) - grid_->overshoot(asset, trades_[asset])};
}

void Candidate::add(const Move& move, Totals& totals, Vector& sums) const {
  const Index i = move.asset;
  const mandate::Problem& problem = grid_->problem();
  const double from = grid_->amount(i, trades_[i]);
  const double to = grid_->amount(i, move.trade);
  totals.value -= problem.costs.cost(i, to - problem.held[i]) - problem.costs.cost(i, from - problem.held[i]);
  totals.traded += std::abs(to - problem.held[i]) - std::abs(from - problem.held[i]);
  totals.gross += std::abs(to) - std::abs(from);
  totals.variance += added_variance(move);
  sums += move.change * rows_.col(i);
}

void Candidate::make(const Move& move) {
  if (move.change == 0) return;
  add(move, totals_, sums_);
  risk_->add_column(move.asset, move.change, exposure_);
  trades_[move.asset] = move.trade;
}

double Candidate::overshoot() const {
  double total = 0;
  for (Index i = 0; i < trades_.size(); ++i) total += grid_->overshoot(i, trades_[i]);
  return total;
}

double Candidate::asset_violations() const {
  double total = 0;
  for (Index i = 0; i < trades_.size(); ++i) total += grid_->asset_violation(i, trades_[i], totals_.value);
  return total;
}

double Candidate::violation_after(const Move& first, const Move& second) const {
  Totals totals = totals_;
  scratch_ = sums_;
  add(first, totals, scratch_);
  if (second.change != 0) {
    add(second, totals, scratch_);
    totals.variance += 2 * first.change * second.change * risk_->covariance(second.asset, first.asset);
  }
  double total = constraint_violations(totals, scratch_);
  for (const Move* move : {&first, &second}) {
    if (move->change == 0) continue;
    total += grid_->asset_violation(move->asset, move->trade, totals.value) -
             grid_->asset_violation(move->asset, trades_[move->asset], totals_.value);
  }
  return total;
}

double Candidate::constraint_violations(const Totals& totals, const Vector& sums) const {
  const mandate::Problem& problem = grid_->problem();
  const double value = totals.value;
  // A cash buffer is an amount, so it does not shrink if costs turn out higher than the target's.
  const double buffer_short = problem.mandate.cash_reserve * std::max(0.0, grid_->value_after_costs() - value);
  double total = std::max(0.0, sums[0] - problem.constraints.front().upper * value + buffer_short - kCashTolerance);
  Index row = 0;
  auto cap = caps_.begin();
  for (const Constraint& constraint : problem.constraints) {
    switch (constraint.measure) {
      case Measure::weighted_sum:
        total += beyond(sums[row], constraint.lower * value, row == 0 ? kInfinity : constraint.upper * value);
        ++row;
        break;
      case Measure::gross:
        total += beyond(totals.gross, -kInfinity, constraint.upper * value);
        break;
      case Measure::traded:
        total += beyond(totals.traded, -kInfinity, constraint.upper);
        break;
      case Measure::volatility: {
        const double variance = totals.variance + 2 * (sums[row] - value * sums[row + 1]) + cap->ww -
                                value * (2 * cap->wb - value * cap->bb);
        total += kVolatilityWeight * beyond(forecast::annualise_variance(variance), 0, constraint.upper * value);
        row += 2;
        ++cap;
        break;
      }
    }
  }
  return total;
}

}  // namespace ballast::trade

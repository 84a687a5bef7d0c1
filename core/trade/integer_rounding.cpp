#include <algorithm>
#include <cmath>

#include "core/mandate/linear_form.h"
#include "core/trade/exact_search.h"

namespace ballast::trade {
namespace {

using mandate::Constraint;
using mandate::Measure;
using solve::Terms;

/// With more assets the local search has enough freedom to succeed, and this one can take seconds.
constexpr Index kMaxAssets = 16;
/// A volatility cap enters by tangents, one round at a time. Each is drawn a thousandth inside the cap, since tangents
/// on the cap itself would only approach it from outside.
constexpr int kMaxTangentRounds = 25;
constexpr double kTangentShare = 0.999;

/// Minimises sum |a_i - target_i|, in the terms of trade_grid.h. The amounts a are the first variables.
class RoundingProgram {
 public:
  RoundingProgram(const mandate::Problem& problem, const PricedAccount& account, const Vector& target)
      : problem_(problem), account_(account) {
    const mandate::CompiledMandate& mandate = problem.mandate;
    const auto n = static_cast<int>(problem.size());
    for (int i = 0; i < n; ++i) {
      program_.add_variable(mandate.may_sell[i] ? -kInfinity : problem.held[i],
                            mandate.may_buy[i] ? kInfinity : problem.held[i]);
    }
    net_value_ = program_.add_variable(0, 1);
    const double max_gross = problem.cap(Measure::gross);
    Terms value_and_costs = {{net_value_, 1}};
    Terms traded;
    Terms gross;
    for (int i = 0; i < n; ++i) {
      const auto [bought, sold] = add_trade(i, 2 * (1 + std::abs(problem.held[i]) + std::abs(target[i])));
      const double rate = problem.costs.proportional_rates()[i];
      for (const int side : {bought, sold}) {
        traded.emplace_back(side, 1);
        if (rate > 0) value_and_costs.emplace_back(side, rate);
      }
      program_.add_distance(i, target[i], 1);
      add_scaled({{i, 1}}, mandate.min_weights[i], mandate.max_weights[i]);
      if (std::isfinite(max_gross)) gross.emplace_back(program_.add_distance(i, 0), 1);
    }
    program_.add_row(value_and_costs, 1, 1);
    program_.add_row(traded, 0, problem.cap(Measure::traded));
    add_scaled(gross, -kInfinity, max_gross);
    for (const Constraint& constraint : problem.constraints) {
      if (constraint.measure == Measure::weighted_sum)
        add_scaled(solve::to_terms(constraint.vector), constraint.lower, constraint.upper);
    }
  }

  std::optional<Vector> solve() {
    const Index n = problem_.size();
    for (int round = 0; round < kMaxTangentRounds; ++round) {
      const auto solution = program_.solve();
      if (!solution) break;
      if (add_tangents(solution->head(n) / (*solution)[net_value_])) continue;

      Vector shares(n);
      for (Index i = 0; i < n; ++i) {
        const Position& position = account_.positions[i];
        const double trade = ((*solution)[i] - problem_.held[i]) * account_.value / position.share_value;
        const bool closes = position.shares != 0 && std::abs((*solution)[i]) < 1e-9;
        shares[i] = closes ? -position.shares : std::round(trade / position.board_lot) * position.board_lot;
      }
      return shares;
    }
    return std::nullopt;
  }

 private:
  /// lower V <= terms <= upper V
  void add_scaled(Terms terms, double lower, double upper) {
    terms.emplace_back(net_value_, -lower);
    if (std::isfinite(lower)) program_.add_row(terms, 0, kInfinity);
    terms.back().second = -upper;
    if (std::isfinite(upper)) program_.add_row(terms, -kInfinity, 0);
  }

  /// Returns the variables for the amounts bought and sold. Binary variables choose at most one of a purchase in lots,
  /// a sale in lots, and closing the position. `most` is larger than any trade worth making, and ties each size to its
  /// choice.
  std::pair<int, int> add_trade(int i, double most) {
    const Position& position = account_.positions[i];
    const double held = problem_.held[i];
    const int closes = program_.add_variable(0, held == 0 ? 0 : 1, 0, true);
    Terms choices = {{closes, 1}};
    const auto add_side = [&](double closing) {
      const bool whole = position.board_lot > kFractionalLot;
      const double step = whole ? position.board_lot * position.share_value / account_.value : 1;
      const int steps = program_.add_variable(0, std::ceil(most / step), 0, whole);
      const int chosen = program_.add_variable(0, 1, 0, true);
      program_.add_row({{steps, step}, {chosen, -most}}, -kInfinity, 0);
      program_.add_row({{steps, step}, {chosen, -account_.min_trade_value / account_.value}}, 0, kInfinity);
      choices.emplace_back(chosen, 1);
      const int amount = program_.add_variable(0, kInfinity);
      program_.add_row({{amount, -1}, {steps, step}, {closes, closing}}, 0, 0);
      return amount;
    };
    const int bought = add_side(std::max(-held, 0.0));
    const int sold = add_side(std::max(held, 0.0));
    program_.add_row(choices, 0, 1);
    program_.add_row({{i, 1}, {bought, -1}, {sold, 1}}, held, held);
    return {bought, sold};
  }

  /// Adds a tangent for each cap on volatility that the weights pass, and returns whether there was one.
  bool add_tangents(const Vector& weights) {
    bool added = false;
    for (const Constraint& cap : problem_.constraints) {
      if (cap.measure != Measure::volatility) continue;
      const double volatility = problem_.risk.annual_volatility(weights - cap.vector);
      if (volatility <= cap.upper) continue;
      mandate::Tangent cut = tangent(cap, problem_.risk, weights, volatility);
      add_scaled(std::move(cut.terms), -kInfinity, kTangentShare * cap.upper + cut.offset);
      added = true;
    }
    return added;
  }

  const mandate::Problem& problem_;
  const PricedAccount& account_;
  solve::LinearProgram program_{{.max_nodes = 1000, .max_improving_solutions = 1}};
  int net_value_;  // The variable V.
};

}  // namespace

std::optional<Vector> round_by_integer_program(const TradeGrid& grid) {
  if (grid.size() > kMaxAssets) return std::nullopt;
  std::optional<Vector> trades = RoundingProgram(grid.problem(), grid.account(), grid.wanted()).solve();
  for (Index i = 0; trades && i < grid.size(); ++i) (*trades)[i] = grid.nearest(i, (*trades)[i]);
  return trades;
}

}  // namespace ballast::trade

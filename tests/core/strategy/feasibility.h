#pragma once

#include <limits>

#include "core/solve/linear.h"
#include "core/strategy/rebalance.h"

namespace ballast::test {

/// Decides whether any portfolio meets a request's mandate, to prove a refusal right. It is a linear or integer program
/// written from the request alone, which HiGHS solves with no limit on its work.
///
/// It takes the requests that contract_test.cpp draws: sorted assets, each with a quote, and no open orders.
class Feasibility {
 public:
  struct Question {
    bool in_lots = false;  ///< Orders, after costs; otherwise target weights.
    bool caps_trading = true;
    bool may_hold_cash = false;  ///< Where the mandate sets no min_net.
  };

  Feasibility(const strategy::RebalanceRequest& request, const Question& question)
      : request_(request), rules_(request.mandate), account_(request.account.value()), held_(Vector::Zero(size())) {
    for (const trade::Holding& holding : account_.holdings)
      held_[place(holding.asset)] += holding.shares * account_.quotes.at(holding.asset);
    value_ = held_.sum() + account_.cash + account_.deposit;
    held_ /= value_;
    for (int i = 0; i < size(); ++i) program_.add_variable(-kInfinity, kInfinity);
    left_ = program_.add_variable(0, 1);

    solve::Terms left_and_costs = {{left_, 1}};
    solve::Terms traded;
    solve::Terms gross;
    for (int i = 0; i < size(); ++i) {
      const bool own = !rules_.assets.empty() && rules_.assets[0].asset == request.assets[i];
      for (const int side : add_trade(i, question.in_lots)) {
        traded.emplace_back(side, 1);
        if (question.in_lots)
          left_and_costs.emplace_back(side, (own ? rules_.assets[0].cost_bps : rules_.cost_bps).value_or(0) / 1e4);
      }
      bound({{i, 1}}, own ? 0 : rules_.min_weight.value_or(0), own ? rules_.assets[0].max_weight : rules_.max_weight);
      gross.emplace_back(program_.add_distance(i, 0), 1);
    }
    program_.add_row(left_and_costs, 1, 1);
    bound(gross, std::nullopt, rules_.max_gross);
    for (const mandate::Group& group : rules_.groups) bound(sum_of(group.assets), group.min_weight, group.max_weight);

    const double ceiling = rules_.max_net.value_or(1 - rules_.min_cash.value_or(0)) - account_.cash_buffer / value_;
    const double floor = rules_.min_net.value_or(question.may_hold_cash ? 0 : ceiling);
    bound(sum_of(request.assets), question.in_lots && (floor == ceiling || !rules_.min_net) ? -kInfinity : floor,
          ceiling);
    const double exempt = std::max({0.0, floor - held_.sum(), held_.sum() - ceiling});
    if (question.caps_trading && rules_.max_traded) program_.add_row(traded, 0, *rules_.max_traded + exempt);
  }

  /// Whether the linear limits can be met.
  bool is_linearly_feasible() { return program_.solve().has_value(); }

  /// Some weights that meet every limit, with the highest `returns` . weights if those are given.
  ///
  /// A cap on risk enters by tangents, which every portfolio inside the cap satisfies. So if the program becomes
  /// infeasible, the mandate is too.
  std::optional<Vector> find(const Matrix& monthly_covariance, const Vector& returns = {}) {
    for (int i = 0; i < returns.size(); ++i) program_.set_cost(i, -returns[i]);
    while (const auto solution = program_.solve()) {
      Vector weights = solution->head(size()) / (*solution)[left_];
      bool inside = true;
      for (const auto& [cap, each] :
           {std::pair(rules_.max_volatility, 0.0), std::pair(rules_.max_tracking_error, 1.0 / size())}) {
        const Vector active = weights.array() - each;
        const Vector slope = 12 * monthly_covariance * active;
        const double volatility = std::sqrt(slope.dot(active));
        if (!cap || volatility <= *cap + 1e-7) continue;
        bound(solve::to_terms(slope / volatility), std::nullopt, *cap + each * slope.sum() / volatility);
        inside = false;
      }
      if (inside) return weights;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(request_.assets.size()); }
  [[nodiscard]] int place(const std::string& asset) const {
    return static_cast<int>(std::ranges::find(request_.assets, asset) - request_.assets.begin());
  }

  [[nodiscard]] solve::Terms sum_of(const std::vector<std::string>& assets) const {
    solve::Terms terms;
    for (const std::string& asset : assets) terms.emplace_back(place(asset), 1);
    return terms;
  }

  /// Bounds a sum of amounts, as a share of what is left after costs.
  void bound(const solve::Terms& terms, std::optional<double> least, std::optional<double> most) {
    for (const auto& [limit, sign] : {std::pair(least, 1.0), std::pair(most, -1.0)}) {
      if (!limit || !std::isfinite(*limit)) continue;
      solve::Terms row = {{left_, -sign * *limit}};
      for (const auto& [variable, coefficient] : terms) row.emplace_back(variable, sign * coefficient);
      program_.add_row(row, 0, kInfinity);
    }
  }

  /// The amounts bought and sold.
  std::array<int, 2> add_trade(int i, bool in_lots) {
    const std::string& asset = request_.assets[i];
    const auto most = [&](const std::vector<std::string>& banned) {
      return std::ranges::count(banned, asset) + std::ranges::count(rules_.frozen, asset) > 0 ? 0 : kLargestTrade;
    };
    const std::array sides = {program_.add_variable(0, most(rules_.do_not_buy)),
                              program_.add_variable(0, most(rules_.do_not_sell))};
    program_.add_row({{i, 1}, {sides[0], -1}, {sides[1], 1}}, held_[i], held_[i]);
    if (!in_lots) return sides;

    const int closes = program_.add_variable(0, 1, 0, true);
    solve::Terms one_choice = {{closes, 1}};
    const double lot = account_.lot_shares > 0 ? account_.lot_shares * account_.quotes.at(asset) / value_ : 1;
    for (const int side : sides) {
      const int chosen = program_.add_variable(0, 1, 0, true);
      const int lots = program_.add_variable(0, std::ceil(kLargestTrade / lot), 0, account_.lot_shares > 0);
      program_.add_row({{side, -1}, {lots, lot}, {closes, side == sides[1] ? held_[i] : 0}}, 0, 0);
      program_.add_row({{lots, lot}, {chosen, -account_.min_trade_value / value_}}, 0, kInfinity);
      program_.add_row({{lots, lot}, {chosen, -kLargestTrade}}, -kInfinity, 0);
      one_choice.emplace_back(chosen, 1);
    }
    program_.add_row(one_choice, 0, 1);
    return sides;
  }

  static constexpr double kLargestTrade = 20;

  const strategy::RebalanceRequest& request_;
  const mandate::Mandate& rules_;
  const trade::Account& account_;
  Vector held_;
  double value_;
  solve::LinearProgram program_{{.max_nodes = std::numeric_limits<int>::max(), .max_improving_solutions = 1}};
  int left_;
};

}  // namespace ballast::test

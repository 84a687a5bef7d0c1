#include <algorithm>
#include <cmath>

#include "core/allocate/linear.h"
#include "core/allocate/lots.h"

namespace ballast::allocate {
namespace {

constexpr Index kMostAssets = 150;  // beyond this the search could take minutes

/// The first variables are the amounts held afterwards, as shares of the account before costs. Every limit scales
/// with `left_`, the variable for what remains after costs.
class LotProgram {
 public:
  LotProgram(const Problem& problem, const Book& book, const Vector& target) : problem_(problem), book_(book) {
    const Limits& limits = problem.limits;
    const auto n = static_cast<int>(problem.size());
    for (int i = 0; i < n; ++i) {
      program_.add_variable(limits.may_sell[i] ? -kInfinity : problem.held[i],
                            limits.may_buy[i] ? kInfinity : problem.held[i]);
    }
    left_ = program_.add_variable(0, 1);
    Terms cost = {{left_, 1}};
    Terms traded;
    Terms gross;
    for (int i = 0; i < n; ++i) {
      const auto [bought, sold] = add_trade(i, 2 * (1 + std::abs(problem.held[i]) + std::abs(target[i])));
      for (const int part : {bought, sold}) {
        traded.emplace_back(part, 1);
        if (limits.cost[i] > 0) cost.emplace_back(part, limits.cost[i]);
      }
      program_.add_distance(i, target[i], 1);
      add_scaled({{i, 1}}, limits.lower[i], limits.upper[i]);
      if (std::isfinite(limits.max_gross)) gross.emplace_back(program_.add_distance(i, 0), 1);
    }
    program_.add_row(cost, 1, 1);
    program_.add_row(traded, 0, problem.tradable);
    add_scaled(gross, -kInfinity, limits.max_gross);
    for (const Row& row : limits.rows) {
      const bool ceiling_only = &row == &limits.net() && row.lower == row.upper;
      add_scaled(to_terms(row.coefficients), ceiling_only ? -kInfinity : row.lower, row.upper);
    }
  }

  std::optional<Vector> solve() {
    const Limits& limits = problem_.limits;
    const Index n = problem_.size();
    for (int round = 0; round < 25; ++round) {
      const auto solution = program_.solve();
      if (!solution) break;
      const Vector weights = solution->head(n) / (*solution)[left_];
      const bool too_volatile = add_tangent(weights, Vector::Zero(n), limits.max_volatility);
      if (add_tangent(weights, limits.benchmark, limits.max_tracking_error) || too_volatile) continue;
      Vector shares(n);
      for (Index i = 0; i < n; ++i) {
        const Line& line = book_.lines[i];
        const double trade = ((*solution)[i] - problem_.held[i]) * book_.value / line.price;
        const bool closes = line.shares != 0 && std::abs((*solution)[i]) < 1e-9;
        shares[i] = closes ? -line.shares : std::round(trade / line.lot) * line.lot;
      }
      return shares;
    }
    return std::nullopt;
  }

 private:
  void add_scaled(Terms terms, double lower, double upper) {
    terms.emplace_back(left_, -lower);
    if (std::isfinite(lower)) program_.add_row(terms, 0, kInfinity);
    terms.back().second = -upper;
    if (std::isfinite(upper)) program_.add_row(terms, -kInfinity, 0);
  }

  /// The amounts bought and sold: at most one of a purchase in lots, a sale in lots, or closing the position.
  std::pair<int, int> add_trade(int i, double most) {
    const Line& line = book_.lines[i];
    const double held = problem_.held[i];
    const int closes = program_.add_variable(0, held == 0 ? 0 : 1, 0, true);
    Terms choices = {{closes, 1}};
    const auto side = [&](double closing) {
      const bool whole = line.lot > kFractionalLot;
      const double step = whole ? line.lot * line.price / book_.value : 1;
      const int steps = program_.add_variable(0, std::ceil(most / step), 0, whole);
      const int chosen = program_.add_variable(0, 1, 0, true);
      program_.add_row({{steps, step}, {chosen, -most}}, -kInfinity, 0);
      program_.add_row({{steps, step}, {chosen, -book_.min_trade_value / book_.value}}, 0, kInfinity);
      choices.emplace_back(chosen, 1);
      const int amount = program_.add_variable(0, kInfinity);
      program_.add_row({{amount, -1}, {steps, step}, {closes, closing}}, 0, 0);
      return amount;
    };
    const int bought = side(std::max(-held, 0.0));
    const int sold = side(std::max(held, 0.0));
    program_.add_row(choices, 0, 1);
    program_.add_row({{i, 1}, {bought, -1}, {sold, 1}}, held, held);
    return {bought, sold};
  }

  /// If the weights break a cap on the volatility of weights - centre, adds a tangent just inside it.
  bool add_tangent(const Vector& weights, const Vector& centre, double cap) {
    if (!std::isfinite(cap)) return false;
    const double volatility = annual_volatility(problem_.covariance, weights - centre);
    if (volatility <= cap) return false;
    const Vector gradient = 12 * problem_.covariance * (weights - centre) / volatility;
    add_scaled(to_terms(gradient), -kInfinity, 0.999 * cap + gradient.dot(centre));
    return true;
  }

  const Problem& problem_;
  const Book& book_;
  LinearProgram program_;
  int left_;
};

}  // namespace

std::optional<Vector> round_by_search(const Problem& problem, const Book& book, const Vector& target) {
  if (problem.size() > kMostAssets) return std::nullopt;
  return LotProgram(problem, book, target).solve();
}

}  // namespace ballast::allocate

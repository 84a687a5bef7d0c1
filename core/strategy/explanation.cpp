#include "core/strategy/explanation.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/base/text.h"
#include "core/forecast/estimators.h"
#include "core/forecast/stress.h"

namespace ballast::strategy {
namespace {

/// A smaller change of weight would be written as 0.00%.
constexpr double kLeastNamed = 5e-5;
constexpr std::size_t kMostNamed = 4;
/// Buys plus sells over this share of an account are a large trade.
constexpr double kLargeTrade = 0.5;

/// The largest entries, as in "VTI -2.10%, AGG +2.10%". Empty if none is worth naming.
std::string largest_moves(const std::vector<std::string>& assets, const Vector& moves) {
  std::vector<Index> places;
  for (Index i = 0; i < moves.size(); ++i) {
    if (std::abs(moves[i]) >= kLeastNamed) places.push_back(i);
  }
  // Moves that are written alike stay in the order of their names.
  std::ranges::stable_sort(places, {}, [&](Index i) { return -std::round(std::abs(moves[i]) / (2 * kLeastNamed)); });
  std::vector<std::string> items(places.size());
  for (std::size_t k = 0; k < std::min(kMostNamed, items.size()); ++k)
    items[k] = std::format("{} {:+.2f}%", assets[places[k]], 100 * moves[places[k]]);
  return listed(items, kMostNamed);
}

/// One part of the change of weights, in words.
struct Cause {
  const Vector& moves;
  std::string heading;
  std::string reason;  ///< Completes "mainly because".
};

Cause money_cause(const DecisionTrail& trail, const Vector& moves) {
  if (trail.request.deposit > 0) return {moves, "Investing the deposit", "it invests the deposit"};
  if (trail.request.deposit < 0 && moves.sum() < 0) return {moves, "Paying the withdrawal", "it pays the withdrawal"};
  return {moves, "Investing spare cash", "it invests spare cash"};
}

std::string what_holds_back(const Decision& decision) {
  if (decision.problem.mandate.has_bands()) return "the bands";
  if (decision.problem.costs.is_free()) return "trading only part of the way";
  return decision.plan.step ? "costs, and trading only part of the way" : "costs";
}

std::vector<Cause> causes(const DecisionTrail& trail, const WeightChanges& changes) {
  const std::string date = changes.compared_with ? to_string(*changes.compared_with) : "today";
  return {
      {changes.drift, "The gap to the ideal of " + date,
       "the holdings are far from what " + trail.strategy.name + " would hold"},
      money_cause(trail, changes.money),
      {changes.forecast, "The forecast's change since " + date, "the forecast has changed since " + date},
      {changes.limits, "Keeping the limits", "the limits require it"},
      {changes.held_back, "Held back by " + what_holds_back(trail.decision), "of " + what_holds_back(trail.decision)},
      {changes.rounding, "Rounding to board lots", "of the board lots"}};
}

std::string learning_in_words(const RebalanceResult& result, const Vector& effect, double volatility_without) {
  const std::string moves = largest_moves(result.assets, effect);
  return std::format("Learning puts the volatility at {:.1f}%, against {:.1f}% with learning off, and {}.",
                     100 * result.volatility_after, 100 * volatility_without,
                     moves.empty() ? "changes no ideal weight" : "changes the ideal by " + moves);
}

/// The regime is that of the target, if the strategy follows one, and otherwise that of equal weights.
forecast::Precedents read_regime(const DecisionTrail& trail, forecast::Regime& regime) {
  const market::MarketView& view = trail.market.view();
  const std::optional<Vector>& target = trail.request.target;
  const bool of_target = trail.strategy.takes_target && target && !target->isZero(0);
  const Vector weights = of_target ? *target : Vector::Constant(view.size(), 1 / static_cast<double>(view.size()));
  if (!regime.stress || (of_target && !trail.decision.plan.regime)) {
    regime.stress = forecast::stress_at(
        forecast::risk_level(view, forecast::slowly_aligned(view), trail.decision.problem.risk, weights).ratio());
  }
  return forecast::find_precedents(view, weights, *regime.stress);
}

/// Investing an account that was mostly in cash is no large trade, unless its other trades alone make one.
bool is_large_trade(const DecisionTrail& trail, double traded) {
  const double liquidated = trail.request.liquidated;
  const double invested = trail.before.lpNorm<1>() + std::abs(liquidated);
  if (invested == 0) return false;
  const bool was_invested = invested >= kLargeTrade * (1 - trail.request.deposit);
  const double cash_invested = std::max(0.0, trail.after.lpNorm<1>() - invested);
  return traded - (was_invested ? 0 : cash_invested) > kLargeTrade + mandate::kLimitTolerance;
}

/// A sale and the purchases that it pays for are the reason if they make up half of the trading. Otherwise it is the
/// part that does most in the trades' direction.
std::string reason_for_trading(const DecisionTrail& trail, const std::vector<Cause>& parts, double traded) {
  if (4 * std::abs(trail.request.liquidated) >= traded) return "it sells the holdings that are not among the assets";
  const Vector trades = trail.after - trail.before;
  std::vector<std::string> bills;
  double sold = 0;
  for (const Index i : trail.decision.plan.cash_like) {
    if (trades[i] > -kLeastNamed) continue;
    bills.push_back(trail.market.view().names()[i]);
    sold -= trades[i];
  }
  if (4 * sold >= traded) return trail.strategy.name + " counts " + listed(bills) + " as cash, and invests it";
  const Vector directions = trades.cwiseSign();
  const Cause& main = *std::ranges::max_element(parts, {}, [&](const Cause& one) { return one.moves.dot(directions); });
  return main.reason + " (" + largest_moves(trail.market.view().names(), main.moves) + ")";
}

}  // namespace

void add_explanation(const DecisionTrail& trail, RebalanceResult& result) {
  Explanation& explanation = result.explanation.emplace(attribute_changes(trail), learning_effect(trail));
  const std::vector<Cause> parts = causes(trail, explanation.changes);
  for (const Cause& part : parts) {
    if (const std::string moves = largest_moves(result.assets, part.moves); !moves.empty())
      explanation.summary.push_back(part.heading + ": " + moves + ".");
  }
  if (explanation.summary.empty()) explanation.summary.emplace_back("The holdings are at their ideal.");
  if (explanation.learning_effect) {
    const double without = trail.decision.forecast.statistical_risk.value().annual_volatility(result.after);
    explanation.volatility_without_learning = without;
    explanation.summary.push_back(learning_in_words(result, *explanation.learning_effect, without));
  }
  if (result.has_risk)
    explanation.precedents = read_regime(trail, result.regime ? *result.regime : result.regime.emplace());

  result.large_trade = is_large_trade(trail, result.traded);
  if (!result.large_trade) return;
  result.notes.insert(result.notes.begin(),
                      std::format("This trades {:.0f}% of the account, in buys plus sells, mainly because {}.",
                                  100 * result.traded, reason_for_trading(trail, parts, result.traded)));
}

}  // namespace ballast::strategy

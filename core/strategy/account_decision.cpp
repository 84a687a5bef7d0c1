// Limits are on the account after costs, and costs depend on the decision. Let V be the share of the account that they
// leave. A position that is not traded then weighs held / V, and a cash buffer is buffer / V of the whole. So a
// decision is made for V = 1, its costs give a new V, and it is made again until V stands still. Each round divides the
// error by about the rate of cost. Without costs, or without an account, the first round is the last.

#include "core/strategy/account_decision.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>

#include "core/mandate/final_check.h"
#include "core/strategy/explanation.h"
#include "core/trade/order_check.h"

namespace ballast::strategy {
namespace {

/// Enough for a rate of 10%. Rounding absorbs what is left if a band's edge keeps V from settling.
constexpr int kMaxRounds = 10;
/// Ten cents in a billion. It does not depend on the lots, so that neither does the target.
constexpr double kValueTolerance = 1e-10;
/// However large its lots are, no more than this share of an account is put down to rounding.
constexpr double kMostRemainder = 0.04;
/// However small they are, this much may be. A piecewise-linear objective, such as CVaR, can turn one lot of rounding
/// into tens of lots of trading between weights that are all but equally good.
constexpr double kLeastTurnover = 5e-4;

/// A decision, with what it refers to.
struct Round {
  double value_after_costs;
  std::shared_ptr<const mandate::CompiledMandate> compiled;
  Vector held;
  std::optional<Decision> decision;
};

/// The V that the round's target costs, given that what it leaves alone is not traded.
double implied_value(const Round& round, const Vector& before) {
  const Vector& target = round.decision.value().weights;
  const auto left_alone = target.array() == round.held.array();
  double value = round.value_after_costs;
  for (int step = 0; step < 2 * kMaxRounds; ++step)
    value = 1 - round.compiled->costs.total(left_alone.select(0, value * target - before));
  return value;
}

/// The secant method for V = implied(V). That function is linear while the same assets trade, so the third round is
/// usually the last.
class ValueSearch {
 public:
  double next(double value, double implied) {
    const double slope = (implied - last_implied_) / (value - last_value_);
    last_value_ = value;
    last_implied_ = implied;
    // There is no slope at first, and a steep one comes from a jump, as at a band's edge.
    return std::abs(slope) < 0.5 ? value + (implied - value) / (1 - slope) : implied;
  }

 private:
  double last_value_ = NAN;
  double last_implied_ = NAN;
};

bool ideal_depends_on_value(const mandate::CompiledMandate& compiled) {
  return compiled.cash_reserve > 0 ||
         std::ranges::count(compiled.may_buy, false) + std::ranges::count(compiled.may_sell, false) > 0;
}

/// Under bands or costs the target depends on the holdings. Filled orders leave those a little off it, and the next
/// target would spread that remainder anew, for no gain. This tells whether a target is such a one.
enum class Remainder : std::uint8_t {
  no,
  /// Each asset is less than a board lot or the minimum trade from it. Or costs hold it back, and what lies beyond that
  /// adds up to no more than two of the largest steps. Nothing is traded.
  of_rounding,
  /// Costs hold it back, and it trades next to nothing. The holdings then become the target, so this may not depend on
  /// the lots.
  negligible,
};

Remainder as_remainder(const Round& round, const trade::PricedAccount& account, const Vector& before) {
  const Decision& decision = round.decision.value();
  const bool banded = round.compiled->has_bands();
  const bool held_back =
      !banded && !round.compiled->costs.is_free() && (decision.plan.weigh_costs || decision.plan.step);
  const Vector trades = (round.value_after_costs * decision.weights - before).cwiseAbs();
  if (!(banded || held_back) || trades.sum() > kMostRemainder) return Remainder::no;
  if (held_back && trades.sum() <= kLeastTurnover) return Remainder::negligible;
  double largest = 0;
  double beyond = 0;
  for (Index i = 0; i < trades.size(); ++i) {
    const double step = account.smallest_trade(i);
    largest = std::max(largest, step);
    beyond += std::max(0.0, trades[i] - step);
  }
  return beyond <= (held_back ? std::max(2 * largest, kLeastTurnover) : 0) ? Remainder::of_rounding : Remainder::no;
}

void add_orders(const RebalanceRequest& request, const mandate::Mandate& mandate, const market::PriceHistory& history,
                const Round& round, const mandate::Problem& problem, bool worth_trading, RebalanceResult& result) {
  const trade::Account& given = request.account.value();
  const trade::PricedAccount& account = result.account.value();
  result.execution =
      trade::make_orders(problem, account, {round.decision.value().weights, round.value_after_costs, worth_trading},
                         std::max(0.0, -given.deposit));
  std::vector<trade::Holding> orders;
  orders.reserve(result.execution->orders.size());
  for (const trade::Order& order : result.execution->orders) orders.push_back({order.asset, order.shares});
  const trade::UnitCheck units{history, account.listings, account.base, result.execution->conversions,
                               result.execution->cash};
  mandate::require_none(trade::breaches({given, mandate, round.decision.value().default_limits, result.assets,
                                         account.prices, problem.risk, round.compiled->cash_reserve, &units},
                                        orders));
}

}  // namespace

void decide_for_account(const RebalanceRequest& request, const mandate::Mandate& mandate,
                        const market::PriceHistory& history, forecast::ForecastCache& market, const Beliefs& beliefs,
                        RebalanceResult& result) {
  const std::optional<trade::PricedAccount>& account = result.account;
  const double buffer = account ? request.account.value().cash_buffer / account->value : 0;
  const double liquidated = account ? account->liquidated_weight() : 0;
  const auto request_of = [&](const Round& round) {
    return DecisionRequest{
        .mandate = mandate,
        .compiled = *round.compiled,
        .beliefs = beliefs,
        .held = round.held,
        .value_after_costs = round.value_after_costs,
        .liquidated = liquidated,
        .deposit = account ? request.account.value().deposit / account->value : 0,
        .cash_reserve = buffer / round.value_after_costs,
        .goal = result.goal ? std::optional(result.goal->goal) : std::nullopt,
        .target = request.target.empty() ? std::nullopt : std::optional(match_target(request.target, result.assets)),
        .allow_in_sample = request.in_sample};
  };
  // Whatever does not depend on the value is taken over from the `last` round.
  const auto decide_at = [&](double value, const Round* last) {
    auto round = std::make_unique<Round>(
        value,
        last != nullptr && buffer == 0 ? last->compiled
                                       : std::make_shared<mandate::CompiledMandate>(mandate::compile(
                                             mandate, result.assets, result.strategy.default_limits, buffer / value)),
        result.before / value);
    DecisionRequest asked = request_of(*round);
    if (last != nullptr && !ideal_depends_on_value(*round->compiled)) {
      asked.ideal = last->decision.value().ideal;
      asked.plan = &last->decision.value().plan;
    }
    round->decision.emplace(decide(result.strategy, market, asked));
    return round;
  };

  std::unique_ptr<Round> round = decide_at(1, nullptr);
  ValueSearch search;
  for (int count = 1; account && !round->compiled->costs.is_free() && count < kMaxRounds; ++count) {
    const double implied = implied_value(*round, result.before);
    if (std::abs(implied - round->value_after_costs) <= kValueTolerance) break;
    const double value = search.next(round->value_after_costs, implied);
    if (!(value > 0)) throw Refused("INFEASIBLE", "the costs of reaching the target would take the whole account");
    try {
      round = decide_at(value, round.get());
    } catch (const Refused&) {
      break;  // The limits leave no room for these costs. Orders that trade less may still keep them.
    }
  }
  Decision& decision = round->decision.value();
  mandate::Problem problem(*round->compiled, result.before, decision.forecast.risk, liquidated);
  if (decision.plan.min_net) problem.lower_net_floor(*decision.plan.min_net);
  const bool may_stay = account && request.account.value().deposit == 0 && liquidated == 0 && account->cash >= 0 &&
                        violated_limits(problem.for_rounding(), result.before, Vector::Zero(problem.size())).empty();
  const Remainder remainder = may_stay ? as_remainder(*round, *account, result.before) : Remainder::no;
  if (remainder == Remainder::negligible) {
    decision.weights = result.before;
    round->value_after_costs = 1;
  }
  if (account) add_orders(request, mandate, history, *round, problem, remainder == Remainder::no, result);
  add_figures(request, beliefs, decision, problem, result);
  if (!request.explained) return;
  add_explanation({result.strategy, market, request_of(*round), decision, request.max_age_days, result.before,
                   result.ideal, result.after},
                  result);
}

}  // namespace ballast::strategy

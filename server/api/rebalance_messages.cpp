#include "server/api/rebalance_messages.h"

#include <algorithm>

#include "core/base/names.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

std::vector<trade::Holding> from_message(const google::protobuf::RepeatedPtrField<v1::Holding>& messages) {
  std::vector<trade::Holding> holdings;
  for (const v1::Holding& holding : messages)
    holdings.push_back({holding.asset(), holding.shares(), if_set(holding.has_price(), holding.price())});
  return holdings;
}

trade::Account from_message(const v1::Account& message) {
  trade::Outside outside = trade::Outside::refuse;
  if (message.outside_holdings() == v1::OUTSIDE_HOLDINGS_SELL) outside = trade::Outside::sell;
  if (message.outside_holdings() == v1::OUTSIDE_HOLDINGS_KEEP) outside = trade::Outside::keep;
  return {.holdings = from_message(message.holdings()),
          .open_orders = from_message(message.open_orders()),
          .cash = message.cash(),
          .deposit = message.deposit(),
          .quotes = to_map(message.quotes()),
          .lot_shares = message.lot_shares(),
          .asset_lot_shares = to_map(message.asset_lot_shares()),
          .min_trade_value = message.min_trade_value(),
          .cash_buffer = message.cash_buffer(),
          .outside = outside};
}

strategy::NamedBeliefs from_message(const v1::Beliefs& message) {
  strategy::NamedBeliefs beliefs{to_vector(message.covariance_assets()),
                                 to_vector(message.covariance()),
                                 to_map(message.expected_returns()),
                                 {},
                                 message.annual_cash_rate()};
  for (const v1::View& view : message.views())
    beliefs.views.push_back({to_map(view.weights()), view.annual_return(), view.confidence()});
  return beliefs;
}

strategy::GoalRequest from_message(const v1::Goal& message) {
  return {optional_date("the goal's start_date", message.start_date()),
          if_set(message.has_horizon_months(), message.horizon_months()),
          if_set(message.has_annual_target_return(), message.annual_target_return()),
          if_set(message.has_start_wealth(), message.start_wealth()), if_set(message.has_wealth(), message.wealth())};
}

v1::GoalOutlook to_message(const strategy::GoalReport& report) {
  v1::GoalOutlook message;
  message.set_start_date(to_string(report.goal.start));
  message.set_end_date(to_string(report.goal.end()));
  message.set_start_wealth(report.start_wealth);
  message.set_target_wealth(report.start_wealth * report.goal.target_growth());
  message.set_probability(report.outlook.probability);
  message.set_expected_wealth(report.start_wealth * report.outlook.expected_growth);
  message.set_poor_wealth(report.start_wealth * report.outlook.poor_growth);
  return message;
}

v1::PriceSource to_message(trade::PriceSource source) {
  if (source == trade::PriceSource::quote) return v1::PRICE_SOURCE_QUOTE;
  return source == trade::PriceSource::close ? v1::PRICE_SOURCE_CLOSE : v1::PRICE_SOURCE_ADJUSTED_CLOSE;
}

void add_positions(const strategy::RebalanceResult& result, const std::vector<std::string>& order,
                   v1::RebalanceResponse& reply) {
  for (const std::string& asset : order) {
    const Index i = index_of(result.assets, asset).value_or(0);
    v1::Position& position = *reply.add_positions();
    position.set_asset(asset);
    position.set_weight(result.weights[i] + 0.0);
    position.set_weight_before(result.before[i]);
    position.set_weight_after(result.execution ? result.execution->weights[i] : result.weights[i]);
    position.set_risk_contribution(result.risk_contributions[i] + 0.0);
    position.set_price_date(to_string(result.price_dates[i]));
    if (result.expected_returns) position.set_expected_return((*result.expected_returns)[i]);
    if (result.account) position.set_shares_before(result.account->positions[i].shares);
    if (result.execution) position.set_shares_after(result.execution->shares[i]);
  }
}

void add_orders(const trade::Execution& execution, v1::RebalanceResponse& reply) {
  // Short enough for a broker's client order id.
  std::string stem = reply.decision_id().substr(0, 18);
  std::erase(stem, '-');
  for (const trade::Order& order : execution.orders) {
    v1::Order& message = *reply.add_orders();
    if (!stem.empty()) message.set_order_id(std::format("{}-{}", stem, reply.orders_size()));
    message.set_asset(order.asset);
    message.set_shares(order.shares);
    message.set_price(order.price);
    message.set_price_date(to_string(order.price_date));
    message.set_price_source(to_message(order.source));
    message.set_expected_cost(order.cost);
  }
  reply.set_cash_after(execution.cash);
  reply.set_expected_cost(execution.cost);
}

void add_explanation(const strategy::RebalanceResult& result, v1::RebalanceResponse& reply) {
  reply.set_price_date(to_string(std::ranges::max(result.price_dates)));
  reply.set_strategy(result.strategy.full_text);
  reply.set_fallback_reason(result.fallback_reason);
  for (const auto& [asked_as, model] : result.strategy.models)
    *reply.add_models() = server::to_message(asked_as, model);
  reply.set_in_sample(result.in_sample);
  if (result.account) reply.set_account_value(result.account->value + result.account->liquidation_cost);
  reply.set_expected_cost_bps(1e4 * result.cost);
  reply.set_traded(result.traded);
  reply.set_forecast_volatility(result.volatility);
  reply.set_forecast_volatility_before(result.volatility_before);
  reply.set_forecast_volatility_after(result.volatility_after);
  if (result.tracking_error) reply.set_forecast_tracking_error(*result.tracking_error);
  if (result.expected_return) reply.set_expected_return(*result.expected_return);
  reply.mutable_binding_limits()->Assign(result.binding.begin(), result.binding.end());
  if (result.regime) *reply.mutable_regime() = server::to_message(*result.regime);
  if (result.goal) *reply.mutable_goal() = to_message(*result.goal);
  reply.mutable_notes()->Assign(result.notes.begin(), result.notes.end());
}

}  // namespace

void fill_defaults(v1::RebalanceRequest& request, int max_price_age_days) {
  if (request.as_of().empty()) request.set_as_of(to_string(today()));
  if (request.strategy().empty()) request.set_strategy(strategy::kDefaultStrategy);
  if (!request.has_max_price_age_days()) request.set_max_price_age_days(max_price_age_days);
  if (request.has_account() && !request.account().has_lot_shares()) request.mutable_account()->set_lot_shares(1);
  for (int i = 0; i < request.beliefs().views_size(); ++i) {
    if (!request.beliefs().views(i).has_confidence()) request.mutable_beliefs()->mutable_views(i)->set_confidence(0.5);
  }
}

v1::RebalanceResponse answer(const v1::RebalanceRequest& request, const market::PriceHistory& prices,
                             const strategy::ModelLookup& lookup, const std::string& decision_id) {
  const strategy::RebalanceRequest asked{
      .assets = to_vector(request.assets()),
      .as_of = parse_date("as_of", request.as_of()),
      .strategy = request.strategy(),
      .fallback = request.fallback_strategy(),
      .mandate = server::from_message(request.mandate()),
      .account = request.has_account() ? std::optional(from_message(request.account())) : std::nullopt,
      .held_weights = to_map(request.held_weights()),
      .beliefs = from_message(request.beliefs()),
      .in_sample = request.in_sample(),
      .max_age_days = request.max_price_age_days(),
      .goal = request.has_goal() ? std::optional(from_message(request.goal())) : std::nullopt,
  };
  const strategy::RebalanceResult result = strategy::rebalance(asked, prices, lookup);
  v1::RebalanceResponse reply;
  reply.set_decision_id(decision_id);
  reply.set_as_of(request.as_of());
  reply.set_price_revision(prices.revision());
  add_positions(result, asked.assets.empty() ? result.assets : asked.assets, reply);
  if (result.execution) add_orders(*result.execution, reply);
  add_explanation(result, reply);
  return reply;
}

}  // namespace ballast::server

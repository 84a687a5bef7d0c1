#include "server/api/decision_messages.h"

#include "core/service/ids.h"
#include "server/api/call.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

trade::Instrument from_message(v1::Instrument instrument) {
  switch (instrument) {
    case v1::INSTRUMENT_SHARE:
      return trade::Instrument::share;
    case v1::INSTRUMENT_BOND:
      return trade::Instrument::bond;
    case v1::INSTRUMENT_INFLATION_LINKED_BOND:
      return trade::Instrument::inflation_linked_bond;
    case v1::INSTRUMENT_OPTION:
      return trade::Instrument::option;
    case v1::INSTRUMENT_FUTURE:
      return trade::Instrument::future;
    default:
      return trade::Instrument::unspecified;
  }
}

std::vector<trade::Holding> from_message(const google::protobuf::RepeatedPtrField<v1::Holding>& messages) {
  std::vector<trade::Holding> holdings;
  for (const v1::Holding& holding : messages) {
    holdings.push_back({.asset = holding.asset(),
                        .shares = holding.shares(),
                        .price = if_set(holding.has_price(), holding.price()),
                        .currency = holding.currency(),
                        .value = if_set(holding.has_value(), holding.value()),
                        .value_currency = holding.value_currency(),
                        .multiplier = if_set(holding.has_multiplier(), holding.multiplier()),
                        .instrument = from_message(holding.instrument()),
                        .source = holding.source()});
  }
  return holdings;
}

trade::Account from_message(const v1::Account& message) {
  trade::Outside outside = trade::Outside::refuse;
  if (message.outside_holdings() == v1::OUTSIDE_HOLDINGS_SELL) outside = trade::Outside::sell;
  if (message.outside_holdings() == v1::OUTSIDE_HOLDINGS_KEEP) outside = trade::Outside::keep;
  trade::Account account{.holdings = from_message(message.holdings()),
                         .open_orders = from_message(message.open_orders()),
                         .cash = message.cash(),
                         .deposit = message.deposit(),
                         .quotes = to_map(message.quotes()),
                         .asset_lot_shares = to_map(message.asset_lot_shares()),
                         .min_trade_value = message.min_trade_value(),
                         .cash_buffer = message.cash_buffer(),
                         .outside = outside};
  if (message.has_lot_shares()) account.lot_shares = message.lot_shares();
  account.cash_by_currency = to_map(message.cash_by_currency());
  account.quote_currencies = to_map(message.quote_currencies());
  account.holdings_date = optional_date("holdings_date", message.holdings_date());
  account.confirmed_assets.insert(message.confirmed_assets().begin(), message.confirmed_assets().end());
  return account;
}

strategy::NamedBeliefs from_message(const v1::Beliefs& message) {
  strategy::NamedBeliefs beliefs{
      strategy::NamedCovariance{to_vector(message.covariance_assets()), to_vector(message.covariance())},
      to_map(message.expected_returns()),
      {},
      message.annual_cash_rate()};
  const v1::FactorModel& model = message.factor_model();
  beliefs.factor_model.factors = {to_vector(model.factors()), to_vector(model.covariance())};
  for (const v1::AssetExposures& entry : model.assets())
    beliefs.factor_model.assets.push_back({entry.asset(), to_vector(entry.exposures()), entry.specific_risk()});
  for (const v1::View& view : message.views()) {
    beliefs.views.push_back({to_map(view.weights()), view.annual_return()});
    if (view.has_confidence()) beliefs.views.back().confidence = view.confidence();
  }
  return beliefs;
}

void fill(const forecast::RiskSplit& split, v1::RiskSplit& message) {
  message.set_market(split.market);
  message.set_other_factors(split.other_factors);
  message.set_specific(split.specific);
}

strategy::GoalRequest from_message(const v1::Goal& message) {
  return {optional_date("the goal's start_date", message.start_date()),
          if_set(message.has_horizon_months(), message.horizon_months()),
          if_set(message.has_annual_target_return(), message.annual_target_return()),
          if_set(message.has_start_wealth(), message.start_wealth()), if_set(message.has_wealth(), message.wealth())};
}

void write_defaults(const strategy::RebalanceRequest& request, v1::RebalanceRequest& message) {
  message.set_as_of(to_string(request.as_of));
  message.set_strategy(request.strategy);
  message.set_max_price_age_days(request.max_age_days);
  if (request.account) message.mutable_account()->set_lot_shares(request.account->lot_shares);
  for (int i = 0; i < message.beliefs().views_size(); ++i)
    message.mutable_beliefs()->mutable_views(i)->set_confidence(request.beliefs.views[i].confidence);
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

// Adding 0.0 turns a negative zero into a plain one, which Protobuf leaves out and JSON prints without a sign.
void add_change(const strategy::Explanation& explanation, Index i, v1::Position& position) {
  const strategy::WeightChanges& changes = explanation.changes;
  v1::WeightChange& message = *position.mutable_change();
  message.set_drift(changes.drift[i] + 0.0);
  message.set_money(changes.money[i] + 0.0);
  message.set_forecast(changes.forecast[i] + 0.0);
  message.set_limits(changes.limits[i] + 0.0);
  message.set_held_back(changes.held_back[i] + 0.0);
  message.set_rounding(changes.rounding[i] + 0.0);
  if (explanation.learning_effect) position.set_learning_effect((*explanation.learning_effect)[i] + 0.0);
}

void fill(const strategy::Explanation& explanation, v1::Explanation& message) {
  message.mutable_summary()->Assign(explanation.summary.begin(), explanation.summary.end());
  if (const auto& date = explanation.changes.compared_with) message.set_compared_with(to_string(*date));
  if (explanation.volatility_without_learning)
    message.set_forecast_volatility_without_learning(*explanation.volatility_without_learning);
  if (!explanation.precedents) return;
  message.set_regime_since(to_string(explanation.precedents->since));
  for (const forecast::SimilarMonth& month : explanation.precedents->similar_months) {
    v1::SimilarMonth& similar = *message.add_similar_months();
    similar.set_month(to_string(month.month_end).substr(0, 7));
    similar.set_next_month_return(month.next_month_return);
  }
}

void add_positions(const service::Decision& decision, v1::RebalanceResponse& reply) {
  const strategy::RebalanceResult& result = decision.result;
  for (const Index i : decision.positions) {
    v1::Position& position = *reply.add_positions();
    position.set_asset(result.assets[i]);
    position.set_weight(result.weights[i] + 0.0);
    position.set_weight_before(result.before[i]);
    position.set_ideal_weight(result.ideal[i] + 0.0);
    position.set_weight_after(result.after[i] + 0.0);
    position.set_risk_contribution(result.risk_contributions[i] + 0.0);
    position.set_price_date(to_string(result.price_dates[i]));
    if (result.expected_returns) position.set_expected_return((*result.expected_returns)[i]);
    position.set_shares_before(result.shares_before[i]);
    position.set_shares_after(result.shares_after[i]);
    if (result.explanation) add_change(*result.explanation, i, position);
  }
}

void add_orders(const service::Decision& decision, v1::RebalanceResponse& reply) {
  const trade::Execution& execution = *decision.result.execution;
  for (const trade::Order& order : execution.orders) {
    v1::Order& message = *reply.add_orders();
    message.set_order_id(decision.order_id(reply.orders_size()));
    message.set_asset(order.asset);
    message.set_shares(order.shares);
    message.set_price(order.price);
    message.set_price_date(to_string(order.price_date));
    message.set_price_source(to_message(order.source));
    message.set_expected_cost(order.cost);
    message.set_base_value(order.value);
    const trade::Listing& listing = decision.result.account->listings.at(order.asset);
    message.set_currency(listing.unit_name);
    if (listing.multiplier != 1) message.set_multiplier(listing.multiplier);
  }
  reply.set_cash_after(execution.cash);
  reply.set_expected_cost(execution.cost);
  reply.set_misplaced_weight(execution.misplaced);
}

void add_cash(const trade::PricedAccount& account, const trade::Execution& execution, v1::RebalanceResponse& reply) {
  for (const auto& [from, to] : execution.conversions) {
    v1::Conversion& message = *reply.add_conversions();
    message.set_from_currency(from.currency);
    message.set_from_amount(from.amount);
    message.set_to_currency(to.currency);
    message.set_to_amount(to.amount);
  }
  if (account.base.fixings.empty()) return;
  const auto add = [&](const std::string& currency) -> v1::CashBalance& {
    v1::CashBalance& message = *reply.add_cash_balances();
    message.set_currency(currency);
    message.set_before(account.balances.of(currency).amount);
    message.set_after(execution.balances.of(currency).amount);
    message.set_exchange_rate(account.base.rate(currency));
    return message;
  };
  add(account.base.code);
  for (const auto& [currency, fixing] : account.base.fixings)
    add(currency).set_exchange_rate_date(to_string(fixing.date));
}

void add_account(const trade::PricedAccount& account, v1::RebalanceResponse& reply) {
  reply.set_account_value(account.value + account.liquidation_cost);
  for (const trade::Holding& holding : account.kept) {
    v1::Holding& message = *reply.add_kept_holdings();
    message.set_asset(holding.asset);
    message.set_shares(holding.shares);
    if (!holding.value) continue;
    message.set_value(*holding.value);
    message.set_value_currency(holding.value_currency);
  }
}

void add_explanation(const strategy::RebalanceResult& result, v1::RebalanceResponse& reply) {
  reply.set_strategy(result.strategy.full_text);
  reply.set_currency(result.currencies.base);
  if (result.fallback_cause) {
    reply.set_fallback_reason(result.fallback_cause->what());
    *reply.mutable_fallback_failure() = server::to_message(service::to_failure(*result.fallback_cause));
  }
  for (const auto& [asked_as, model] : result.strategy.models)
    *reply.add_models() = server::to_message(asked_as, model);
  reply.set_in_sample(result.in_sample);
  if (result.account) add_account(*result.account, reply);
  reply.set_expected_cost_bps(1e4 * result.cost);
  reply.set_traded(result.traded);
  reply.set_forecast_volatility(result.volatility);
  reply.set_forecast_volatility_before(result.volatility_before);
  reply.set_forecast_volatility_after(result.volatility_after);
  if (result.has_risk) fill(result.risk_split, *reply.mutable_risk_split());
  if (result.tracking_error_after) fill(result.tracking_error_split, *reply.mutable_tracking_error_split());
  if (result.tracking_error) reply.set_forecast_tracking_error(*result.tracking_error);
  if (result.tracking_error_after) reply.set_forecast_tracking_error_after(*result.tracking_error_after);
  if (result.tracking_error_to_target) reply.set_tracking_error_to_target(*result.tracking_error_to_target);
  reply.set_risk_unknown(!result.has_risk);
  reply.mutable_own_estimates()->Assign(result.own_estimates.begin(), result.own_estimates.end());
  if (result.expected_return) reply.set_expected_return(*result.expected_return);
  reply.mutable_binding_limits()->Assign(result.binding.begin(), result.binding.end());
  if (result.regime) *reply.mutable_regime() = server::to_message(*result.regime);
  if (result.goal) *reply.mutable_goal() = to_message(*result.goal);
  if (result.explanation) fill(*result.explanation, *reply.mutable_explanation());
  reply.set_large_trade(result.large_trade);
  reply.mutable_notes()->Assign(result.notes.begin(), result.notes.end());
}

}  // namespace

// The fields are assigned one by one. With a nested initialiser, GCC 15 destroys the inner members twice if a later
// field throws, as a malformed date does.
service::DecisionRequest from_message(const v1::RebalanceRequest& message) {
  service::DecisionRequest request;
  request.as_of = optional_date("as_of", message.as_of());
  request.max_price_age_days = if_set(message.has_max_price_age_days(), message.max_price_age_days());
  request.portfolio = message.portfolio();
  request.supersedes = message.supersedes();
  request.preview = message.preview();
  strategy::RebalanceRequest& rebalance = request.rebalance;
  rebalance.assets = to_vector(message.assets());
  rebalance.strategy = message.strategy();
  rebalance.fallback = message.fallback_strategy();
  rebalance.mandate = from_message(message.mandate());
  if (message.has_account()) rebalance.account = from_message(message.account());
  rebalance.held_weights = to_map(message.held_weights());
  rebalance.beliefs = from_message(message.beliefs());
  rebalance.in_sample = message.in_sample();
  if (message.has_goal()) rebalance.goal = from_message(message.goal());
  rebalance.target.weights = to_map(message.target());
  rebalance.target.cash = message.target_cash();
  rebalance.currency = message.currency();
  return request;
}

service::DecisionRequest from_message(const v1::GetBenchmarkAllocationsRequest& message) {
  service::DecisionRequest request;
  request.as_of = optional_date("as_of", message.as_of());
  request.rebalance.assets = to_vector(message.assets());
  request.rebalance.mandate = from_message(message.mandate());
  request.rebalance.currency = message.currency();
  return request;
}

service::RecordedDecision from_message(const v1::Decision& message) {
  service::RecordedDecision recorded{from_message(message.request())};
  const v1::RebalanceResponse& reply = message.reply();
  for (const v1::ModelUse& model : reply.models())
    recorded.models[model.asked_as()] = service::parse_id("model_id", model.model_id());
  for (const v1::Position& position : reply.positions()) recorded.weights[position.asset()] = position.weight();
  for (const v1::Order& order : reply.orders()) recorded.orders.emplace_back(order.asset(), order.shares());
  return recorded;
}

service::DecisionCall decision_call(const std::string& caller, v1::RebalanceRequest message) {
  service::DecisionCall call{identify(caller, message), from_message(message)};
  call.encode_request = [message = std::move(message)](const strategy::RebalanceRequest& with_defaults) mutable {
    write_defaults(with_defaults, message);
    return message.SerializeAsString();
  };
  return call;
}

v1::RebalanceResponse to_message(const service::Decision& decision) {
  v1::RebalanceResponse reply;
  reply.set_decision_id(decision.id);
  reply.set_as_of(to_string(decision.as_of));
  reply.set_price_date(to_string(decision.price_date()));
  reply.set_price_revision(decision.price_revision);
  add_positions(decision, reply);
  if (decision.result.execution) {
    add_orders(decision, reply);
    add_cash(*decision.result.account, *decision.result.execution, reply);
  }
  add_explanation(decision.result, reply);
  return reply;
}

v1::RebalanceResponse to_message(const service::DecisionReply& reply) {
  if (const auto* preview = std::get_if<service::Decision>(&reply)) return to_message(*preview);
  const auto& stored = std::get<service::StoredReply>(reply);
  auto message = parse<v1::RebalanceResponse>(stored.reply);
  message.set_superseded_by(stored.superseded_by);
  return message;
}

v1::Outcome to_message(const service::BenchmarkAllocation& allocation) {
  v1::Outcome message;
  message.set_name(allocation.strategy);
  if (const auto* decision = std::get_if<service::Decision>(&allocation.outcome)) {
    *message.mutable_decision() = to_message(*decision);
  } else {
    *message.mutable_failure() = to_message(std::get<service::Failure>(allocation.outcome));
  }
  return message;
}

v1::Decision to_message(const store::DecisionRecord& record) {
  v1::Decision message;
  message.set_decision_id(record.id);
  message.set_portfolio(record.portfolio);
  message.set_as_of(to_string(record.as_of));
  message.set_strategy(record.strategy);
  message.set_price_revision(record.revision);
  message.set_supersedes(record.supersedes);
  message.set_superseded_by(record.superseded_by);
  *message.mutable_create_time() = to_message(record.created);
  message.set_caller(record.caller);
  message.set_build(record.build);
  if (record.request.empty()) return message;  // It comes from a list.
  *message.mutable_request() = parse<v1::RebalanceRequest>(record.request);
  *message.mutable_reply() = parse<v1::RebalanceResponse>(record.reply);
  return message;
}

v1::ReplayDecisionResponse to_message(const service::Replay& replay) {
  v1::RebalanceResponse decided = to_message(replay.decision);
  v1::ReplayDecisionResponse message;
  message.set_decision_id(replay.decision.id);
  message.set_identical(replay.identical);
  message.set_max_weight_difference(replay.max_weight_difference);
  *message.mutable_positions() = std::move(*decided.mutable_positions());
  *message.mutable_orders() = std::move(*decided.mutable_orders());
  message.set_original_build(replay.original_build);
  message.set_build(replay.build);
  return message;
}

}  // namespace ballast::server

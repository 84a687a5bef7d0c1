#include "server/api/decisions.h"

#include <algorithm>
#include <array>

#include "core/base/system.h"
#include "core/base/text.h"
#include "server/api/rebalance_messages.h"
#include "server/common/build.h"

namespace ballast::server {
namespace {

constexpr int kAttempts = 10;

std::string random_uuid() {
  std::string hex = random_hex(16);
  hex[12] = '4';
  hex[16] = "89ab"[hex[16] % 4];
  return std::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                     hex.substr(20));
}

store::Decision to_record(const v1::RebalanceRequest& request, const v1::RebalanceResponse& reply,
                          const std::string& caller) {
  store::Decision decision{.id = reply.decision_id(),
                           .portfolio = request.portfolio(),
                           .as_of = parse_date("as_of", reply.as_of()),
                           .price_date = parse_date("price_date", reply.price_date()),
                           .strategy = reply.strategy(),
                           .supersedes = request.supersedes(),
                           .request = request.SerializeAsString(),
                           .reply = reply.SerializeAsString(),
                           .build = build_description(),
                           .caller = caller};
  for (const v1::ModelUse& model : reply.models()) decision.models.push_back(parse_id("model_id", model.model_id()));
  return decision;
}

void add_allocation(store::Session& session, const store::Decision& record, const v1::RebalanceResponse& reply,
                    const market::PriceHistory& prices) {
  evaluate::Allocation allocation{
      .forecast_volatility = reply.forecast_volatility_after(),
      .cost_rate = reply.traded() > 0 ? reply.expected_cost_bps() / 1e4 / reply.traded() : 0};
  std::vector<std::string> assets;
  for (const v1::Position& position : reply.positions()) {
    assets.push_back(position.asset());
    allocation.series.push_back(prices.get(position.asset())->info().id);
    allocation.weights.push_back(position.weight_after());
  }
  store::add_allocation(session, record, allocation, assets, reply.in_sample());
}

std::size_t asset_count(const v1::RebalanceRequest& request) {
  const v1::Account& account = request.account();
  return request.assets().empty() ? account.holdings_size() + account.open_orders_size() + request.held_weights_size()
                                  : request.assets_size();
}

}  // namespace

v1::RebalanceResponse decide_and_record(const Backend& backend, v1::RebalanceRequest request,
                                        const std::string& caller) {
  if (!request.portfolio().empty()) check_name("portfolio", request.portfolio());
  if (request.portfolio().empty() && !request.supersedes().empty()) {
    throw InvalidInput("INVALID_ARGUMENT", "supersedes needs the portfolio's name too");
  }
  const store::Call call = make_call(caller, request.preview() ? std::string() : request.request_id(), request);
  fill_defaults(request, backend.max_price_age_days);
  const Budget::Share room = backend.room_for(asset_count(request));
  for (int attempt = 1;; ++attempt) {
    const auto [first, snapshot] = backend.database.read([&](store::Session& session) {
      return std::pair(store::first_answer(session, call), backend.catalog.current(session));
    });
    if (first) return parse<v1::RebalanceResponse>(*first);
    v1::RebalanceResponse reply = answer(request, snapshot->prices, backend.catalog.lookup(snapshot),
                                         request.preview() ? std::string() : random_uuid());
    if (request.preview()) return reply;
    const store::Decision record = to_record(request, reply, caller);
    try {
      const std::string stored = backend.database.write([&](store::Session& session) {
        return store::answer_once(session, call, [&] {
          store::add_decision(session, record, snapshot->head);
          if (!record.portfolio.empty()) add_allocation(session, record, reply, snapshot->prices);
          return record.reply;
        });
      });
      return stored == record.reply ? reply : parse<v1::RebalanceResponse>(stored);
    } catch (const Interrupted&) {  // prices or models changed meanwhile
      if (attempt == kAttempts) throw;
    }
  }
}

v1::Decision to_message(const store::Decision& decision) {
  v1::Decision message;
  message.set_decision_id(decision.id);
  message.set_portfolio(decision.portfolio);
  message.set_as_of(to_string(decision.as_of));
  message.set_strategy(decision.strategy);
  message.set_price_revision(decision.revision);
  message.set_supersedes(decision.supersedes);
  message.set_superseded_by(decision.superseded_by);
  *message.mutable_create_time() = to_message(decision.created);
  message.set_caller(decision.caller);
  message.set_build(decision.build);
  if (decision.request.empty()) return message;
  *message.mutable_request() = parse<v1::RebalanceRequest>(decision.request);
  *message.mutable_reply() = parse<v1::RebalanceResponse>(decision.reply);
  return message;
}

v1::ReplayDecisionResponse replay(const Backend& backend, const v1::Decision& decision) {
  const v1::RebalanceResponse& original = decision.reply();
  v1::RebalanceRequest request = decision.request();
  request.set_strategy(original.strategy());
  request.clear_fallback_strategy();
  const Budget::Share room = backend.room_for(asset_count(request));
  const auto lookup = [&](const std::string& asked_as, const std::string&) {
    const auto used =
        std::ranges::find_if(original.models(), [&](const v1::ModelUse& use) { return use.asked_as() == asked_as; });
    if (used == original.models().end())
      throw Corrupt("CORRUPT_DATA", "the decision does not record its model {}", quote(asked_as));
    return backend.catalog.model(parse_id("model_id", used->model_id()));
  };
  const v1::RebalanceResponse again =
      answer(request, *backend.catalog.prices_at(decision.price_revision()), lookup, decision.decision_id());

  double largest = 0;
  for (int i = 0; i < again.positions_size(); ++i) {
    largest = std::max(largest, std::abs(again.positions(i).weight() - original.positions().at(i).weight()));
  }
  const auto same_order = [](const v1::Order& a, const v1::Order& b) {
    return a.asset() == b.asset() && a.shares() == b.shares();
  };
  v1::ReplayDecisionResponse reply;
  reply.set_decision_id(decision.decision_id());
  reply.set_identical(largest == 0 && std::ranges::equal(again.orders(), original.orders(), same_order));
  reply.set_max_weight_difference(largest);
  *reply.mutable_positions() = again.positions();
  *reply.mutable_orders() = again.orders();
  reply.set_original_build(decision.build());
  reply.set_build(build_description());
  return reply;
}

}  // namespace ballast::server

#include "core/service/decisions.h"

#include <format>

#include "core/base/errors.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/service/catalog.h"

namespace ballast::service {
namespace {

/// How often a decision is tried while the prices or the serving models keep changing under it.
constexpr int kMostAttempts = 10;

/// A UUID of version 4: random, except for the digits that give its version and variant.
std::string random_uuid() {
  std::string hex = random_hex(16);
  hex[12] = '4';
  hex[16] = "89ab"[hex[16] % 4];
  return std::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                     hex.substr(20));
}

store::DecisionRecord to_record(const Context& context, const DecisionCall& call, const Decision& decision) {
  store::DecisionRecord record{.id = decision.id,
                               .portfolio = call.request.portfolio,
                               .as_of = decision.as_of,
                               .price_date = decision.price_date(),
                               .strategy = decision.result.strategy.full_text,
                               .supersedes = call.request.supersedes,
                               .request = call.encode_request(call.request.rebalance),
                               .reply = context.replies.encode(decision),
                               .build = context.build,
                               .caller = call.call.caller};
  for (const auto& [asked_as, model] : decision.result.strategy.models) record.models.push_back(model.id);
  return record;
}

/// Stores what the decision has its named portfolio hold, from which the portfolio's performance is tracked.
void add_allocation(store::Session& session, const store::DecisionRecord& record, const Decision& decision,
                    const market::PriceHistory& prices) {
  const strategy::RebalanceResult& result = decision.result;
  evaluate::Allocation allocation{.forecast_volatility = result.volatility_after,
                                  .cost_rate = result.traded > 0 ? result.cost / result.traded : 0};
  std::vector<std::string> assets;
  for (const Index i : decision.positions) {
    assets.push_back(result.assets[i]);
    allocation.series.push_back(prices.get(result.assets[i])->info().id);
    allocation.weights.push_back(decision.weights_after()[i]);
  }
  store::add_allocation(session, record, allocation, assets, result.in_sample);
}

/// Throws Interrupted if `snapshot` is no longer current.
EncodedReply record_decision(const Context& context, const DecisionCall& call, const Decision& decision,
                             const Snapshot& snapshot) {
  const store::DecisionRecord record = to_record(context, call, decision);
  return context.database.transaction([&](store::Session& session) {
    return store::reply_once(session, call.call, [&] {
      store::add_decision(session, record, snapshot.version);
      if (!record.portfolio.empty()) add_allocation(session, record, decision, snapshot.prices);
      return record.reply;
    });
  });
}

}  // namespace

DecisionReply decide(const Context& context, DecisionCall call) {
  DecisionRequest& request = call.request;
  if (!request.portfolio.empty()) check_name("portfolio", request.portfolio);
  if (request.portfolio.empty() && !request.supersedes.empty())
    throw InvalidInput("INVALID_ARGUMENT", "supersedes needs the portfolio's name too");
  fill_defaults(context, request);
  for (int attempt = 1;; ++attempt) {
    std::optional<EncodedReply> stored;
    const std::shared_ptr<const Snapshot> snapshot = context.database.autocommit([&](store::Session& session) {
      stored = request.preview ? std::nullopt : store::find_reply(session, call.call);
      return stored ? nullptr : context.catalog.current(session);
    });
    if (stored) return std::move(*stored);

    const Quota::Reservation memory = context.reserve_memory(asset_count(request.rebalance));
    Decision decision(request.preview ? std::string() : random_uuid(), request.rebalance, snapshot->version.revision,
                      strategy::rebalance(request.rebalance, snapshot->prices, context.catalog.lookup(snapshot)));
    if (request.preview) return decision;
    try {
      return record_decision(context, call, decision, *snapshot);
    } catch (const Interrupted&) {
      if (attempt == kMostAttempts) throw;
    }
  }
}

store::DecisionRecord get_decision(const Context& context, const std::string& id) {
  return context.database.autocommit([&](store::Session& session) { return store::get_decision(session, id); });
}

std::vector<store::DecisionRecord> list_decisions(const Context& context, const std::string& portfolio,
                                                  const store::Page& page) {
  if (!portfolio.empty()) check_name("portfolio", portfolio);
  return context.database.autocommit(
      [&](store::Session& session) { return store::list_decisions(session, portfolio, page); });
}

}  // namespace ballast::service

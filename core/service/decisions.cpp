#include "core/service/decisions.h"

#include <cmath>
#include <format>

#include "core/base/errors.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/service/catalog.h"

namespace ballast::service {
namespace {

/// How often a decision is tried while the prices or the serving models keep changing under it.
constexpr int kMostAttempts = 10;
/// Stands for the series of an asset that has only a quote. No stored series has this id, so a track counts it as cash.
constexpr std::int64_t kNoSeries = 0;

/// A UUID of version 4: random, except for the digits that give its version and variant.
std::string random_uuid() {
  std::string hex = random_hex(16);
  hex[12] = '4';
  hex[16] = "89ab"[hex[16] % 4];
  return std::format("{}-{}-{}-{}-{}", hex.substr(0, 8), hex.substr(8, 4), hex.substr(12, 4), hex.substr(16, 4),
                     hex.substr(20));
}

/// A default that ran with learning off is stored as that, so that it means the same once a model serves.
std::string stored_request(const DecisionCall& call, const Decision& decision) {
  if (!decision.result.learning_turned_off) return call.encode_request(call.request.rebalance);
  strategy::RebalanceRequest request = call.request.rebalance;
  request.strategy = strategy::kDefaultWithoutLearning;
  return call.encode_request(request);
}

store::DecisionRecord to_record(const Context& context, const DecisionCall& call, const Decision& decision) {
  store::DecisionRecord record{.id = decision.id,
                               .portfolio = call.request.portfolio,
                               .as_of = decision.as_of,
                               .price_date = decision.price_date(),
                               .strategy = decision.result.strategy.full_text,
                               .supersedes = call.request.supersedes,
                               .request = stored_request(call, decision),
                               .reply = context.replies.encode(decision),
                               .build = context.build,
                               .caller = call.call.caller};
  for (const auto& [asked_as, model] : decision.result.strategy.models) record.models.push_back(model.id);
  return record;
}

/// Whether the asset is in the decision only as a member of its target or benchmark, and is no part of the portfolio.
bool is_only_tracked(const strategy::RebalanceRequest& request, const Decision& decision, std::size_t position) {
  if (!request.assets.empty()) return position >= request.assets.size();
  const strategy::RebalanceResult& result = decision.result;
  const Index i = decision.positions[position];
  return request.mandate.benchmark.contains(result.assets[i]) && !request.target.weights.contains(result.assets[i]) &&
         result.before[i] == 0 && result.ideal[i] == 0 && result.after[i] == 0;
}

/// Stores what the decision has its named portfolio hold, from which the portfolio's performance is tracked.
void add_allocation(store::Session& session, const store::DecisionRecord& record,
                    const strategy::RebalanceRequest& request, const Decision& decision,
                    const market::PriceHistory& prices) {
  const strategy::RebalanceResult& result = decision.result;
  evaluate::Allocation allocation{.forecast_volatility = result.has_risk ? result.volatility_after : NAN,
                                  .cost_rate = result.traded > 0 ? result.cost / result.traded : 0,
                                  .currency = result.currencies.base};
  std::vector<std::string> assets;
  for (std::size_t position = 0; position < decision.positions.size(); ++position) {
    if (is_only_tracked(request, decision, position)) continue;
    const Index i = decision.positions[position];
    const market::SeriesPtr series = prices.find(result.assets[i]);
    assets.push_back(result.assets[i]);
    allocation.series.push_back(series ? series->info().id : kNoSeries);
    allocation.weights.push_back(result.after[i]);
    if (!result.currencies.foreign.empty()) allocation.currencies.push_back(result.currencies.of(result.assets[i]));
  }
  store::add_allocation(session, record, allocation, assets, result.in_sample);
}

/// The answer to a retry.
StoredReply repeat_reply(const Context& context, store::Session& session, EncodedReply reply) {
  std::string superseded_by = store::superseding_decision(session, context.replies.decode_decision_id(reply));
  return {std::move(reply), std::move(superseded_by)};
}

/// Throws Interrupted if `snapshot` is no longer current.
StoredReply record_decision(const Context& context, const DecisionCall& call, const Decision& decision,
                            const Snapshot& snapshot) {
  const store::DecisionRecord record = to_record(context, call, decision);
  return context.database.transaction([&](store::Session& session) {
    EncodedReply reply = store::reply_once(session, call.call, [&] {
      store::add_decision(session, record, snapshot.version);
      if (!record.portfolio.empty()) add_allocation(session, record, call.request.rebalance, decision, snapshot.prices);
      return record.reply;
    });
    // Another call with the same request id may have been answered while this one was deciding.
    return reply == record.reply ? StoredReply{std::move(reply)} : repeat_reply(context, session, std::move(reply));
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
    std::optional<StoredReply> stored;
    const std::shared_ptr<const Snapshot> snapshot = context.database.autocommit([&](store::Session& session) {
      if (auto reply = request.preview ? std::nullopt : store::find_reply(session, call.call))
        stored = repeat_reply(context, session, std::move(*reply));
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

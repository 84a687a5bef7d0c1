#include "server/api/decisions.h"

#include <algorithm>
#include <array>

#include <sys/random.h>

#include "core/base/text.h"
#include "server/api/rebalance_messages.h"
#include "server/common/build.h"

namespace ballast::server {
namespace {

constexpr int kAttempts = 10;

std::string random_uuid() {
  std::array<std::uint64_t, 2> bits{};
  if (getrandom(bits.data(), sizeof bits, 0) != sizeof bits)
    throw InternalError("NO_ENTROPY", "the system gave no random bytes");
  const std::string hex =
      std::format("{:016x}{:016x}", (bits[0] & ~0xf000ULL) | 0x4000ULL, bits[1] >> 2U | 1ULL << 63U);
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

}  // namespace

v1::RebalanceResponse decide_and_record(const Backend& backend, v1::RebalanceRequest request,
                                        const std::string& caller) {
  if (!request.portfolio().empty()) check_name("portfolio", request.portfolio());
  if (request.portfolio().empty() && !request.supersedes().empty()) {
    throw InvalidInput("INVALID_ARGUMENT", "supersedes needs the portfolio's name too");
  }
  const store::Call call = make_call(caller, request.preview() ? std::string() : request.request_id(), request);
  fill_defaults(request, backend.max_price_age_days);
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

#include "core/service/replay.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/service/catalog.h"
#include "core/service/decisions.h"

namespace ballast::service {
namespace {

double max_weight_difference(const strategy::RebalanceResult& result, const RecordedDecision& recorded) {
  double largest = 0;
  for (Index i = 0; i < std::ssize(result.assets); ++i) {
    const auto stored = recorded.weights.find(result.assets[i]);
    largest = std::max(largest, std::abs(result.weights[i] - (stored == recorded.weights.end() ? 0 : stored->second)));
  }
  return largest;
}

bool same_orders(const strategy::RebalanceResult& result, const RecordedDecision& recorded) {
  if (!result.execution) return recorded.orders.empty();
  return std::ranges::equal(result.execution->orders, recorded.orders, {},
                            [](const auto& order) { return std::pair(order.asset, order.shares); });
}

}  // namespace

Replay replay_decision(const Context& context, const std::string& id) {
  const store::DecisionRecord record = get_decision(context, id);
  RecordedDecision recorded = context.replies.decode_decision(record);
  fill_defaults(context, recorded.request);
  recorded.request.rebalance.replay = true;
  const strategy::RebalanceRequest& request = recorded.request.rebalance;

  const Quota::Reservation memory = context.reserve_memory(asset_count(request));
  const auto lookup = [&](const std::string& asked_as, const std::string& /*algorithm*/) {
    const auto used = recorded.models.find(asked_as);
    if (used == recorded.models.end())
      throw Corrupt("CORRUPT_DATA", "the decision does not record its model {}", quote(asked_as));
    return context.catalog.model(used->second);
  };
  const auto prices = context.catalog.prices_at(record.revision);
  // The record names the strategy that decided, which may have been the fallback.
  Decision decision(record.id, request, record.revision,
                    strategy::Rebalancer(request, *prices, lookup).by(record.strategy));
  const double difference = max_weight_difference(decision.result, recorded);
  const bool identical = difference == 0 && same_orders(decision.result, recorded);
  return {std::move(decision), identical, difference, record.build, context.build};
}

}  // namespace ballast::service

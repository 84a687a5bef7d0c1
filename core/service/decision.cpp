#include "core/service/decision.h"

#include <algorithm>
#include <format>

#include "core/base/names.h"

namespace ballast::service {

void fill_defaults(const Context& context, DecisionRequest& request) {
  request.rebalance.as_of = request.as_of ? *request.as_of : context.today();
  request.rebalance.max_age_days = request.max_price_age_days.value_or(context.max_price_age_days);
  if (request.rebalance.strategy.empty()) request.rebalance.strategy = strategy::kDefaultStrategy;
}

std::size_t asset_count(const strategy::RebalanceRequest& request) {
  if (!request.assets.empty()) return request.assets.size();
  const auto& account = request.account;
  return request.held_weights.size() + (account ? account->holdings.size() + account->open_orders.size() : 0);
}

Decision::Decision(std::string decision_id, const strategy::RebalanceRequest& request, std::int64_t revision,
                   strategy::RebalanceResult decided)
    : id(std::move(decision_id)), as_of(request.as_of), price_revision(revision), result(std::move(decided)) {
  for (const std::string& asset : request.assets.empty() ? result.assets : request.assets)
    positions.push_back(index_of(result.assets, asset).value());
}

Date Decision::price_date() const {
  return std::ranges::max(result.price_dates);
}

const Vector& Decision::weights_after() const {
  return result.execution ? result.execution->weights : result.weights;
}

std::string Decision::order_id(int number) const {
  if (id.empty()) return {};
  // Only the UUID's first 16 digits are used, so that the id fits a broker's field for a client order id.
  std::string prefix = id.substr(0, 18);
  std::erase(prefix, '-');
  return std::format("{}-{}", prefix, number);
}

}  // namespace ballast::service

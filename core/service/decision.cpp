#include "core/service/decision.h"

#include <algorithm>
#include <format>
#include <set>

#include "core/base/names.h"

namespace ballast::service {

void fill_defaults(const Context& context, DecisionRequest& request) {
  request.rebalance.as_of = request.as_of ? *request.as_of : context.today();
  request.rebalance.max_age_days = request.max_price_age_days.value_or(context.max_price_age_days);
  if (!request.rebalance.strategy.empty()) return;
  request.rebalance.strategy = strategy::default_strategy(request.rebalance.target);
  request.rebalance.by_default = true;
}

std::size_t asset_count(const strategy::RebalanceRequest& request) {
  std::set<std::string_view> names(request.assets.begin(), request.assets.end());
  const auto insert_keys = [&](const std::map<std::string, double>& weights) {
    for (const auto& entry : weights) names.insert(entry.first);
  };
  insert_keys(request.target.weights);
  insert_keys(request.mandate.benchmark);
  if (!request.assets.empty()) return names.size();
  insert_keys(request.held_weights);
  if (!request.account) return names.size();
  for (const auto* list : {&request.account->holdings, &request.account->open_orders}) {
    for (const trade::Holding& holding : *list) names.insert(holding.asset);
  }
  return names.size();
}

Decision::Decision(std::string decision_id, const strategy::RebalanceRequest& request, std::int64_t revision,
                   strategy::RebalanceResult decided)
    : id(std::move(decision_id)), as_of(request.as_of), price_revision(revision), result(std::move(decided)) {
  std::vector<bool> named(result.assets.size());
  for (const std::string& asset : request.assets) {
    positions.push_back(index_of(result.assets, asset).value());
    named[positions.back()] = true;
  }
  for (Index i = 0; i < std::ssize(named); ++i) {
    if (!named[i]) positions.push_back(i);
  }
}

Date Decision::price_date() const {
  return std::ranges::max(result.price_dates);
}

std::string Decision::order_id(int number) const {
  if (id.empty()) return {};
  // Only the UUID's first 16 digits are used, so that the id fits a broker's field for a client order id.
  std::string prefix = id.substr(0, 18);
  std::erase(prefix, '-');
  return std::format("{}-{}", prefix, number);
}

}  // namespace ballast::service

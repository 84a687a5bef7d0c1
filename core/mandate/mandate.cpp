#include "core/mandate/mandate.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::mandate {
namespace {

constexpr std::size_t kMostGroups = 500;

void check_range(const std::string& field, std::optional<double> value, double least, double most) {
  if (value && !(*value >= least && *value <= most)) {
    throw InvalidInput("INVALID_MANDATE", "mandate: {} is {}; it must be from {} to {}", field, *value, least, most);
  }
}

void check_fraction(const std::string& field, std::optional<double> value, double least, double most) {
  if (value && (*value > most || *value < least) && *value / 100 >= least && *value / 100 <= most) {
    throw InvalidInput("INVALID_MANDATE",
                       "mandate: {} is {}, which can only be a percentage; write the fraction {:.6g}", field, *value,
                       *value / 100);
  }
  check_range(field, value, least, most);
}

void check_order(const std::string& owner, std::optional<double> least, std::optional<double> most) {
  if (least && most && *least > *most) {
    throw InvalidInput("INVALID_MANDATE", "mandate: the minimum {} ({}) is above the maximum ({})", owner,
                       percent(*least), percent(*most));
  }
}

void check_distinct(const std::string& field, const std::vector<std::string>& names) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second)
      throw InvalidInput("INVALID_MANDATE", "mandate: {} has {} twice", field, quote(name));
  }
}

void check_groups(const std::vector<Group>& groups, double largest) {
  if (groups.size() > kMostGroups) {
    throw TooLarge("TOO_MANY_GROUPS", "mandate: there are {} groups; the limit is {}", groups.size(), kMostGroups);
  }
  std::vector<std::string> names;
  for (const Group& group : groups) {
    check_name("mandate: a group's name", group.name);
    const std::string owner = "group " + quote(group.name);
    if (group.assets.empty()) throw InvalidInput("INVALID_MANDATE", "mandate: {} has no assets", owner);
    check_distinct(owner, group.assets);
    check_distinct(owner, group.relative_to);
    check_fraction("min_weight of " + owner, group.min_weight, -largest, largest);
    check_fraction("max_weight of " + owner, group.max_weight, -largest, largest);
    check_order("weight of " + owner, group.min_weight, group.max_weight);
    names.push_back(group.name);
  }
  check_distinct("groups", names);
}

}  // namespace

void validate(const Mandate& mandate) {
  check_fraction("max_gross", mandate.max_gross, 0, 10);
  check_fraction("max_net", mandate.max_net, -4, 4);
  check_fraction("min_net", mandate.min_net, -4, 4);
  check_order("net weight", mandate.min_net, mandate.max_net);
  check_fraction("min_cash", mandate.min_cash, 0, 1);

  // A weight can pass 100% only with leverage or short positions.
  bool shorts = mandate.min_weight.value_or(0) < 0;
  for (const AssetRule& rule : mandate.assets) shorts = shorts || rule.min_weight.value_or(0) < 0;
  const double largest = std::max({1.0, mandate.max_net.value_or(1), mandate.max_gross.value_or(shorts ? 2 : 1)});
  check_fraction("min_weight", mandate.min_weight, -largest, largest);
  check_fraction("max_weight", mandate.max_weight, -largest, largest);
  check_order("weight", mandate.min_weight, mandate.max_weight);
  check_range("cost_bps", mandate.cost_bps, 0, 1000);
  std::vector<std::string> names;
  for (const AssetRule& rule : mandate.assets) {
    check_fraction("min_weight of " + quote(rule.asset), rule.min_weight, -largest, largest);
    check_fraction("max_weight of " + quote(rule.asset), rule.max_weight, -largest, largest);
    check_order("weight of " + quote(rule.asset), rule.min_weight, rule.max_weight);
    check_range("cost_bps of " + quote(rule.asset), rule.cost_bps, 0, 1000);
    names.push_back(rule.asset);
  }
  check_distinct("assets", names);
  check_groups(mandate.groups, largest);

  check_fraction("max_traded", mandate.max_traded, 0, 2 * largest);
  check_fraction("no_trade_band", mandate.no_trade_band, 0, 0.5);
  check_fraction("relative_band", mandate.relative_band, 0, 1);
  check_fraction("max_volatility", mandate.max_volatility, 0, 1);
  check_fraction("max_tracking_error", mandate.max_tracking_error, 0, 0.5);
  double total = 0;
  for (const auto& [asset, weight] : mandate.benchmark) {
    check_fraction("the benchmark weight of " + quote(asset), weight, -largest, largest);
    total += weight;
  }
  if (total > largest + 0.01) {
    throw InvalidInput("INVALID_MANDATE", "mandate: the benchmark weights add up to {}", percent(total));
  }
  if (mandate.max_tracking_error && mandate.benchmark.empty()) {
    throw InvalidInput("INVALID_MANDATE", "mandate: max_tracking_error needs benchmark weights to track");
  }
  for (const auto& [asset, budget] : mandate.risk_budgets)
    check_range("the risk budget of " + quote(asset), budget, 0, 1e6);
}

std::vector<std::string> named_assets(const Mandate& mandate) {
  std::vector<std::string> names;
  const auto add = [&](const std::vector<std::string>& more) { names.insert(names.end(), more.begin(), more.end()); };
  for (const AssetRule& rule : mandate.assets) names.push_back(rule.asset);
  for (const Group& group : mandate.groups) {
    add(group.assets);
    add(group.relative_to);
  }
  add(mandate.do_not_buy);
  add(mandate.do_not_sell);
  add(mandate.frozen);
  for (const auto& entry : mandate.benchmark) names.push_back(entry.first);
  for (const auto& entry : mandate.risk_budgets) names.push_back(entry.first);
  return names;
}

}  // namespace ballast::mandate

#include "core/mandate/constraints.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"

namespace ballast::mandate {
namespace {

Constraint net_weight(const Mandate& mandate, Index size, const DefaultLimits& defaults, double reserve) {
  double upper =
      mandate.max_net.value_or(std::max(defaults.max_net, std::min(mandate.min_net.value_or(-kInfinity), 1.0)));
  if (mandate.min_cash) upper = std::min(upper, 1 - *mandate.min_cash);
  if (reserve > 0) upper = std::min(upper, std::max(upper, 1 - mandate.min_cash.value_or(0)) - reserve);
  const double lower =
      mandate.min_net.value_or(defaults.invests_to_ceiling ? upper : std::min(defaults.min_net, upper));
  if (lower > upper + 1e-12) {
    throw Refused("INFEASIBLE", "min_net is {}, but max_net and the cash to be kept leave at most {} to invest",
                  percent(lower), percent(upper));
  }
  return {Measure::weighted_sum, "the net weight", "max_net", Vector::Ones(size), std::min(lower, upper), upper};
}

std::optional<double> unless_zero(std::optional<double> band) {
  return band == 0 ? std::nullopt : band;
}

Vector membership(std::span<const std::string> assets, const std::vector<std::string>& members) {
  Vector coefficients = Vector::Zero(std::ssize(assets));
  for (const std::string& name : members) {
    if (const auto i = index_of(assets, name)) coefficients[*i] = 1;
  }
  return coefficients;
}

void compile_asset_limits(const Mandate& mandate, const DefaultLimits& defaults, CompiledMandate& compiled) {
  const std::vector<std::string>& assets = compiled.assets;
  Vector& lower = compiled.min_weights;
  Vector& upper = compiled.max_weights;
  lower.setConstant(std::ssize(assets), mandate.min_weight.value_or(defaults.shorts ? -kInfinity : 0));
  upper.setConstant(std::ssize(assets), mandate.max_weight.value_or(kInfinity));
  for (const AssetRule& rule : mandate.assets) {
    const auto i = index_of(assets, rule.asset);
    if (!i) continue;
    // An asset's own bound wins over the opposite bound for all assets.
    if (rule.min_weight) upper[*i] = std::max(upper[*i], lower[*i] = *rule.min_weight);
    if (rule.max_weight) lower[*i] = std::min(lower[*i], upper[*i] = *rule.max_weight);
  }
  const Vector frozen = membership(assets, mandate.frozen);
  for (const double bans : Vector(frozen + membership(assets, mandate.do_not_buy)))
    compiled.may_buy.push_back(bans == 0);
  for (const double bans : Vector(frozen + membership(assets, mandate.do_not_sell)))
    compiled.may_sell.push_back(bans == 0);
}

Vector benchmark_weights(const Mandate& mandate, std::span<const std::string> assets) {
  Vector weights = Vector::Zero(std::ssize(assets));
  for (const auto& [name, weight] : mandate.benchmark) {
    const auto i = index_of(assets, name);
    if (!i) {
      throw InvalidInput("INVALID_MANDATE",
                         "mandate: the benchmark holds {}, which is not among the assets; add it, with a max_weight "
                         "of 0 if it must not be held",
                         quote(name));
    }
    weights[*i] = weight;
  }
  return weights;
}

Vector budget_shares(const Mandate& mandate, std::span<const std::string> assets) {
  Vector budgets(std::ssize(assets));
  for (Index i = 0; i < budgets.size(); ++i) {
    const auto found = mandate.risk_budgets.find(assets[i]);
    if (found == mandate.risk_budgets.end()) {
      throw InvalidInput("INVALID_MANDATE", "mandate: risk_budgets has none for {}; give one for every asset",
                         assets[i]);
    }
    budgets[i] = found->second;
  }
  if (budgets.sum() == 0)
    throw InvalidInput("INVALID_MANDATE", "mandate: every risk budget is zero; give some asset one");
  return budgets / budgets.sum();
}

}  // namespace

double cap_on(const std::vector<Constraint>& constraints, Measure measure) {
  const auto found = std::ranges::find(constraints, measure, &Constraint::measure);
  return found == constraints.end() ? kInfinity : found->upper;
}

Constraint volatility_cap(Index assets, double limit) {
  return {Measure::volatility, "volatility", "max_volatility", Vector::Zero(assets), -kInfinity, limit};
}

CompiledMandate compile(const Mandate& mandate, std::vector<std::string> assets, const DefaultLimits& defaults,
                        double cash_reserve) {
  const Index n = std::ssize(assets);
  CompiledMandate compiled{.assets = std::move(assets),
                           .no_trade_band = unless_zero(mandate.no_trade_band),
                           .relative_band = unless_zero(mandate.relative_band),
                           .states_min_net = mandate.min_net.has_value(),
                           .cash_reserve = cash_reserve};
  const std::vector<std::string>& names = compiled.assets;
  compile_asset_limits(mandate, defaults, compiled);
  compiled.costs = CostModel(mandate, names);
  std::vector<Constraint>& constraints = compiled.constraints;
  constraints.push_back(net_weight(mandate, n, defaults, cash_reserve));
  if (!mandate.benchmark.empty()) compiled.benchmark = benchmark_weights(mandate, names);
  if (!mandate.risk_budgets.empty()) compiled.risk_budgets = budget_shares(mandate, names);
  for (const Group& group : mandate.groups) {
    constraints.push_back({Measure::weighted_sum, "group " + quote(group.name), "max_weight",
                           membership(names, group.assets) - membership(names, group.relative_to),
                           group.min_weight.value_or(-kInfinity), group.max_weight.value_or(kInfinity)});
  }
  if (mandate.max_gross)
    constraints.push_back({Measure::gross, "gross weight", "max_gross", {}, -kInfinity, *mandate.max_gross});
  if (mandate.max_traded)
    constraints.push_back({Measure::traded, "trading", "max_traded", {}, -kInfinity, *mandate.max_traded});
  if (mandate.max_volatility) constraints.push_back(volatility_cap(n, *mandate.max_volatility));
  if (mandate.max_tracking_error) {
    constraints.push_back({Measure::volatility, "tracking error", "max_tracking_error", compiled.benchmark, -kInfinity,
                           *mandate.max_tracking_error});
  }
  return compiled;
}

}  // namespace ballast::mandate

#include "core/allocate/limits.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::allocate {
namespace {

Row net_row(const Mandate& mandate, Index size, const Stance& stance, double reserve) {
  double upper =
      mandate.max_net.value_or(std::max(stance.max_net, std::min(mandate.min_net.value_or(-kInfinity), 1.0)));
  if (mandate.min_cash) upper = std::min(upper, 1 - *mandate.min_cash);
  if (reserve > 0) upper = std::min(upper, std::max(upper, 1 - mandate.min_cash.value_or(0)) - reserve);
  const double lower =
      mandate.min_net.value_or(stance.min_net == stance.max_net ? upper : std::min(stance.min_net, upper));
  if (lower > upper + 1e-12) {
    throw Refused("INFEASIBLE", "min_net is {}, but max_net and the cash to be kept leave at most {} to invest",
                  percent(lower), percent(upper));
  }
  return {"the net weight", Vector::Ones(size), std::min(lower, upper), upper};
}

Vector membership(std::span<const std::string> assets, const std::vector<std::string>& members) {
  Vector coefficients = Vector::Zero(std::ssize(assets));
  for (const std::string& name : members) {
    if (const auto i = position_of(assets, name)) coefficients[*i] = 1;
  }
  return coefficients;
}

Vector benchmark_weights(const Mandate& mandate, std::span<const std::string> assets) {
  Vector weights = Vector::Zero(std::ssize(assets));
  for (const auto& [name, weight] : mandate.benchmark) {
    const auto i = position_of(assets, name);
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
  return budgets / budgets.sum();
}

}  // namespace

std::optional<Index> position_of(std::span<const std::string> assets, std::string_view name) {
  const auto found = std::ranges::lower_bound(assets, name, std::less<>());
  return found != assets.end() && *found == name ? std::optional(found - assets.begin()) : std::nullopt;
}

Limits resolve(const Mandate& mandate, std::vector<std::string> assets, const Stance& stance, double reserve) {
  const Index n = std::ssize(assets);
  Limits limits;
  limits.lower = Vector::Constant(n, mandate.min_weight.value_or(stance.shorts ? -kInfinity : 0));
  limits.upper = Vector::Constant(n, mandate.max_weight.value_or(kInfinity));
  limits.cost = Vector::Constant(n, mandate.cost_bps.value_or(0) / 1e4);
  for (const AssetRule& rule : mandate.assets) {
    const auto i = position_of(assets, rule.asset);
    if (!i) continue;
    // An asset's own bound wins over the opposite bound for all assets.
    if (rule.min_weight) limits.upper[*i] = std::max(limits.upper[*i], limits.lower[*i] = *rule.min_weight);
    if (rule.max_weight) limits.lower[*i] = std::min(limits.lower[*i], limits.upper[*i] = *rule.max_weight);
    if (rule.cost_bps) limits.cost[*i] = *rule.cost_bps / 1e4;
  }
  const Vector frozen = membership(assets, mandate.frozen);
  for (const double count : Vector(frozen + membership(assets, mandate.do_not_buy)))
    limits.may_buy.push_back(count == 0);
  for (const double count : Vector(frozen + membership(assets, mandate.do_not_sell)))
    limits.may_sell.push_back(count == 0);

  limits.rows.push_back(net_row(mandate, n, stance, reserve));
  for (const Group& group : mandate.groups) {
    limits.rows.push_back({"group " + quote(group.name),
                           membership(assets, group.assets) - membership(assets, group.relative_to),
                           group.min_weight.value_or(-kInfinity), group.max_weight.value_or(kInfinity)});
  }
  limits.max_gross = mandate.max_gross.value_or(kInfinity);
  limits.max_traded = mandate.max_traded.value_or(kInfinity);
  limits.max_volatility = mandate.max_volatility.value_or(kInfinity);
  limits.max_tracking_error = mandate.max_tracking_error.value_or(kInfinity);
  limits.no_trade_band = mandate.no_trade_band.value_or(0);
  if (!mandate.benchmark.empty()) limits.benchmark = benchmark_weights(mandate, assets);
  if (!mandate.risk_budgets.empty()) limits.risk_budgets = budget_shares(mandate, assets);
  limits.assets = std::move(assets);
  return limits;
}

Problem::Problem(const Limits& mandated, const Vector& holdings, const Matrix& monthly_covariance, double liquidated)
    : limits(mandated), held(holdings), covariance(monthly_covariance), lower(limits.lower), upper(limits.upper) {
  for (Index i = 0; i < size(); ++i) {
    if (!limits.may_buy[i]) upper[i] = std::min(upper[i], held[i]);
    if (!limits.may_sell[i]) lower[i] = std::max(lower[i], held[i]);
    if (lower[i] > upper[i] && lower[i] - upper[i] < 1e-10) lower[i] = upper[i] = held[i];
  }
  const double invested = held.sum() + liquidated;
  const double free = std::abs(invested - std::clamp(invested, limits.net().lower, limits.net().upper));
  tradable = limits.max_traded + free - std::abs(liquidated);
}

double annual_volatility(const Matrix& monthly_covariance, const Vector& weights) {
  return std::sqrt(12 * std::max(0.0, weights.dot(monthly_covariance * weights)));
}

}  // namespace ballast::allocate

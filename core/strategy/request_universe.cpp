#include "core/strategy/request_universe.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/spelling.h"
#include "core/base/text.h"
#include "core/strategy/universe.h"
#include "core/trade/validation.h"

namespace ballast::strategy {
namespace {

using Names = std::set<std::string>;

/// Each asset that the holdings or the open orders list, and whether any of it is held or on order.
std::map<std::string, bool> listed_holdings(const RebalanceRequest& request) {
  std::map<std::string, bool> listed;
  for (const auto& [asset, weight] : request.held_weights) listed[asset] = weight != 0;
  if (!request.account) return listed;
  for (const auto* list : {&request.account->holdings, &request.account->open_orders}) {
    for (const trade::Holding& holding : *list) listed[holding.asset] |= holding.shares != 0;
  }
  return listed;
}

/// Takes out of the default universe the holdings that stay as they are: futures, and those that have no prices.
/// `wanted` are the assets that the request is to hold in any case.
void drop_kept(const RebalanceRequest& request, const market::PriceHistory& history, const Names& wanted,
               bool quotes_suffice, std::vector<std::string>& names) {
  const trade::Account& account = request.account.value();
  const Names futures = trade::futures_of(account);
  std::erase_if(names, [&](const std::string& name) {
    if (wanted.contains(name)) return false;
    if (futures.contains(name)) return true;
    const bool keeps = account.outside == trade::Outside::keep;
    if (const market::SeriesPtr series = history.find(name)) return keeps && series->info().kind != market::Kind::asset;
    if (quotes_suffice && account.quotes.contains(name)) return false;
    if (keeps && account.confirmed_assets.contains(name)) return true;
    SpellingSearch search(name);
    for (const auto& entry : history.series()) search.consider(entry.first);
    if (keeps ? search.variant() : search.likely()) std::ignore = history.get(name);  // It throws, with that spelling.
    if (keeps) return true;
    throw NotFound("UNKNOWN_ASSET", "there are no prices for {}; import them, or keep that holding as it is",
                   quote(name))
        .with("asset", name)
        .with("field", "outside_holdings");
  });
}

void insert_keys(const std::map<std::string, double>& weights, Names& names) {
  for (const auto& entry : weights) names.insert(entry.first);
}

/// Adds to `names` the members of the target and the benchmark that it lacks, and forbids holding them.
void add_tracked(const RebalanceRequest& request, std::vector<std::string>& names, RequestUniverse& universe) {
  mandate::Mandate& mandate = universe.mandate;
  Names& tracked = universe.only_tracked;
  insert_keys(request.target.weights, tracked);
  insert_keys(request.mandate.benchmark, tracked);
  for (const std::string& name : names) tracked.erase(name);
  if (tracked.empty()) return;
  std::map<std::string, std::optional<double>> own_costs;
  std::erase_if(mandate.assets, [&](const mandate::AssetRule& rule) {
    if (tracked.contains(rule.asset)) own_costs[rule.asset] = rule.cost_bps;
    return tracked.contains(rule.asset);
  });
  for (const std::string& name : tracked) {
    if (universe.held.contains(name) && !(request.account && request.account->outside == trade::Outside::sell)) {
      throw Refused("HOLDING_OUTSIDE_UNIVERSE",
                    "the account holds {}, which is in the benchmark or the target but not among the assets; add it, "
                    "or have it sold",
                    quote(name))
          .with("asset", name);
    }
    names.push_back(name);
    mandate.assets.push_back({name, 0.0, 0.0, own_costs[name]});
    if (!mandate.risk_budgets.empty()) mandate.risk_budgets[name] = 0;
  }
}

/// Takes out of `names` those that have a quote and no stored prices, and makes a series of each.
std::vector<market::SeriesPtr> take_quoted_only(const RebalanceRequest& request, const market::PriceHistory& history,
                                                std::vector<std::string>& names) {
  std::vector<market::SeriesPtr> series;
  if (!request.account) return series;
  std::erase_if(names, [&](const std::string& name) {
    const auto given = request.account->quotes.find(name);
    if (given == request.account->quotes.end() || history.find(name)) return false;
    check_name("an asset's name", name);
    series.push_back(std::make_shared<market::Series>(
        market::SeriesInfo{.name = name}, std::vector<market::Row>{{request.as_of, given->second, given->second}}));
    return true;
  });
  return series;
}

/// Whether the mandate's bounds and bans leave an asset that is not held no weight but zero, and allow that.
bool is_barred(const mandate::CompiledMandate& compiled, Index i) {
  const double least = compiled.min_weights[i];
  const double most = compiled.max_weights[i];
  return least <= 0 && most >= 0 && (most == 0 || !compiled.may_buy[i]) && (least == 0 || !compiled.may_sell[i]);
}

}  // namespace

RequestUniverse resolve_universe(const RebalanceRequest& request, const market::PriceHistory& history) {
  if (request.account && !request.held_weights.empty()) {
    throw InvalidInput("INVALID_ACCOUNT", "give the holdings as an account or as held_weights, not both");
  }
  if (request.max_age_days < 0 || request.max_age_days > 366) {
    throw InvalidInput("INVALID_ARGUMENT", "max_price_age_days is {}; it must be from 0 to 366", request.max_age_days);
  }
  const bool follows_target = strategy_name(request.strategy) == kTargetStrategy;
  if (request.account) trade::validate(*request.account);
  Names wanted;
  insert_keys(request.target.weights, wanted);
  if (follows_target && request.target.empty()) insert_keys(request.mandate.benchmark, wanted);
  RequestUniverse result{.mandate = request.mandate};
  Names known = wanted;
  for (const auto& [asset, is_held] : listed_holdings(request)) {
    known.insert(asset);
    if (is_held) result.held.insert(asset);
  }
  std::vector<std::string> names = request.assets.empty() ? std::vector(known.begin(), known.end()) : request.assets;
  check_asset_count(names.size());
  if (request.assets.empty() && request.account) drop_kept(request, history, wanted, follows_target, names);
  if (!names.empty()) add_tracked(request, names, result);
  check_asset_count(names.size());

  if (follows_target) result.assets = take_quoted_only(request, history, names);
  for (const market::SeriesPtr& series : result.assets) known.insert(series->name());
  if (!names.empty() || result.assets.empty()) {
    const std::vector<market::SeriesPtr> stored = universe(history, std::move(names));
    result.assets.insert(result.assets.end(), stored.begin(), stored.end());
  }
  std::ranges::sort(result.assets, {}, &market::Series::name);
  if (const auto twice = std::ranges::adjacent_find(result.assets, {}, &market::Series::name);
      twice != result.assets.end())
    throw InvalidInput("REPEATED_ASSET", "{} is named twice; name each asset once", (*twice)->name());
  check_mandate(request.mandate, history, {known.begin(), known.end()});
  return result;
}

std::vector<market::SeriesPtr> active_assets(const RequestUniverse& universe, const RebalanceRequest& request,
                                             const mandate::DefaultLimits& defaults) {
  const mandate::Mandate& rules = universe.mandate;
  if (rules.assets.empty() && rules.do_not_buy.empty() && rules.frozen.empty()) return universe.assets;
  Names needed = universe.held;
  insert_keys(request.target.weights, needed);
  insert_keys(rules.benchmark, needed);
  for (const NamedView& view : request.beliefs.views) insert_keys(view.portfolio, needed);
  const mandate::CompiledMandate bounds = mandate::compile({.min_weight = rules.min_weight,
                                                            .max_weight = rules.max_weight,
                                                            .assets = rules.assets,
                                                            .do_not_buy = rules.do_not_buy,
                                                            .do_not_sell = rules.do_not_sell,
                                                            .frozen = rules.frozen},
                                                           names_of(universe.assets), defaults);
  std::vector<market::SeriesPtr> active;
  for (Index i = 0; i < std::ssize(universe.assets); ++i) {
    if (!is_barred(bounds, i) || needed.contains(bounds.assets[i])) active.push_back(universe.assets[i]);
  }
  return active.empty() ? universe.assets : active;
}

market::Currencies currencies_of(const std::vector<market::SeriesPtr>& assets, const RebalanceRequest& request,
                                 const market::PriceHistory& history) {
  market::CurrencyEvidence evidence{.base = request.currency, .trust_undeclared = request.replay};
  // The series of an asset that has only a quote is not a stored one.
  for (const market::SeriesPtr& series : assets)
    evidence.assets.push_back({series->name(), history.find(series->name())});
  if (request.account) trade::add_currency_evidence(*request.account, history, evidence);
  return market::settle_currencies(evidence);
}

}  // namespace ballast::strategy

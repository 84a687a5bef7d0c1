#include "core/trade/validation.h"

#include <algorithm>
#include <map>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/spelling.h"
#include "core/base/text.h"

namespace ballast::trade {
namespace {

/// Beyond this a double no longer holds an amount to a fraction of a unit.
constexpr double kLargest = 1e15;
constexpr double kSmallest = 1e-9;
/// Looking for a misspelling costs a pass over the assets, so in a very long list only the first names get one.
constexpr std::size_t kMostSpellingSearches = 200;

/// `field` makes the amount's name, which only a failure needs.
template <class Name>
void check_amount(const Name& field, double value, double least) {
  if (!(value >= least && value <= kLargest)) {
    throw InvalidInput("INVALID_ACCOUNT", "{} is {}; it must be a number from {} to {}", field(), value, least,
                       kLargest);
  }
}

void validate(const Holding& holding, double least_price) {
  const auto field = [&](const char* name) {
    return [&, name] { return where(holding) + name + quote(holding.asset); };
  };
  check_amount(field("shares of "), holding.shares, -kLargest);
  if (holding.price) check_amount(field("the price of "), *holding.price, least_price);
  if (holding.value) check_amount(field("the value of "), *holding.value, -kLargest);
  if (holding.multiplier) check_amount(field("the multiplier of "), *holding.multiplier, kSmallest);
  for (const std::string* currency : {&holding.currency, &holding.value_currency}) {
    if (currency->empty() || parse_price_unit(*currency)) continue;
    throw InvalidInput("INVALID_CURRENCY", "{} is {}, which is not an ISO 4217 code", field("the currency of ")(),
                       quote(*currency))
        .with("asset", holding.asset);
  }
}

/// A list may cover more assets than the request has, so a stored name is no misspelling.
std::vector<std::string> unknown_names(const char* what, const std::map<std::string, double>& given,
                                       const std::vector<std::string>& assets, const market::PriceHistory& history) {
  std::vector<std::string> unknown;
  for (const auto& entry : given) {
    if (index_of(assets, entry.first) || history.find(entry.first)) continue;
    unknown.push_back(quote(entry.first));
    if (unknown.size() > kMostSpellingSearches) continue;
    SpellingSearch search(entry.first);
    for (const std::string& asset : assets) {
      if (!given.contains(asset)) search.consider(asset);
    }
    if (const auto meant = search.likely()) {
      throw InvalidInput("INVALID_ACCOUNT", "there is a {} for {}; did you mean {}?", what, quote(entry.first),
                         quote(*meant))
          .with("asset", entry.first)
          .with("suggestion", *meant);
    }
  }
  return unknown;
}

void add_statement(const Holding& holding, const std::string& text, market::CurrencyEvidence::Asset& asset) {
  const std::string currency = parse_price_unit(text).value().currency;
  const std::optional<PriceUnit> declared = asset.series ? market::declared_unit(asset.series->info()) : std::nullopt;
  const std::string& known = declared ? declared->currency : asset.stated;
  if (!known.empty() && known != currency) {
    throw Refused("CURRENCY_MISMATCH", "{}{} is given in {}, but {} in {}; they may be two listings of one company",
                  where(holding), quote(holding.asset), currency,
                  declared ? "its stored prices are" : "another row has it", printable(known))
        .with("asset", holding.asset);
  }
  asset.stated = currency;
}

bool allows_short(const std::string& asset, const mandate::Mandate& mandate, const mandate::DefaultLimits& defaults) {
  const auto rule = std::ranges::find(mandate.assets, asset, &mandate::AssetRule::asset);
  if (rule != mandate.assets.end() && rule->min_weight) return *rule->min_weight < 0;
  if (rule != mandate.assets.end() && rule->max_weight.value_or(0) < 0) return true;
  return mandate.min_weight ? *mandate.min_weight < 0 : defaults.shorts;
}

}  // namespace

void validate(const Account& account) {
  const auto check = [](const char* field, double value, double least) {
    check_amount([&] { return field; }, value, least);
  };
  const auto check_each = [](const char* field, const std::map<std::string, double>& amounts, double least) {
    for (const auto& entry : amounts) check_amount([&] { return field + quote(entry.first); }, entry.second, least);
  };
  check("cash", account.cash, -kLargest);
  check("deposit", account.deposit, -kLargest);
  check("cash_buffer", account.cash_buffer, 0);
  check("min_trade_value", account.min_trade_value, 0);
  check("lot_shares", account.lot_shares, 0);
  check_each("the lot of ", account.asset_lot_shares, 0);
  check_each("the quote for ", account.quotes, kSmallest);
  check_each("the cash in ", account.cash_by_currency, -kLargest);
  for (const auto& entry : account.cash_by_currency) {
    if (!entry.first.empty() && !parse_price_unit(entry.first))
      throw InvalidInput("INVALID_CURRENCY", "there is cash in {}, which is not an ISO 4217 code", quote(entry.first));
  }
  for (const auto& entry : account.quote_currencies) {
    if (const auto quoted = quote_of(account, entry.first)) validate(*quoted, kSmallest);
  }
  // Brokers show a worthless holding at a price of zero.
  for (const Holding& holding : account.holdings) validate(holding, 0);
  for (const Holding& order : account.open_orders) validate(order, kSmallest);
}

std::vector<std::string> check_spelling(const Account& account, const std::vector<std::string>& assets,
                                        const market::PriceHistory& history) {
  std::vector<std::string> unknown = unknown_names("quote", account.quotes, assets, history);
  unknown_names("lot", account.asset_lot_shares, assets, history);
  return unknown;
}

void check_open_sales(const Account& account, const mandate::Mandate& mandate, const mandate::DefaultLimits& defaults) {
  if (account.open_orders.empty()) return;
  std::map<std::string, double> held;
  for (const Holding& holding : account.holdings) held[holding.asset] += holding.shares;
  // Selling a future or an option opens a position, and needs no holding.
  std::set<std::string> contracts = futures_of(account);
  for (const auto* list : {&account.holdings, &account.open_orders}) {
    for (const Holding& row : *list) {
      if (row.instrument == Instrument::option) contracts.insert(row.asset);
    }
  }
  // An open purchase may never fill, so it covers no sale.
  std::map<std::string, double> sold;
  for (const Holding& order : account.open_orders) {
    if (order.shares >= 0 || contracts.contains(order.asset)) continue;
    const double total = sold[order.asset] -= order.shares;
    const double shares = held[order.asset];
    if (shares < 0 || total <= shares + kFractionalLot || allows_short(order.asset, mandate, defaults)) continue;
    throw Refused("OPEN_SALES_EXCEED_HOLDING",
                  "{}the open orders sell {:.10g} shares of {}, but {:.10g} are held and the mandate allows no short "
                  "position in it; leave out the orders that have filled or that replace one another",
                  where(order), total, quote(order.asset), shares)
        .with("asset", order.asset);
  }
}

std::vector<std::string> priced_outside(const Account& account, const std::vector<std::string>& universe) {
  std::set<std::string> assets;
  for (const Holding& holding : account.holdings) {
    if (account.outside == Outside::sell && holding.shares != 0) assets.insert(holding.asset);
  }
  for (const Holding& order : account.open_orders) assets.insert(order.asset);
  const std::set<std::string> futures = futures_of(account);
  std::erase_if(assets, [&](const std::string& asset) { return index_of(universe, asset) || futures.contains(asset); });
  return {assets.begin(), assets.end()};
}

void add_currency_evidence(const Account& account, const market::PriceHistory& history,
                           market::CurrencyEvidence& evidence) {
  using Asset = market::CurrencyEvidence::Asset;
  std::vector<std::string> universe;
  universe.reserve(evidence.assets.size());
  for (const Asset& asset : evidence.assets) universe.push_back(asset.name);
  for (const std::string& name : priced_outside(account, universe))
    evidence.assets.push_back({name, history.find(name)});
  std::ranges::sort(evidence.assets, {}, &Asset::name);
  const auto asset_of = [&](const Holding& holding) -> Asset* {
    const auto found = std::ranges::lower_bound(evidence.assets, holding.asset, {}, &Asset::name);
    return found != evidence.assets.end() && found->name == holding.asset ? &*found : nullptr;
  };
  for (const auto* list : {&account.holdings, &account.open_orders}) {
    for (const Holding& holding : *list) {
      if (Asset* asset = holding.currency.empty() ? nullptr : asset_of(holding))
        add_statement(holding, holding.currency, *asset);
    }
  }
  for (Asset& asset : evidence.assets) {
    if (const auto quoted = quote_of(account, asset.name); quoted && !quoted->currency.empty())
      add_statement(*quoted, quoted->currency, asset);
  }
  // A value's currency need not be the listing's, so it counts only where nothing else does. If it is not, the value
  // will be found to disagree with the price.
  for (const Holding& holding : account.holdings) {
    Asset* asset = holding.value_currency.empty() ? nullptr : asset_of(holding);
    if (asset != nullptr && asset->stated.empty() && !(asset->series && !asset->series->info().currency.empty()))
      add_statement(holding, holding.value_currency, *asset);
  }
  for (const auto& [currency, amount] : account.cash_by_currency) {
    if (amount != 0 && !currency.empty()) evidence.cash.insert(parse_price_unit(currency).value().currency);
  }
}

}  // namespace ballast::trade

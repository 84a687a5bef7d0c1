#include "core/trade/valuation.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/mandate/cost_model.h"
#include "core/market/quality.h"
#include "core/market/view.h"
#include "core/trade/listings.h"
#include "core/trade/outside.h"
#include "core/trade/price_check.h"
#include "core/trade/validation.h"

namespace ballast::trade {
namespace {

BaseCurrency base_currency(const Account& account, const Pricing& pricing) {
  BaseCurrency base{pricing.currencies.base};
  const auto add = [&](const std::string& currency) {
    if (base.code.empty() || currency == base.code || base.fixings.contains(currency)) return;
    base.fixings[currency] = market::ExchangeRate(pricing.history, currency, base.code)
                                 .on(pricing.as_of, market::rate_age_limit(pricing.frequency, pricing.max_age_days));
  };
  for (const auto& entry : pricing.currencies.foreign) add(entry.second);
  for (const Money& cash : stated_cash(account, base.code)) add(cash.currency);
  return base;
}

Balances opening_balances(const Account& account, const std::string& base) {
  Balances balances;
  balances.add({account.cash + account.deposit, base});
  for (const Money& cash : stated_cash(account, base)) balances.add(cash);
  return balances;
}

/// A doubt about the unit stops any order. Another stops one only if it is about the very price that would be used.
void check_quarantine(const market::Series& series, const Position& position, Date as_of) {
  const market::Alert* alert = market::quarantining_alert(series, as_of);
  if (alert == nullptr) return;
  const bool doubts_price = position.source != PriceSource::quote && alert->date == position.price_date;
  if (doubts_price || alert->kind == market::AlertKind::unit) market::require_not_quarantined(series, as_of);
}

Position priced_position(const Account& account, const std::string& asset, const Pricing& pricing,
                         const PricedAccount& priced, bool frozen = false) {
  const auto own_lot = account.asset_lot_shares.find(asset);
  const double lot = own_lot == account.asset_lot_shares.end() ? account.lot_shares : own_lot->second;
  Position position{.asset = asset, .board_lot = std::max(lot, kFractionalLot)};
  const market::SeriesPtr series = pricing.series(asset);
  if (const std::optional<Holding> given = quote_of(account, asset)) {
    position.price = listed_price(*given, priced.listings.at(asset));
    position.price_date = pricing.as_of;
    position.source = PriceSource::quote;
  } else if (series && (frozen ? series->count_until(pricing.as_of) > 0
                               : market::fresh(*series, pricing.as_of, pricing.max_age_days))) {
    const market::Row row = series->last_row(pricing.as_of).value();
    position.price = close_of(row);
    position.price_date = row.date;
    position.source = std::isnan(row.close) ? PriceSource::adjusted_close : PriceSource::close;
  } else {
    throw Refused("NO_PRICE", "{} has no fresh price to trade at; give a quote for it", quote(asset))
        .with("asset", asset);
  }
  if (series && !pricing.replay) check_quarantine(*series, position, pricing.as_of);
  position.share_value = priced.base.value_of(priced.listings.at(asset).worth(1, position.price));
  return position;
}

void check_value(const PricedAccount& priced, const Account& account) {
  if (account.deposit < 0 && priced.value < 0) {
    throw Refused("WITHDRAWAL_TOO_LARGE", "the withdrawal of {:.2f} is more than the account's value of {:.2f}",
                  -account.deposit, priced.value - account.deposit);
  }
  if (priced.value <= account.cash_buffer) {
    throw Refused("NOTHING_TO_INVEST",
                  "the account is worth {:.2f} after deposits and withdrawals, and keeps {:.2f} as "
                  "cash_buffer, so there is nothing to invest",
                  priced.value, account.cash_buffer);
  }
}

/// Adds up the account's value, and notes the prices that the caller might not expect.
void add_value(const Account& account, PricedAccount& priced) {
  std::vector<std::string> adjusted;
  std::vector<std::string> unquoted;
  priced.cash = priced.base.value_of(priced.balances);
  priced.value = priced.cash - priced.liquidation_cost;
  const auto add = [&](const Position& position) {
    priced.value += position.shares * position.share_value;
    priced.prices[position.asset] = position.price;
    if (position.source == PriceSource::adjusted_close) adjusted.push_back(position.asset);
    if (position.source == PriceSource::close && !account.quotes.empty()) unquoted.push_back(position.asset);
  };
  for (const Position& position : priced.positions) add(position);
  for (const Liquidation& liquidation : priced.liquidations) add(liquidation.position);
  if (!unquoted.empty())
    priced.notes.push_back("Missing from the quotes, and priced at the last close: " + listed(unquoted) + ".");
  if (!adjusted.empty())
    priced.notes.push_back("Priced at an adjusted close, for want of a quote or a plain close: " + listed(adjusted) +
                           ".");
}

void note_unused_quotes(const Account& account, const std::vector<std::string>& assets, const Pricing& pricing,
                        PricedAccount& priced) {
  if (pricing.replay) return;
  const std::vector<std::string> unknown = check_spelling(account, assets, pricing.history);
  if (!unknown.empty())
    priced.notes.push_back("These quotes are for no stored asset, and were not used: " + listed(unknown) + ".");
}

}  // namespace

Vector PricedAccount::weights() const {
  Vector result(std::ssize(positions));
  for (Index i = 0; i < result.size(); ++i) result[i] = positions[i].shares * positions[i].share_value / value;
  return result;
}

double PricedAccount::liquidated_weight() const {
  double total = 0;
  for (const auto& [position, cost] : liquidations) total += position.shares * position.share_value / value;
  return total;
}

double PricedAccount::smallest_trade(Index position) const {
  return std::max(positions[position].board_lot * (positions[position].share_value / value), min_trade_value / value);
}

PricedAccount price_account(const Account& account, const std::vector<std::string>& universe,
                            const mandate::Mandate& mandate, const Pricing& pricing) {
  OutsideHoldings outside = sort_outside(account, universe, mandate, pricing);
  std::vector<std::string> assets = priced_outside(account, universe);
  assets.insert(assets.end(), universe.begin(), universe.end());
  std::ranges::sort(assets);

  PricedAccount priced{.base = base_currency(account, pricing),
                       .kept = std::move(outside.kept),
                       .balances = opening_balances(account, pricing.currencies.base),
                       .min_trade_value = account.min_trade_value,
                       .notes = std::move(outside.notes)};
  note_unused_quotes(account, assets, pricing, priced);
  SettledListings settled = settle_listings(account, assets, pricing);
  priced.listings = std::move(settled.listings);
  priced.notes.insert(priced.notes.end(), settled.notes.begin(), settled.notes.end());

  const std::set<std::string> frozen(mandate.frozen.begin(), mandate.frozen.end());
  for (const std::string& asset : universe)
    priced.positions.push_back(priced_position(account, asset, pricing, priced, frozen.contains(asset)));
  for (const auto* list : {&account.holdings, &account.open_orders}) {
    for (const Holding& holding : *list) {
      if (const auto i = index_of(universe, holding.asset)) priced.positions[*i].shares += holding.shares;
    }
  }
  const mandate::CostModel costs(mandate, assets);
  for (const Holding& order : account.open_orders) {
    const auto i = index_of(assets, order.asset);
    if (!i) continue;  // A future is not paid for.
    const Listing& listing = priced.listings.at(order.asset);
    if (!order.price) priced.prices[order.asset] = priced_position(account, order.asset, pricing, priced).price;
    const Money worth =
        listing.worth(order.shares, order.price ? listed_price(order, listing) : priced.prices[order.asset]);
    priced.balances.take(worth);
    priced.balances.take(priced.base.in(worth.currency, costs.cost(*i, priced.base.value_of(worth))));
  }
  for (const auto& [asset, shares] : outside.sold) {
    Position position = priced_position(account, asset, pricing, priced);
    position.shares = shares;
    const double cost = costs.cost(index_of(assets, asset).value(), shares * position.share_value);
    priced.liquidation_cost += cost;
    priced.liquidations.push_back({std::move(position), cost});
  }
  add_value(account, priced);
  check_value(priced, account);
  return priced;
}

}  // namespace ballast::trade

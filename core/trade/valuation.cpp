#include "core/trade/valuation.h"

#include <algorithm>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/names.h"
#include "core/base/text.h"
#include "core/mandate/cost_model.h"
#include "core/market/view.h"

namespace ballast::trade {
namespace {

/// Beyond this a double no longer holds an amount to a fraction of a unit.
constexpr double kLargest = 1e15;
/// The share by which a holding's own price may differ from an adjusted close before a split is suspected.
constexpr double kSplitSuspicion = 0.1;

void check_amount(const std::string& field, double value, double least) {
  if (!(value >= least && value <= kLargest)) {
    throw InvalidInput("INVALID_ACCOUNT", "{} is {}; it must be a number from {} to {}", field, value, least, kLargest);
  }
}

void validate(const Account& account) {
  check_amount("cash", account.cash, -kLargest);
  check_amount("deposit", account.deposit, -kLargest);
  check_amount("cash_buffer", account.cash_buffer, 0);
  check_amount("min_trade_value", account.min_trade_value, 0);
  check_amount("lot_shares", account.lot_shares, 0);
  for (const auto& [asset, lot] : account.asset_lot_shares) check_amount("the lot of " + quote(asset), lot, 0);
  for (const auto& [asset, price] : account.quotes) check_amount("the quote for " + quote(asset), price, 1e-9);
  for (const auto* list : {&account.holdings, &account.open_orders}) {
    for (const Holding& holding : *list) {
      check_amount("shares of " + quote(holding.asset), holding.shares, -kLargest);
      if (holding.price) check_amount("the price of " + quote(holding.asset), *holding.price, 1e-9);
    }
  }
}

/// A quote or a lot under a misspelt name would otherwise be passed over without a word.
void check_spelling(const char* what, const std::map<std::string, double>& given,
                    const std::vector<std::string>& universe) {
  std::map<std::string, std::string_view> lacking;
  for (const std::string& asset : universe) {
    if (!given.empty() && !given.contains(asset)) lacking[lowercase(asset)] = asset;
  }
  for (const auto& entry : given) {
    const auto meant = lacking.find(lowercase(entry.first));
    if (meant == lacking.end()) continue;
    throw InvalidInput("INVALID_ACCOUNT", "there is a {} for {}; did you mean {}?", what, quote(entry.first),
                       quote(meant->second));
  }
}

Position priced_position(const Account& account, const std::string& asset, const Pricing& pricing) {
  const auto own_lot = account.asset_lot_shares.find(asset);
  const double lot =
      std::max(own_lot == account.asset_lot_shares.end() ? account.lot_shares : own_lot->second, kFractionalLot);
  if (const auto given = account.quotes.find(asset); given != account.quotes.end()) {
    return {asset, 0, given->second, pricing.as_of, PriceSource::quote, lot};
  }
  const market::SeriesPtr series = pricing.history.find(asset);
  const auto row = series ? series->last_row(pricing.as_of) : std::nullopt;
  if (!row || series->info().kind != market::Kind::asset ||
      !market::fresh(*series, pricing.as_of, pricing.max_age_days)) {
    throw Refused("NO_PRICE", "{} has no fresh price to trade at; give a quote for it", quote(asset));
  }
  if (std::isnan(row->close)) return {asset, 0, row->adjusted, row->date, PriceSource::adjusted_close, lot};
  return {asset, 0, row->close, row->date, PriceSource::close, lot};
}

void check_against_own_price(const Position& position, const Holding& holding) {
  if (position.source == PriceSource::quote || !holding.price) return;
  // A plain close was a real price on its day, so only a gap too wide for a few days' move is suspect.
  const bool adjusted = position.source == PriceSource::adjusted_close;
  if (std::abs(*holding.price / position.price - 1) <= (adjusted ? kSplitSuspicion : 3 * kSplitSuspicion)) return;
  throw Refused(
      "PRICE_MISMATCH",
      "the holdings value {} at {:.6g}, but its stored {} on {} is {:.6g}; it may have split, so give a quote "
      "for it or import newer closes",
      position.asset, *holding.price, adjusted ? "adjusted close" : "close", to_string(position.price_date),
      position.price);
}

void check_may_leave(const Account& account, const mandate::Mandate& mandate, const std::string& asset) {
  if (account.outside == Outside::refuse) {
    throw Refused("HOLDING_OUTSIDE_UNIVERSE",
                  "the account holds {}, which is not among the assets; add it, or say whether to sell or to keep "
                  "such holdings",
                  quote(asset))
        .with("asset", asset)
        .with("field", "outside_holdings");
  }
  if (account.outside == Outside::sell &&
      std::ranges::count(mandate.frozen, asset) + std::ranges::count(mandate.do_not_sell, asset) > 0) {
    throw Refused("INFEASIBLE", "{} is outside the universe and so would be sold, but the mandate forbids that",
                  quote(asset));
  }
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

/// The mandate's costs for assets in or outside the universe.
class CostsByName {
 public:
  CostsByName(const Account& account, const mandate::Mandate& mandate) {
    for (const auto* list : {&account.holdings, &account.open_orders}) {
      for (const Holding& holding : *list) assets_.push_back(holding.asset);
    }
    std::ranges::sort(assets_);
    model_ = mandate::CostModel(mandate, assets_);
  }

  [[nodiscard]] double cost(const std::string& asset, double value) const {
    return model_.cost(index_of(assets_, asset).value(), value);
  }

 private:
  std::vector<std::string> assets_;
  mandate::CostModel model_;
};

/// Adds up the account's value, and notes the prices that the caller might not expect.
void add_value(const Account& account, PricedAccount& priced) {
  std::vector<std::string> adjusted;
  std::vector<std::string> unquoted;
  priced.value = priced.cash - priced.liquidation_cost;
  const auto add = [&](const Position& position) {
    priced.value += position.shares * position.price;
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

}  // namespace

Vector PricedAccount::weights() const {
  Vector result(std::ssize(positions));
  for (Index i = 0; i < result.size(); ++i) result[i] = positions[i].shares * positions[i].price / value;
  return result;
}

double PricedAccount::liquidated_weight() const {
  double total = 0;
  for (const auto& [position, cost] : liquidations) total += position.shares * position.price / value;
  return total;
}

PricedAccount price_account(const Account& account, const std::vector<std::string>& universe,
                            const mandate::Mandate& mandate, const Pricing& pricing) {
  validate(account);
  check_spelling("quote", account.quotes, universe);
  check_spelling("lot", account.asset_lot_shares, universe);
  PricedAccount priced{.cash = account.cash + account.deposit, .min_trade_value = account.min_trade_value};
  for (const std::string& asset : universe) priced.positions.push_back(priced_position(account, asset, pricing));

  const CostsByName costs(account, mandate);
  std::map<std::string, double> outside;
  const auto add = [&](const Holding& holding) {
    const auto i = index_of(universe, holding.asset);
    (i ? priced.positions[*i].shares : outside[holding.asset]) += holding.shares;
    return i;
  };
  for (const Holding& holding : account.holdings) {
    if (const auto i = add(holding)) check_against_own_price(priced.positions[*i], holding);
  }
  for (const Holding& order : account.open_orders) {
    add(order);
    if (!order.price) priced.prices[order.asset] = priced_position(account, order.asset, pricing).price;
    const double value = order.shares * (order.price ? *order.price : priced.prices[order.asset]);
    priced.cash -= value + costs.cost(order.asset, value);
  }

  std::vector<std::string> kept;
  for (const auto& [asset, shares] : outside) {
    if (shares == 0) continue;
    check_may_leave(account, mandate, asset);
    if (account.outside == Outside::keep) {
      kept.push_back(printable(asset));
      priced.kept.push_back({asset, shares});
      continue;
    }
    Position position = priced_position(account, asset, pricing);
    position.shares = shares;
    for (const Holding& holding : account.holdings) {
      if (holding.asset == asset) check_against_own_price(position, holding);
    }
    const double cost = costs.cost(asset, shares * position.price);
    priced.liquidation_cost += cost;
    priced.liquidations.push_back({std::move(position), cost});
  }
  if (!kept.empty())
    priced.notes.push_back("Kept, and left out of the account's value, weights and limits: " + listed(kept) + ".");
  add_value(account, priced);
  check_value(priced, account);
  return priced;
}

}  // namespace ballast::trade

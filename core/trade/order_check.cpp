#include "core/trade/order_check.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/names.h"
#include "core/mandate/final_check.h"
#include "core/market/currencies.h"

namespace ballast::trade {
namespace {

/// Fractional orders are cut to nine decimals.
constexpr double kShareTolerance = 1e-9;
/// A holding's value in its source and here can differ by a currency's or a stock's move, but not by a unit.
constexpr double kLeastUnitError = 30;

/// What a price of one means.
struct Unit {
  std::string currency;
  double worth = 1;  ///< Of one share, in that currency.
};

class Ledger {
 public:
  /// Opens with the holdings, the cash, the deposit and the open orders.
  explicit Ledger(const OrderCheck& check) : check_(check), base_(check.units ? check.units->base : BaseCurrency()) {
    const Account& account = check.account;
    for (const mandate::AssetRule& rule : check.mandate.assets) {
      if (rule.cost_bps) own_cost_bps_[rule.asset] = *rule.cost_bps;
    }
    cash_.add({account.cash + account.deposit, base_.code});
    for (const auto& [currency, amount] : account.cash_by_currency) {
      const PriceUnit unit = parse_price_unit(currency).value_or(PriceUnit{base_.code});
      if (amount != 0) cash_.add({amount * unit.size, base_.code.empty() ? "" : unit.currency});
    }
    const std::set<std::string> futures = futures_of(account);
    for (const Holding& holding : account.holdings) {
      if (holding.instrument == Instrument::inflation_linked_bond && holding.value) indexed_.insert(holding.asset);
      if (!futures.contains(holding.asset)) shares_[holding.asset] += holding.shares;
    }
    for (const Holding& order : account.open_orders) {
      if (!futures.contains(order.asset)) fill(order, order.price ? own_price(order) : price(order.asset));
    }
  }

  [[nodiscard]] double price(const std::string& asset) const {
    const std::optional<Holding> quote = quote_of(check_.account, asset);
    return quote ? own_price(*quote) : check_.prices.at(asset);
  }

  /// What is declared is read afresh, and overrules the listing that the orders were made with.
  [[nodiscard]] Unit unit(const std::string& asset) const {
    if (check_.units == nullptr) return {};
    Listing listing = check_.units->listings.at(asset);
    if (const market::SeriesPtr series = check_.units->history.find(asset)) {
      listing.unit = market::declared_unit(series->info()).value_or(listing.unit);
      if (!indexed_.contains(asset)) listing.multiplier = series->info().multiplier.value_or(listing.multiplier);
    }
    return {listing.unit.currency, listing.unit.size * listing.multiplier};
  }

  /// In the base currency.
  [[nodiscard]] double share_value(const std::string& asset) const {
    const auto [currency, worth] = unit(asset);
    return base_.value_of(Money{price(asset) * worth, currency});
  }

  void fill(const Holding& order, double at_price) {
    const auto own = own_cost_bps_.find(order.asset);
    const double bps = own != own_cost_bps_.end() ? own->second : check_.mandate.cost_bps.value_or(0);
    const auto [currency, worth] = unit(order.asset);
    shares_[order.asset] += order.shares;
    cash_.take({(order.shares + std::abs(order.shares) * bps / 1e4) * at_price * worth, currency});
  }

  void convert(const Conversion& conversion) {
    cash_.take(conversion.from);
    cash_.add(conversion.to);
  }

  [[nodiscard]] double cash() const { return base_.value_of(cash_); }
  [[nodiscard]] const Balances& balances() const { return cash_; }
  [[nodiscard]] const std::map<std::string_view, double>& shares() const { return shares_; }

  /// What is held of each asset of the universe, in the base currency.
  [[nodiscard]] Vector values() const {
    Vector values = Vector::Zero(std::ssize(check_.universe));
    for (const auto& [asset, count] : shares_) {
      if (const auto i = index_of(check_.universe, asset)) values[*i] = count * share_value(check_.universe[*i]);
    }
    return values;
  }

 private:
  [[nodiscard]] double own_price(const Holding& row) const {
    const std::optional<PriceUnit> stated = parse_price_unit(row.currency);
    if (!stated || check_.units == nullptr) return row.price.value();
    return row.price.value() * stated->size / check_.units->listings.at(row.asset).unit.size;
  }

  const OrderCheck& check_;
  BaseCurrency base_;
  std::map<std::string_view, double> own_cost_bps_;
  std::map<std::string_view, double> shares_;
  std::set<std::string_view> indexed_;
  Balances cash_;
};

/// Whether the holding's value in its source is of the size that the ledger gives it, in any unit that it may be in.
bool fits_own_value(const Holding& holding, const Ledger& ledger, const UnitCheck& units) {
  const auto [currency, worth] = ledger.unit(holding.asset);
  const double own = std::abs(holding.shares) * ledger.price(holding.asset) * worth;
  const auto fits = [&](double value) { return std::max(own / value, value / own) < kLeastUnitError; };
  const PriceUnit stated = parse_price_unit(holding.value_currency.empty() ? holding.currency : holding.value_currency)
                               .value_or(PriceUnit{currency});
  const double value = std::abs(holding.value.value());
  if (stated.currency != currency && stated.currency != units.base.code) return true;  // There is no rate for it here.
  return fits(value) || fits(value * stated.size) || fits(value / units.base.rate(currency));
}

/// After the orders are filled. `tolerance` is in the base currency.
void check_units(const OrderCheck& check, Ledger& ledger, double tolerance, std::vector<std::string>& faults) {
  const UnitCheck& units = *check.units;
  for (const Holding& holding : check.account.holdings) {
    // A value of a few cents is mostly rounding.
    const bool comparable = std::abs(holding.value.value_or(0)) >= 1 && holding.shares != 0 &&
                            check.prices.contains(holding.asset) &&
                            !check.account.confirmed_assets.contains(holding.asset);
    if (comparable && !fits_own_value(holding, ledger, units)) faults.push_back("the unit of " + holding.asset);
  }
  for (const Conversion& conversion : units.conversions) ledger.convert(conversion);
  if (!(std::abs(ledger.cash() - units.cash_after) <= tolerance)) faults.emplace_back("the cash that is reported");
  for (const auto& [currency, amount] : ledger.balances().amounts()) {
    const double least = currency == units.base.code ? std::min(ledger.cash(), 0.0) : 0;
    if (units.base.value_of(Money{amount, currency}) < least - tolerance) faults.push_back("the cash in " + currency);
  }
}

/// After the order is filled. One that closes a position is exempt from the board lot and the minimum trade.
void check_dealing_rules(const Account& account, const Ledger& ledger, const Holding& order,
                         std::vector<std::string>& faults) {
  const double size = std::abs(order.shares);
  const double tolerance = kShareTolerance + 1e-12 * size;
  if (std::abs(ledger.shares().at(order.asset)) <= tolerance) return;
  const auto own = account.asset_lot_shares.find(order.asset);
  const double lot = own != account.asset_lot_shares.end() ? own->second : account.lot_shares;
  if (lot > kFractionalLot && std::abs(std::remainder(size, lot)) > tolerance)
    faults.push_back("the board lot of " + order.asset);
  if (size + tolerance + kShareTolerance * lot < account.min_trade_value / ledger.share_value(order.asset))
    faults.push_back("the minimum trade in " + order.asset);
}

}  // namespace

std::vector<std::string> breaches(const OrderCheck& check, std::span<const Holding> orders) {
  const Account& account = check.account;
  Ledger ledger(check);
  std::vector<std::string> faults;
  const auto is_outside = [&](std::string_view asset) { return !index_of(check.universe, asset); };

  // Holdings outside the universe are sold first, and weights are shares of what the account is worth after that.
  double liquidated = 0;
  for (const Holding& order : orders) {
    if (!is_outside(order.asset)) continue;
    if (account.outside != Outside::sell) return {"no order may be in " + order.asset};
    ledger.fill(order, ledger.price(order.asset));
    liquidated -= order.shares * ledger.share_value(order.asset);
  }
  for (const auto& [asset, shares] : ledger.shares()) {
    if (shares != 0 && account.outside != Outside::keep && is_outside(asset))
      faults.push_back("the holding of " + std::string(asset) + " outside the universe");
  }
  const Vector before = ledger.values();
  const double value_before = before.sum() + ledger.cash();

  for (const Holding& order : orders) {
    if (is_outside(order.asset)) continue;
    ledger.fill(order, ledger.price(order.asset));
    check_dealing_rules(account, ledger, order, faults);
  }
  const Vector after = ledger.values();
  const double value_after = after.sum() + ledger.cash();
  // An exchange of less than a millionth is not made.
  if (check.units != nullptr) check_units(check, ledger, mandate::kLimitTolerance * value_before + 1e-5, faults);

  const mandate::Mandate& mandate = check.mandate;
  const bool may_borrow = !mandate.min_cash && mandate.max_net.value_or(check.defaults.max_net) > 1;
  const double cash_needed = mandate.min_cash.value_or(0) * value_after + account.cash_buffer;
  if (!may_borrow && !(ledger.cash() >= cash_needed - mandate::kLimitTolerance * value_after))
    faults.emplace_back("the cash to be kept");
  for (std::string& breach :
       mandate::breaches(mandate, check.defaults,
                         {check.universe, before / value_before, (after - before) / value_before, after / value_after,
                          liquidated / value_before, check.cash_reserve, true},
                         check.risk)) {
    faults.push_back(std::move(breach));
  }
  return faults;
}

}  // namespace ballast::trade

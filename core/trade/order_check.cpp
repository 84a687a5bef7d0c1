#include "core/trade/order_check.h"

#include <algorithm>
#include <cmath>

#include "core/base/names.h"
#include "core/mandate/final_check.h"

namespace ballast::trade {
namespace {

/// Fractional orders are cut to nine decimals.
constexpr double kShareTolerance = 1e-9;

class Ledger {
 public:
  /// Opens with the holdings, the deposit and the open orders.
  explicit Ledger(const OrderCheck& check) : check_(check), cash_(check.account.cash + check.account.deposit) {
    for (const mandate::AssetRule& rule : check.mandate.assets) {
      if (rule.cost_bps) own_cost_bps_[rule.asset] = *rule.cost_bps;
    }
    for (const Holding& holding : check.account.holdings) shares_[holding.asset] += holding.shares;
    for (const Holding& order : check.account.open_orders) fill(order, order.price ? *order.price : price(order.asset));
  }

  [[nodiscard]] double price(const std::string& asset) const {
    const auto quote = check_.account.quotes.find(asset);
    return quote != check_.account.quotes.end() ? quote->second : check_.prices.at(asset);
  }

  void fill(const Holding& order, double at_price) {
    const auto own = own_cost_bps_.find(order.asset);
    const double bps = own != own_cost_bps_.end() ? own->second : check_.mandate.cost_bps.value_or(0);
    shares_[order.asset] += order.shares;
    cash_ -= order.shares * at_price + std::abs(order.shares) * at_price * bps / 1e4;
  }

  [[nodiscard]] double cash() const { return cash_; }
  [[nodiscard]] const std::map<std::string_view, double>& shares() const { return shares_; }

  /// What is held of each asset of the universe, in money.
  [[nodiscard]] Vector values() const {
    Vector values = Vector::Zero(std::ssize(check_.universe));
    for (const auto& [asset, count] : shares_) {
      if (const auto i = index_of(check_.universe, asset)) values[*i] = count * price(check_.universe[*i]);
    }
    return values;
  }

 private:
  const OrderCheck& check_;
  std::map<std::string_view, double> own_cost_bps_;
  std::map<std::string_view, double> shares_;
  double cash_;
};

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
  if (size + tolerance + kShareTolerance * lot < account.min_trade_value / ledger.price(order.asset))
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
    liquidated -= order.shares * ledger.price(order.asset);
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

#pragma once

#include <map>
#include <string>

#include "core/base/currency.h"
#include "core/market/exchange_rate.h"

namespace ballast::trade {

/// An amount in a currency. It has no arithmetic, so unlike amounts cannot be added: Balances keeps them apart, and
/// BaseCurrency turns each into a plain number of its own units.
struct Money {
  double amount = 0;
  std::string currency;  ///< Empty in an account where no currency is known.
};

/// Cash by currency.
class Balances {
 public:
  void add(const Money& money) { amounts_[money.currency] += money.amount; }
  void take(const Money& money) { amounts_[money.currency] -= money.amount; }

  [[nodiscard]] Money of(const std::string& currency) const {
    const auto found = amounts_.find(currency);
    return {found == amounts_.end() ? 0 : found->second, currency};
  }

  [[nodiscard]] const std::map<std::string, double>& amounts() const { return amounts_; }

 private:
  std::map<std::string, double> amounts_;
};

/// An account's base currency, with one day's rate from each of its other currencies.
struct BaseCurrency {
  std::string code;
  std::map<std::string, market::Fixing> fixings;

  [[nodiscard]] double rate(const std::string& currency) const {
    return currency == code ? 1 : fixings.at(currency).rate;
  }

  [[nodiscard]] double value_of(const Money& money) const { return money.amount * rate(money.currency); }

  [[nodiscard]] double value_of(const Balances& balances) const {
    double total = 0;
    for (const auto& [currency, amount] : balances.amounts()) total += value_of(Money{amount, currency});
    return total;
  }

  /// What `value` in the base currency buys of another.
  [[nodiscard]] Money in(const std::string& currency, double value) const { return {value / rate(currency), currency}; }
};

/// What an asset's price means.
struct Listing {
  PriceUnit unit;
  std::string unit_name;  ///< Such as HKD or GBp. Empty if it is not known.
  double multiplier = 1;

  [[nodiscard]] Money worth(double shares, double price) const {
    return {shares * price * multiplier * unit.size, unit.currency};
  }
};

/// An exchange of cash.
struct Conversion {
  Money from;
  Money to;
};

}  // namespace ballast::trade

#include "core/trade/cash.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace ballast::trade {
namespace {

/// An amount below this, in the base currency, is the error of the sums and is not worth an exchange.
constexpr double kDust = 1e-6;

}  // namespace

std::vector<Conversion> cover_shortfalls(Balances& balances, const BaseCurrency& base) {
  std::vector<std::string> currencies;
  for (const auto& entry : balances.amounts()) currencies.push_back(entry.first);
  const auto held = [&](const std::string& currency) { return balances.of(currency); };
  std::ranges::stable_sort(currencies, std::greater(), [&](const std::string& currency) {
    return currency == base.code ? INFINITY : base.value_of(held(currency));
  });

  std::vector<Conversion> conversions;
  const auto convert = [&](const std::string& from, const std::string& to, bool may_borrow) {
    const Money needed{-held(to).amount, to};
    const bool suffices = may_borrow || base.value_of(held(from)) >= base.value_of(needed);
    // Whichever side is used up is given exactly, so that its balance ends at zero.
    const Conversion conversion = suffices ? Conversion{base.in(from, base.value_of(needed)), needed}
                                           : Conversion{held(from), base.in(to, base.value_of(held(from)))};
    if (base.value_of(conversion.to) < kDust) return;
    balances.take(conversion.from);
    balances.add(conversion.to);
    const auto earlier = std::ranges::find_if(
        conversions, [&](const Conversion& one) { return one.from.currency == from && one.to.currency == to; });
    if (earlier == conversions.end()) return conversions.push_back(conversion);
    earlier->from.amount += conversion.from.amount;
    earlier->to.amount += conversion.to.amount;
  };
  // The base currency's own shortfall is met last.
  for (auto to = currencies.rbegin(); to != currencies.rend(); ++to) {
    for (const std::string& from : currencies) {
      if (from != *to) convert(from, *to, false);
    }
    if (*to != base.code) convert(base.code, *to, true);
  }
  return conversions;
}

}  // namespace ballast::trade

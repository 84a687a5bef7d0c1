#include "core/trade/account.h"

#include "core/base/text.h"

namespace ballast::trade {

std::string where(const Holding& holding) {
  // A message travels in gRPC's metadata, which is small. The end of a path is the part that tells.
  constexpr std::size_t kLongest = 200;
  std::size_t start = holding.source.size() > kLongest ? holding.source.size() - kLongest : 0;
  while ((static_cast<unsigned char>(holding.source[start]) & 0xC0) == 0x80) ++start;  // inside a UTF-8 character
  return holding.source.empty() ? "" : printable(holding.source.substr(start)) + ": ";
}

std::vector<Money> stated_cash(const Account& account, const std::string& base) {
  std::vector<Money> cash;
  for (const auto& [currency, amount] : account.cash_by_currency) {
    const PriceUnit unit = parse_price_unit(currency).value_or(PriceUnit{base});
    if (amount != 0) cash.push_back({amount * unit.size, base.empty() ? base : unit.currency});
  }
  return cash;
}

std::optional<Holding> quote_of(const Account& account, const std::string& asset) {
  const auto price = account.quotes.find(asset);
  if (price == account.quotes.end()) return std::nullopt;
  const auto currency = account.quote_currencies.find(asset);
  return Holding{.asset = asset,
                 .price = price->second,
                 .currency = currency == account.quote_currencies.end() ? "" : currency->second};
}

std::set<std::string> futures_of(const Account& account) {
  std::set<std::string> futures;
  for (const auto* list : {&account.holdings, &account.open_orders}) {
    for (const Holding& holding : *list) {
      if (holding.instrument == Instrument::future) futures.insert(holding.asset);
    }
  }
  return futures;
}

}  // namespace ballast::trade

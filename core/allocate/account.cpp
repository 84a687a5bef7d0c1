#include "core/allocate/account.h"

#include <algorithm>
#include <cmath>

#include "core/allocate/limits.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/market/view.h"

namespace ballast::allocate {
namespace {

constexpr double kLargest = 1e15;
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

Line priced_line(const Account& account, const std::string& asset, const Pricing& pricing) {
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

void check_against_own_price(const Line& line, const Holding& holding) {
  if (line.source == PriceSource::quote || !holding.price) return;
  // A plain close was a real price on its day, so only a gap too wide for a few days' move is suspect.
  const bool adjusted = line.source == PriceSource::adjusted_close;
  if (std::abs(*holding.price / line.price - 1) <= (adjusted ? kSplitSuspicion : 3 * kSplitSuspicion)) return;
  throw Refused(
      "PRICE_MISMATCH",
      "the holdings value {} at {:.6g}, but its stored {} on {} is {:.6g}; it may have split, so give a quote "
      "for it or import newer closes",
      line.asset, *holding.price, adjusted ? "adjusted close" : "close", to_string(line.price_date), line.price);
}

void check_may_leave(const Account& account, const Mandate& mandate, const std::string& asset) {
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

void check_worth(const Book& book, const Account& account) {
  if (account.deposit < 0 && book.value < 0) {
    throw Refused("WITHDRAWAL_TOO_LARGE", "the withdrawal of {:.2f} is more than the account's value of {:.2f}",
                  -account.deposit, book.value - account.deposit);
  }
  if (book.value <= account.cash_buffer) {
    throw Refused("NOTHING_TO_INVEST",
                  "the account is worth {:.2f} after deposits and withdrawals, and keeps {:.2f} as "
                  "cash_buffer, so there is nothing to invest",
                  book.value, account.cash_buffer);
  }
}

}  // namespace

double cost_rate(const Mandate& mandate, const std::string& asset) {
  const auto rule = std::ranges::find(mandate.assets, asset, &AssetRule::asset);
  const double general = mandate.cost_bps.value_or(0);
  return (rule == mandate.assets.end() ? general : rule->cost_bps.value_or(general)) / 1e4;
}

Vector Book::weights() const {
  Vector result(std::ssize(lines));
  for (Index i = 0; i < result.size(); ++i) result[i] = lines[i].shares * lines[i].price / value;
  return result;
}

double Book::liquidated_weight() const {
  double total = 0;
  for (const Line& line : liquidated) total += line.shares * line.price / value;
  return total;
}

Book open_book(const Account& account, const std::vector<std::string>& universe, const Mandate& mandate,
               const Pricing& pricing) {
  validate(account);
  check_spelling("quote", account.quotes, universe);
  check_spelling("lot", account.asset_lot_shares, universe);
  Book book{.cash = account.cash + account.deposit, .min_trade_value = account.min_trade_value};
  for (const std::string& asset : universe) book.lines.push_back(priced_line(account, asset, pricing));

  std::map<std::string, double> outside;
  const auto add = [&](const Holding& holding) {
    const auto i = position_of(universe, holding.asset);
    (i ? book.lines[*i].shares : outside[holding.asset]) += holding.shares;
    return i;
  };
  for (const Holding& holding : account.holdings) {
    if (const auto i = add(holding)) check_against_own_price(book.lines[*i], holding);
  }
  for (const Holding& order : account.open_orders) {
    add(order);
    const double value = order.shares * (order.price ? *order.price : priced_line(account, order.asset, pricing).price);
    book.cash -= value + std::abs(value) * cost_rate(mandate, order.asset);
  }

  std::vector<std::string> kept;
  for (const auto& [asset, shares] : outside) {
    if (shares == 0) continue;
    check_may_leave(account, mandate, asset);
    if (account.outside == Outside::keep) {
      kept.push_back(printable(asset));
      continue;
    }
    Line& line = book.liquidated.emplace_back(priced_line(account, asset, pricing));
    line.shares = shares;
    for (const Holding& holding : account.holdings) {
      if (holding.asset == asset) check_against_own_price(line, holding);
    }
    book.liquidation_cost += std::abs(shares) * line.price * cost_rate(mandate, asset);
  }

  std::vector<std::string> adjusted;
  std::vector<std::string> unquoted;
  book.value = book.cash - book.liquidation_cost;
  for (const auto* lines : {&book.lines, &book.liquidated}) {
    for (const Line& line : *lines) {
      book.value += line.shares * line.price;
      if (line.source == PriceSource::adjusted_close) adjusted.push_back(line.asset);
      if (line.source == PriceSource::close && !account.quotes.empty()) unquoted.push_back(line.asset);
    }
  }
  check_worth(book, account);
  if (!kept.empty())
    book.notes.push_back("Kept, and left out of the account's value and weights: " + listed(kept) + ".");
  if (!unquoted.empty())
    book.notes.push_back("Missing from the quotes, and priced at the last close: " + listed(unquoted) + ".");
  if (!adjusted.empty()) {
    book.notes.push_back("Priced at an adjusted close, for want of a quote or a plain close: " + listed(adjusted) +
                         ".");
  }
  return book;
}

}  // namespace ballast::allocate

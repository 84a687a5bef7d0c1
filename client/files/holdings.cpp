#include "client/files/holdings.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <tuple>

#include "core/base/currency.h"
#include "core/base/market_value.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

std::string iso_code(const std::string& unit) {
  return parse_price_unit(unit).value_or(PriceUnit()).currency;
}

/// What an account's rows show about its column of values, which may be in one currency or in each row's own.
struct Currencies {
  std::set<std::string> named;
  std::set<std::string> possible;     ///< Those, the listings' and the base; with an empty one if a value is converted.
  std::set<std::string> unconverted;  ///< Those of the positions whose value follows from their price.
  bool has_values = false;

  Currencies(const std::vector<HoldingsRow>& rows, const std::string& base) {
    bool is_converted = false;
    for (const HoldingsRow& row : rows) {
      named.insert({iso_code(row.currency), iso_code(row.value_currency)});
      if (row.kind != RowKind::position || !row.value) continue;
      has_values = true;
      const std::string own =
          row.currency.empty() ? std::string(currency_of_suffix(row.asset)) : iso_code(row.currency);
      possible.insert(own);
      if (!row.price) continue;
      const bool follows = clean_factor(row.amount, *row.price, row.multiplier.value_or(1), *row.value).has_value();
      if (follows && !own.empty()) unconverted.insert(own);
      is_converted = is_converted || (!follows && row.instrument <= Instrument::share);
    }
    named.erase("");
    possible.insert(named.begin(), named.end());
    possible.insert(iso_code(base));
    if (!is_converted) possible.erase("");
  }

  /// Whether a value that names no currency can only be in that of its row.
  [[nodiscard]] bool leave_only(const std::string& own) const {
    return !has_values || possible.size() == 1 || unconverted.size() > 1 || unconverted.contains(own);
  }
};

/// Whether a cash row's value is its amount. If its units say otherwise, the value must have been converted.
bool is_cash_by_value(const Table& table, const HoldingsRow& row, const Currencies& currencies) {
  if (row.value.value_or(0) == 0 && row.shares.value_or(0) == 0) return row.value.has_value();
  const std::string held = iso_code(row.currency), written = iso_code(row.value_currency);
  // The code of every dollar ends in D.
  const bool is_plainly_own = currencies.leave_only(held) && (!row.has_dollar_sign || held.ends_with('D'));
  const bool may_be_converted = !held.empty() && (written.empty() ? !is_plainly_own : written != held);
  if (row.shares.value_or(0) == 0 && may_be_converted) {
    const std::string other = written.empty() ? "may be in another currency" : "is in " + written;
    table.fail(
        row.row,
        std::format(
            "the cash is held in {0}, but its value {1}; write the {0} balance in the column of shares{2}", held, other,
            written.empty() ? ", or give --column local-value=NAME if each value is in its row's own currency" : ""));
  }
  if (row.shares.value_or(0) == 0) return true;
  if (!row.value || (may_be_converted && !written.empty())) return false;
  // Some brokers round the units to whole ones.
  if (std::abs(*row.shares - *row.value) < 1 || value_agrees(*row.shares, 1, 1, *row.value)) return true;
  if (!may_be_converted && (held.empty() || !written.empty() || currencies.named.size() == 1))
    table.fail(row.row, std::format("the cash is {} units, but its value is {}", *row.shares, *row.value));
  return false;
}

void add_cash(const Table& table, const HoldingsRow& row, const Currencies& currencies, HoldingsFile& holdings) {
  if (!row.shares && !row.value && !row.weight) table.fail(row.row, "the cash row has no amount");
  const bool by_value = !holdings.weights && is_cash_by_value(table, row, currencies);
  const std::string& code = by_value && !row.value_currency.empty() ? row.value_currency : row.currency;
  if (code.empty() && row.has_dollar_sign && currencies.named.size() > currencies.named.count("USD"))
    table.fail(row.row, "the cash is in dollars, beside other currencies; say which dollars, as in Cash USD");
  const PriceUnit unit = parse_price_unit(code).value_or(PriceUnit());
  const double amount = unit.size * (by_value ? *row.value : row.amount);
  holdings.cash[unit.currency] += amount;
  const std::string sum = std::format("{:.12g} {}", amount, unit.currency);
  holdings.notes.push_back(std::format("line {} ({}) is cash: {}", table.line(row.row), row.asset, trim(sum)));
}

/// A line that states all the cash gives it if no row has, and must otherwise agree with the rows.
void add_restated_cash(const Table& table, const HoldingsRow& row, const Currencies& currencies,
                       HoldingsFile& holdings) {
  if (holdings.cash.empty()) add_cash(table, row, currencies, holdings);
  const auto& [currency, amount] = *holdings.cash.begin();
  const bool is_stated = row.kind == RowKind::stated_cash;
  const bool is_comparable =
      holdings.cash.size() == 1 &&
      (currency == iso_code(row.value_currency) || (is_stated && (currency.empty() || row.value_currency.empty())));
  if (is_comparable ? !value_agrees(amount, 1, 1, *row.value) : is_stated)
    table.fail(row.row, "the cash here differs from the sum of the cash by currency; correct it, or take the line out");
}

/// A total that is stated outside the table may be with the cash or without it.
void check_stated_total(const Table& table, const HoldingsRow& total, const Currencies& currencies,
                        HoldingsFile& holdings) {
  double held = 0, cash = 0;
  for (const HoldingsRow& row : holdings.positions) held += row.summand.value_or(NAN);
  for (const auto& [currency, amount] : holdings.cash) cash += amount;
  const bool agrees = value_agrees(1, held + cash, 1, *total.value) || value_agrees(1, held, 1, *total.value);
  if (agrees) return;
  const bool is_one_column = holdings.cash.size() <= 1 && currencies.unconverted.size() <= 1;
  if (!std::isnan(held) && is_one_column)
    table.fail(
        total.row,
        std::format(
            "the total is {:.2f}, but the rows and the cash add up to {:.2f}; a row is missing, repeated or wrong",
            *total.value, held + cash));
  holdings.notes.push_back(
      std::format("line {}: the total was not checked, for want of values in one currency", table.line(total.row)));
}

/// Whether the words are in the name, and are not just the start or the end of longer ones.
bool has_words(const std::string& name, const std::string& words) {
  const auto spaced = [](const std::string& text) {
    std::string result = ' ' + lowercase(text) + ' ';
    std::ranges::replace_if(result, [](char c) { return c == '-' || c == '.' || c == '_' || c == ','; }, ' ');
    return result;
  };
  return spaced(name).find(spaced(words)) != std::string::npos;
}

std::string listed_names(const HoldingsRows& file) {
  const auto names = file.accounts | std::views::keys | std::views::transform(quote);
  return listed({names.begin(), names.end()}, 20);
}

/// The name under which the file has the wanted account's rows. It is empty if the file names no account.
std::string choose_account(const Table& table, const HoldingsRows& file, const std::string& wanted) {
  if (!file.merged_accounts.empty() && wanted != file.merged_accounts)
    table.fail("adds up several accounts; export one, or trade all with --account " + quote(file.merged_accounts));
  if (file.accounts.size() == file.accounts.count("")) return "";
  if (file.accounts.contains("")) table.fail("has rows that name no account, so they may be another one's");
  if (file.accounts.contains(wanted)) return wanted;
  std::vector<std::string> found;
  for (const auto& [name, other] : file.accounts) {
    if (wanted.empty() || has_words(name, wanted) || has_words(other, wanted)) found.push_back(name);
  }
  if (found.size() != 1) table.fail("has the accounts " + listed_names(file) + "; choose one with --account");
  return found[0];
}

HoldingsFile gather(const Table& table, HoldingsRows file, const std::string& wanted, const std::string& base) {
  const std::string account = choose_account(table, file, wanted);
  for (HoldingsRow& row : file.rows) {
    if (row.kind != RowKind::stated_cash && row.kind != RowKind::stated_total) continue;
    if (file.accounts.size() == 1) row.account = account;
    if (row.kind == RowKind::stated_cash && !file.accounts.empty() && !file.accounts.contains(row.account))
      table.fail(row.row, "nothing says which account has this cash; give it a row in the table");
  }
  std::erase_if(file.rows, [&](const HoldingsRow& row) { return row.account != account; });
  // Each kind of row is compared with the kinds that come before it.
  std::ranges::stable_sort(file.rows, {}, &HoldingsRow::kind);
  const Currencies currencies(file.rows, base);
  HoldingsFile holdings{.weights = file.weights, .account = account.empty() ? wanted : account, .date = file.date};
  for (const HoldingsRow& row : file.rows) {
    if (row.kind == RowKind::position) holdings.positions.push_back(row);
    if (row.kind == RowKind::cash) add_cash(table, row, currencies, holdings);
    if (file.weights || !row.value) continue;
    if (row.kind == RowKind::base_cash || row.kind == RowKind::stated_cash)
      add_restated_cash(table, row, currencies, holdings);
    if (row.kind == RowKind::stated_total) check_stated_total(table, row, currencies, holdings);
  }
  holdings.notes.insert(holdings.notes.end(), file.notes.begin(), file.notes.end());
  return holdings;
}

/// A limit order for the same shares as a stop is the other leg of a bracket, and waits for its price just as that
/// does.
void set_brackets_aside(const Table& table, HoldingsRows& file) {
  std::multiset<std::tuple<std::string, std::string, double>> stops;
  for (const HoldingsRow& row : file.rows) {
    if (row.kind == RowKind::conditional) stops.emplace(row.account, row.asset, row.amount);
  }
  for (HoldingsRow& row : file.rows) {
    if (row.kind != RowKind::position || !row.price || !stops.extract({row.account, row.asset, row.amount})) continue;
    row.kind = RowKind::conditional;
    file.notes.push_back(
        std::format("line {} forms a bracket with a stop, and counts for nothing", table.line(row.row)));
  }
}

}  // namespace

HoldingsFile read_holdings(const Table& table, const HoldingsOptions& options) {
  HoldingsRows file = read_holdings_rows(table, Contents::holdings, options.columns);
  check_totals(table, file);
  return gather(table, std::move(file), options.account, options.base_currency);
}

HoldingsFile read_open_orders(const Table& table, const HoldingsOptions& options, const std::string& portfolio) {
  HoldingsRows file = read_holdings_rows(table, Contents::orders, options.columns);
  const bool by_account = portfolio.empty() || (!options.account.empty() && !file.accounts.contains(portfolio));
  const std::string& owner = by_account ? options.account : portfolio;
  if (!owner.empty() && !file.accounts.empty() && !file.accounts.contains(owner) && !file.accounts.contains("")) {
    table.fail(
        std::format("has the orders of {}, not of {}; give this portfolio's own, or name its account with "
                    "--account",
                    listed_names(file), quote(owner)));
  }
  set_brackets_aside(table, file);
  return gather(table, std::move(file), owner, "");
}

}  // namespace ballast::files

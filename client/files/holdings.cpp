#include "client/files/holdings.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "core/base/currency.h"
#include "core/base/market_value.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// Whether a cash row's value is its amount. If its units say otherwise, the value must have been converted.
bool is_cash_by_value(const Table& table, const HoldingsRow& row, const std::set<std::string>& currencies) {
  if (!row.value || !row.shares || row.shares == 0) return row.value.has_value();
  // Some brokers round the units to whole ones.
  if (std::abs(*row.shares - *row.value) < 1 || value_agrees(*row.shares, 1, 1, *row.value)) return true;
  const bool may_be_converted = row.value_currency.empty() ? currencies.size() > 1 : row.value_currency != row.currency;
  if (row.currency.empty() || !may_be_converted)
    table.fail(row.row, std::format("the cash is {} units, but its value is {}", *row.shares, *row.value));
  return false;
}

/// `currencies` are those that the account's rows name.
void add_cash(const Table& table, const HoldingsRow& row, const std::set<std::string>& currencies,
              HoldingsFile& holdings) {
  if (!row.shares && !row.value && !row.weight) table.fail(row.row, "the cash row has no amount");
  const bool by_value = !holdings.weights && is_cash_by_value(table, row, currencies);
  const std::string& code = by_value && !row.value_currency.empty() ? row.value_currency : row.currency;
  if (code.empty() && row.has_dollar_sign && currencies.size() > currencies.count("USD"))
    table.fail(row.row, "the cash is in dollars, beside other currencies; say which dollars, as in Cash USD");
  const PriceUnit unit = parse_price_unit(code).value_or(PriceUnit());
  const double amount = unit.size * (by_value ? *row.value : row.amount);
  holdings.cash[unit.currency] += amount;
  const std::string sum = std::format("{:.12g} {}", amount, unit.currency);
  holdings.notes.push_back(std::format("line {} ({}) is cash: {}", table.line(row.row), row.asset, trim(sum)));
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

HoldingsFile gather(const Table& table, HoldingsRows file, const std::string& wanted) {
  const std::string account = choose_account(table, file, wanted);
  std::erase_if(file.rows, [&](const HoldingsRow& row) { return row.account != account; });
  std::set<std::string> currencies;
  for (const HoldingsRow& row : file.rows) currencies.insert({row.currency, row.value_currency});
  currencies.erase("");

  HoldingsFile holdings{.weights = file.weights, .account = account.empty() ? wanted : account, .date = file.date};
  for (const HoldingsRow& row : file.rows) {
    if (row.kind == RowKind::position) holdings.positions.push_back(row);
    if (row.kind == RowKind::cash) add_cash(table, row, currencies, holdings);
  }
  const auto base_cash = std::ranges::find(file.rows, RowKind::base_cash, &HoldingsRow::kind);
  const bool has_base = base_cash != file.rows.end() && base_cash->value;
  if (has_base && holdings.cash.empty()) add_cash(table, *base_cash, currencies, holdings);
  const bool is_all_base = has_base && holdings.cash.size() == 1 && holdings.cash.contains(base_cash->currency);
  if (is_all_base && !value_agrees(holdings.cash.begin()->second, 1, 1, *base_cash->value))
    table.fail(base_cash->row, "the cash here differs from the sum of the cash by currency");
  holdings.notes.insert(holdings.notes.end(), file.notes.begin(), file.notes.end());
  return holdings;
}

}  // namespace

HoldingsFile read_holdings(const Table& table, const HoldingsOptions& options) {
  HoldingsRows file = read_holdings_rows(table, Contents::holdings, options.columns);
  check_totals(table, file);
  return gather(table, std::move(file), options.account);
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
  return gather(table, std::move(file), owner);
}

}  // namespace ballast::files

#include <algorithm>
#include <cmath>
#include <set>

#include "client/files/holdings.h"
#include "core/base/currency.h"
#include "core/base/market_value.h"

namespace ballast::files {
namespace {

/// Rows that a total may stand for.
struct Sum {
  double all = 0, cash = 0, accrued = 0;
  std::set<std::string> currencies;  ///< With an empty one for amounts that name none.
  std::set<std::string> certain;     ///< Those of cash, and those in which a value follows from its price.

  void add(const HoldingsRow& row, double amount, const std::string& currency) {
    all += amount;
    cash += row.kind == RowKind::cash && !row.summand ? amount : 0;
    accrued += row.accrued.value_or(0);
    currencies.insert(currency);
    if (!currency.empty() && amount != 0 && (row.price || row.kind == RowKind::cash)) certain.insert(currency);
  }

  /// A total may leave out cash that is written among the shares, or add the accrued interest.
  [[nodiscard]] double distance(double total) const {
    return std::min({std::abs(all - total), std::abs(all - cash - total), std::abs(all + accrued - total)});
  }

  [[nodiscard]] bool is_in(const std::string& currency) const {
    std::set<std::string> named = currencies;
    named.insert(currency);
    return named.size() - named.count("") <= 1;
  }
};

/// A value that does not follow from its price has been converted, so it is not in the row's own currency.
std::string summand_currency(const HoldingsRow& row) {
  const std::optional<double> price = row.kind == RowKind::cash ? 1.0 : row.price;
  const bool is_converted =
      row.shares && row.value && price && !clean_factor(row.amount, *price, row.multiplier.value_or(1), *row.value);
  const bool is_local = row.summand_currency.empty() && !is_converted;
  return parse_price_unit(is_local ? row.currency : row.summand_currency).value_or(PriceUnit()).currency;
}

void check_lots(const Table& table, std::vector<HoldingsRow>& rows) {
  constexpr double kRounding = 0.01;  // Each lot is rounded to a thousandth of a share, or finer.
  std::map<std::pair<std::string, std::string>, double> positions, lots;
  for (const HoldingsRow& row : rows) {
    if (row.kind == RowKind::position || row.kind == RowKind::cash) positions[{row.account, row.asset}] += row.amount;
    if (row.kind == RowKind::lot) lots[{row.account, row.asset}] += row.amount;
  }
  for (HoldingsRow& row : rows) {
    if (row.kind != RowKind::lot) continue;
    const double sum = lots.at({row.account, row.asset});
    const auto position = positions.find({row.account, row.asset});
    if (position == positions.end()) row.kind = RowKind::position;
    if (position == positions.end() || std::abs(sum - position->second) <= kRounding) continue;
    table.fail(row.row, std::format("the lots add up to {:.10g} shares, but their row has {}", sum, position->second));
  }
}

}  // namespace

void check_totals(const Table& table, HoldingsRows& file) {
  check_lots(table, file.rows);
  // Without values, a total is one of shares or weights. Cash may be written among the shares in either case.
  const bool has_values = std::ranges::any_of(file.rows, [](const auto& row) { return row.summand.has_value(); });
  Sum group, whole;
  std::map<std::string, Sum> accounts;
  std::map<std::pair<std::size_t, std::string>, Sum> subtotals;  // By header and currency.
  std::string account, restatable;  // The latter is the currency of the last total, if it had rows of its own.
  for (const HoldingsRow& row : file.rows) {
    const bool by_amount =
        has_values ? row.kind == RowKind::cash && row.shares && !row.summand : row.shares || row.weight;
    if (row.kind == RowKind::lot || (!by_amount && !row.summand)) continue;
    const double amount = by_amount ? row.amount : *row.summand;
    const std::string currency = has_values ? summand_currency(row) : "";
    if (row.kind != RowKind::total) {
      account = row.account;
      for (Sum* sum : {&group, &accounts[account], &whole}) sum->add(row, amount, currency);
      continue;
    }
    const bool has_rows = !group.currencies.empty();
    Sum& earlier = subtotals[{row.header, currency}];
    const auto distance = [&](const Sum* sum) { return sum->distance(amount); };
    const Sum* const nearest = std::ranges::min({&group, &accounts[account], &whole, &earlier}, {}, distance);
    const double rounding = 0.005 + 1e-5 * std::abs(amount);  // Far more than rows that are rounded to cents leave.
    if (nearest->certain.size() > 1 && std::abs(nearest->all - amount) <= rounding)
      table.fail(row.row, "the total adds up amounts in different currencies, so some are not in the one they name");
    // Interactive Brokers follows a total with the same one in the base currency.
    const bool restates = !has_rows && !restatable.empty() && restatable != currency;
    const bool needs_rates = has_rows ? !group.is_in(currency) : currency.empty() && !whole.is_in(currency);
    std::string problem = std::format("the total is {:.2f}, but its rows add up to {:.2f}", amount, nearest->all);
    if (!restates && !needs_rates && !value_agrees(1, amount + distance(nearest), 1, amount))
      table.fail(row.row, problem + "; a row is missing, repeated or wrong");
    if (needs_rates) problem = "the total is over several currencies, and was not checked";
    if (!restates && distance(nearest) > rounding)
      file.notes.push_back(std::format("line {}: {}", table.line(row.row), problem));
    if (has_rows || restates) earlier.add(row, amount, currency);
    restatable = has_rows ? currency : "";
    group = {};
  }
}

}  // namespace ballast::files

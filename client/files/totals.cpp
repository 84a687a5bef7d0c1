#include "client/files/totals.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/currency.h"
#include "core/base/market_value.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// Rows that a total may stand for.
struct Sum {
  double all = 0, cash = 0, accrued = 0;
  std::set<std::string> currencies;  ///< With an empty one for amounts that name none.

  void add(const HoldingsRow& row, double amount, const std::string& currency) {
    all += amount;
    cash += row.kind == RowKind::cash ? amount : 0;
    accrued += row.accrued.value_or(0);
    currencies.insert(currency);
  }

  /// A total may leave out the cash, or add the accrued interest.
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

class TotalsCheck {
 public:
  TotalsCheck(const Table& table, std::vector<std::string>& notes) : table_(table), notes_(notes) {}

  void add(const HoldingsRow& row, double amount, const std::string& currency) {
    account_ = row.account;
    for (Sum* sum : {&group_, &accounts_[account_], &file_}) sum->add(row, amount, currency);
  }

  void compare(const HoldingsRow& row, double total, const std::string& currency) {
    const bool has_rows = !group_.currencies.empty();
    Sum& subtotals = subtotals_[{row.header, currency}];
    const Sum* const nearest = std::ranges::min({&group_, &accounts_[account_], &file_, &subtotals}, {},
                                                [&](const Sum* sum) { return sum->distance(total); });
    const double miss = nearest->distance(total);
    // Interactive Brokers follows a total with the same one in the base currency.
    const bool restates = !has_rows && !restatable_.empty() && restatable_ != currency;
    // Each row is rounded to a cent, which leaves a sum far nearer than a hundred-thousandth.
    if (!restates && miss > 0.005 + 1e-5 * std::abs(total)) {
      const bool needs_rates = has_rows ? !group_.is_in(currency) : currency.empty() && !file_.is_in(currency);
      const std::string problem =
          needs_rates ? "the total is over several currencies, and was not checked"
                      : std::format("the total is {:.2f}, but its rows add up to {:.2f}", total, nearest->all);
      if (!needs_rates && !value_agrees(1, total + miss, 1, total))
        table_.fail(row.row, problem + "; a row is missing, repeated or wrong");
      notes_.push_back(std::format("line {}: {}", table_.line(row.row), problem));
    }
    if (has_rows || restates) subtotals.add(row, total, currency);
    restatable_ = has_rows ? currency : "";
    group_ = {};
  }

 private:
  const Table& table_;
  std::vector<std::string>& notes_;
  Sum group_, file_;
  std::map<std::string, Sum> accounts_;
  std::map<std::pair<std::size_t, std::string>, Sum> subtotals_;  // By header and currency.
  std::string account_;
  std::string restatable_;  // The currency of the last total, if it had rows of its own.
};

void check_lots(const Table& table, std::vector<HoldingsRow>& rows) {
  constexpr double kRounding = 0.01;  // Each lot is rounded to a thousandth of a share, or finer.
  std::map<std::pair<std::string, std::string>, double> positions, lots;
  for (const HoldingsRow& row : rows) {
    if (row.kind == RowKind::position || row.kind == RowKind::cash) positions[{row.account, row.asset}] += row.amount;
    if (row.kind == RowKind::lot) lots[{row.account, row.asset}] += row.amount;
  }
  for (HoldingsRow& row : rows) {
    if (row.kind != RowKind::lot) continue;
    const auto position = positions.find({row.account, row.asset});
    const double sum = lots.at({row.account, row.asset});
    if (position == positions.end()) {
      row.kind = RowKind::position;
    } else if (std::abs(sum - position->second) > kRounding) {
      table.fail(row.row, std::format("the lots of {} add up to {:.10g} shares, but its own row has {:.10g}",
                                      quote(row.asset), sum, position->second));
    }
  }
}

}  // namespace

void check_totals(const Table& table, HoldingsRows& file) {
  check_lots(table, file.rows);
  // Without values, a total is one of shares or weights.
  const bool has_values =
      std::ranges::any_of(file.rows, [](const HoldingsRow& row) { return row.summand.has_value(); });
  TotalsCheck check(table, file.notes);
  for (const HoldingsRow& row : file.rows) {
    // Cash may be written among the shares alone.
    const bool is_bare_cash = row.kind == RowKind::cash && row.shares && !row.summand;
    const bool by_amount = has_values ? is_bare_cash : row.shares || row.weight;
    if (row.kind == RowKind::lot || (!by_amount && !row.summand)) continue;
    const double amount = by_amount ? row.amount : *row.summand;
    const std::string currency = has_values ? summand_currency(row) : "";
    row.kind == RowKind::total ? check.compare(row, amount, currency) : check.add(row, amount, currency);
  }
}

}  // namespace ballast::files

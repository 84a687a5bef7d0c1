#include "client/files/holdings.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

using Column = std::optional<std::size_t>;

struct Columns {
  Column asset;
  Column shares;
  Column weight;
  Column price;
  Column value;
  Column account;
  Column description;
  Column side;
  std::size_t width = 2;
  bool percent = false;  // Whether the weights' heading says that they are percentages.

  [[nodiscard]] bool list_positions() const { return asset && (shares || weight); }
};

Columns columns_of(const std::vector<std::string>& headings) {
  Columns columns{
      .asset = find_asset_column(headings),
      .shares = find_column(headings, {"shares", "quantity", "qty", "units", "position", "numberofshares", "sharesheld",
                                       "stck", "anzahl"}),
      .weight = find_column(headings, {"weight", "weights", "allocation", "percent", "percentofaccount"}),
      .price = find_column(headings, {"price", "lastprice", "shareprice", "marketprice", "currentprice", "closeprice",
                                      "markprice", "last", "kurs"}),
      .value = find_column(headings, {"currentvalue", "totalvalue", "marketvalue", "mktval", "value", "positionvalue"}),
      .account = find_column(headings, {"accountnumber", "account", "accountid", "accountname"}),
      .description = find_column(headings, {"description", "investmentname", "securityname", "name"}),
      .side = find_column(headings, {"side"}),
      .width = headings.size()};
  if (columns.weight)
    columns.percent = headings[*columns.weight].find('%') != std::string::npos ||
                      heading_key(headings[*columns.weight]).starts_with("percent");
  // A list of transactions has symbols and shares too.
  if (find_column(headings, {"tradedate", "settlementdate", "transactiontype", "rundate"})) columns.asset.reset();
  return columns;
}

/// Whether the row is the header of a section that lists no positions, such as one of transactions.
bool is_other_header(const std::vector<std::string>& cells) {
  return cells.size() > 2 && std::ranges::none_of(cells, is_number) &&
         find_column(cells, {"symbol", "ticker", "date", "tradedate", "accountnumber", "account", "amount"});
}

/// Reads a file that may have several sections, each under its own header, and gathers the positions by account.
class HoldingsReader {
 public:
  explicit HoldingsReader(const Table& table) : table_(table) {}

  std::map<std::string, HoldingsFile> read() {
    std::size_t row = 0;
    while (row < table_.rows() && !columns_of(table_.cells(row)).list_positions()) ++row;
    if (row < table_.rows()) {
      if (row > 0)
        notes_.push_back(std::format("skipped {} above the header", row == 1 ? "1 row" : std::format("{} rows", row)));
    } else if (const auto first = table_.cells(0); first.size() == 2 && is_number(first[1]) && !is_number(first[0])) {
      row = 0;
      begin_section({.asset = 0, .shares = 1}, 0);
    } else {
      throw InvalidInput("INVALID_FILE",
                         "{}: no header names both the assets and their shares or weights; start with asset,shares",
                         table_.name());
    }
    for (; row < table_.rows(); ++row) read_row(row);
    if (!skipped_.empty()) notes_.push_back("skipped as text, totals or another section: line " + listed(skipped_, 6));
    if (accounts_.empty()) accounts_[""].weights = false;
    for (auto& [name, file] : accounts_) file.notes.insert(file.notes.end(), notes_.begin(), notes_.end());
    return std::move(accounts_);
  }

 private:
  void begin_section(const Columns& columns, std::size_t first_row) {
    columns_ = columns;
    std::vector<std::size_t> numeric;
    for (const Column column : {columns.shares, columns.weight, columns.price, columns.value}) {
      if (column) numeric.push_back(*column);
    }
    if (!mark_) mark_ = find_decimal_mark(table_, first_row, numeric);
  }

  [[nodiscard]] std::string_view cell(Column column) const { return column ? cells_[*column] : std::string_view(); }

  [[nodiscard]] std::optional<double> number(std::size_t row, Column column) const {
    std::string_view text = cell(column);
    if (is_missing(text)) return std::nullopt;
    const bool has_percent_sign = column == columns_.weight && text.ends_with('%');
    if (has_percent_sign) text.remove_suffix(1);
    const auto value = parse_number(text, mark_.value_or('.'));
    if (!value) table_.fail(row, std::format("{} is not a number", quote(cell(column))));
    return has_percent_sign || (column == columns_.weight && columns_.percent) ? *value / 100 : *value;
  }

  /// CASH and USD are tickers too, so a row with a price of its own is never cash.
  [[nodiscard]] bool is_cash(std::optional<double> price) const {
    if (price && *price != 1) return false;
    const std::string symbol = heading_key(cell(columns_.asset));
    const std::string description = heading_key(cell(columns_.description));
    const bool described =
        description.find("moneymarket") != std::string::npos || (symbol.empty() && description.starts_with("cash"));
    const bool labelled = symbol.starts_with("cash") && cell(columns_.asset).find(' ') != std::string_view::npos;
    const bool starred = cell(columns_.asset).ends_with("**") &&
                         (price || is_missing(cell(columns_.shares)));  // Brokers mark a sweep fund so.
    return described || labelled || starred || symbol == "cash" || symbol == "pendingactivity";
  }

  /// Whether the row is a total, or a disclaimer, which has words and no numbers.
  [[nodiscard]] bool is_free_text() const {
    const std::string_view label = cell(columns_.asset).empty() ? cells_[0] : cell(columns_.asset);
    const std::string key = heading_key(label);
    if (key == "total" || key == "totals" || key == "accounttotal" || key == "grandtotal" || key == "subtotal" ||
        key == "positionstotal")
      return true;
    const bool has_numbers =
        std::ranges::any_of(std::array{columns_.shares, columns_.weight, columns_.value}, [&](Column column) {
          return is_number(cell(column)) || (!cell(column).empty() && cell(column).find(' ') == std::string_view::npos);
        });
    const bool has_symbol = !cell(columns_.asset).empty() && cell(columns_.asset).find(' ') == std::string_view::npos;
    // An order starts with its portfolio's name, which may be "#1".
    const bool is_order = columns_.side && columns_.account == 0U && has_numbers;
    return (cells_[0].starts_with('#') && !is_order) ||
           (!has_numbers && !has_symbol && std::ranges::count(cells_[0], ' ') >= 2);
  }

  void read_row(std::size_t row) {
    table_.read(row, cells_);
    const std::vector<std::string> copy = cells_.copy();
    if (const Columns found = columns_of(copy); found.list_positions()) {
      if (columns_.list_positions() && !found.account && !accounts_.empty()) {
        table_.fail(row,
                    "a second list of positions starts here, and no column tells the accounts apart; keep one account "
                    "in the file");
      }
      begin_section(found, row + 1);
      return;
    }
    if (is_other_header(copy) && !is_free_text()) columns_ = {};
    if (!columns_.list_positions() || is_free_text()) {
      skipped_.push_back(std::to_string(table_.line(row)));
      return;
    }
    if (cells_.size() > columns_.width)
      table_.fail(row, "the row has more cells than the header; is a comma in a number unquoted?");
    add(row, accounts_[table_.name_in(row, cell(columns_.account))]);
  }

  void add(std::size_t row, HoldingsFile& file) {
    file.weights = !columns_.shares;
    std::optional<double> amount = number(row, columns_.shares ? columns_.shares : columns_.weight);
    const std::optional<double> price = number(row, columns_.price);
    // A bond often has no symbol. Under its name it can still be kept, or quoted and sold.
    const std::string asset =
        table_.name_in(row, cell(cell(columns_.asset).empty() ? columns_.description : columns_.asset));
    if (is_cash(price)) {
      const std::optional<double> value =
          file.weights || !number(row, columns_.value) ? amount : number(row, columns_.value);
      if (!value) table_.fail(row, "the cash row has no amount");
      file.cash = file.cash.value_or(0) + *value;
      file.notes.push_back(std::format("line {} ({}) is cash: {}", table_.line(row), printable(asset), *value));
      return;
    }
    if (is_missing(asset) && asset.size() != 2)
      table_.fail(row, "the position has no symbol; give it one, or take the row out");
    if (!amount)
      table_.fail(row, std::format("{} has no {}", quote(asset), file.weights ? "weight" : "number of shares"));
    const std::string side = lowercase(cell(columns_.side));
    if (side == "sell" || side == "short") {
      amount = -std::abs(*amount);
    } else if (!side.empty() && side != "buy" && side != "long") {
      table_.fail(row, std::format("the side is {}; it must be buy or sell", quote(side)));
    }
    file.positions.push_back({asset, *amount, price > 0 ? price : std::nullopt});
  }

  const Table& table_;
  Columns columns_;
  std::optional<char> mark_;
  CsvRow cells_;
  std::map<std::string, HoldingsFile> accounts_;
  std::vector<std::string> notes_;
  std::vector<std::string> skipped_;
};

std::string listed_names(const std::map<std::string, HoldingsFile>& accounts) {
  std::vector<std::string> names;
  names.reserve(accounts.size());
  for (const auto& entry : accounts) names.push_back(quote(entry.first));
  return listed(names, 20);
}

HoldingsFile choose_account(const Table& table, std::map<std::string, HoldingsFile> accounts,
                            const std::string& account) {
  const bool unnamed = accounts.size() == 1 && accounts.contains("");
  const auto chosen = (account.empty() && accounts.size() == 1) || unnamed ? accounts.begin() : accounts.find(account);
  if (chosen == accounts.end() || (chosen->first.empty() && !unnamed)) {
    throw InvalidInput("INVALID_FILE", "{} has the accounts {}; choose one with --account", table.name(),
                       listed_names(accounts));
  }
  if (!unnamed && accounts.contains(""))
    throw InvalidInput("INVALID_FILE", "{}: some rows name no account, so they may belong to another one",
                       table.name());
  chosen->second.account = unnamed ? account : chosen->first;
  return std::move(chosen->second);
}

}  // namespace

HoldingsFile read_holdings(const Table& table, const std::string& account) {
  return choose_account(table, HoldingsReader(table).read(), account);
}

HoldingsFile read_open_orders(const Table& table, const std::string& account, const std::string& portfolio) {
  std::map<std::string, HoldingsFile> accounts = HoldingsReader(table).read();
  const bool by_account = portfolio.empty() || (!account.empty() && !accounts.contains(portfolio));
  const std::string& owner = by_account ? account : portfolio;
  if (!owner.empty() && !accounts.contains(owner) && !accounts.contains("")) {
    throw InvalidInput(
        "INVALID_FILE",
        "{} has the orders of {}, not of {}; give this portfolio's own, or name its account with --account",
        table.name(), listed_names(accounts), quote(owner));
  }
  return choose_account(table, std::move(accounts), owner);
}

}  // namespace ballast::files

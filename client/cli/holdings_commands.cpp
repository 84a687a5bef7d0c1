#include <array>
#include <iostream>

#include <nlohmann/json.hpp>

#include "client/cli/account_options.h"
#include "client/cli/output.h"
#include "client/files/holdings.h"
#include "core/base/market_value.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using files::HoldingsRow;
using files::Instrument;

std::string instrument_name(Instrument instrument) {
  constexpr std::array kNames = {"", "share", "bond", "inflation-linked bond", "option", "future"};
  return kNames.at(static_cast<std::size_t>(instrument));
}

/// The rows whose value does not follow from their price. Only the server, which has the stored multipliers and
/// exchange rates, can tell that one is wrong.
std::vector<std::string> find_disagreements(const files::Table& table, const files::HoldingsFile& file) {
  std::vector<std::string> found;
  for (const HoldingsRow& row : file.positions) {
    const bool keeps_value =
        row.instrument == Instrument::future || row.instrument == Instrument::inflation_linked_bond;
    const bool is_converted =
        !row.currency.empty() && !row.value_currency.empty() && row.currency != row.value_currency;
    if (file.weights || !row.price || !row.value || keeps_value || is_converted) continue;
    const double multiplier = row.multiplier.value_or(1);
    if (clean_factor(row.amount, *row.price, multiplier, *row.value)) continue;
    found.push_back(std::format(
        "line {}: the shares of {} come to {:.2f} at their price, but their value is {:.2f}; a rebalance refuses that "
        "unless a stored multiplier or exchange rate explains it",
        table.line(row.row), quote(row.asset), row.amount * *row.price * multiplier, *row.value));
  }
  return found;
}

void print_json(const files::Table& table, const files::HoldingsFile& file, const std::vector<std::string>& warnings) {
  using Json = nlohmann::ordered_json;
  Json json = {
      {"account", file.account}, {"date", file.date ? to_string(*file.date) : ""}, {"holdings", Json::array()}};
  for (const HoldingsRow& row : file.positions) {
    Json holding = {{"asset", row.asset}, {file.weights ? "weight" : "shares", row.amount}};
    if (row.price) holding["price"] = *row.price;
    if (!row.currency.empty()) holding["currency"] = row.currency;
    if (row.multiplier) holding["multiplier"] = *row.multiplier;
    if (row.value) holding["value"] = *row.value;
    if (!row.value_currency.empty()) holding["value_currency"] = row.value_currency;
    if (row.instrument != Instrument::unspecified) holding["instrument"] = instrument_name(row.instrument);
    holding["line"] = table.line(row.row);
    json["holdings"].push_back(std::move(holding));
  }
  // Cash in several currencies has no one amount.
  json["cash"] = file.cash.size() > 1 ? Json() : Json(file.cash.empty() ? 0.0 : file.cash.begin()->second);
  json["cash_by_currency"] = file.cash;
  json["warnings"] = warnings;
  json["notes"] = file.notes;
  std::cout << json.dump(1, ' ', false, Json::error_handler_t::replace) << '\n';
}

void print_positions(const files::Table& table, const files::HoldingsFile& file) {
  const auto plain = [](std::optional<double> number) { return number ? as_plain(*number) : ""; };
  Rows rows = {{"asset", file.weights ? "weight" : "shares", "price", "currency", "multiplier", "value", "in",
                "instrument", "line"}};
  for (const HoldingsRow& row : file.positions) {
    rows.push_back({row.asset, file.weights ? as_percent(row.amount, 2) : as_plain(row.amount), plain(row.price),
                    row.currency, plain(row.multiplier), fixed_if(row.value.has_value(), row.value.value_or(0)),
                    row.value_currency, instrument_name(row.instrument), std::to_string(table.line(row.row))});
  }
  for (std::size_t column = rows[0].size(); column-- > 2;) {
    if (std::any_of(rows.begin() + 1, rows.end(), [&](const auto& row) { return !row[column].empty(); })) continue;
    for (auto& row : rows) row.erase(row.begin() + static_cast<std::ptrdiff_t>(column));
  }
  print_table(rows);
}

class ShowHoldings final : public Command {
  std::vector<Option> options() override {
    return {{"file", &path_, "A file of asset,shares or asset,weight, or a broker's export", kRequired},
            {"--account", &account_, "Which account of the file"},
            column_option(&columns_)};
  }

  void run(const GlobalOptions& globals) override {
    const files::Table table = files::read_table(path_);
    const files::HoldingsFile file =
        files::read_holdings(table, {account_, parse_column_choices("--column", columns_)});
    const std::vector<std::string> warnings = find_disagreements(table, file);
    if (globals.json) {
      print_json(table, file, warnings);
      return;
    }
    print_positions(table, file);
    print_line("");
    if (!file.account.empty()) print_fact("account", file.account);
    if (file.date) print_fact("date", to_string(*file.date));
    if (file.cash.empty()) print_fact("cash", "none");
    for (const auto& [currency, amount] : file.cash)
      print_fact("cash", file.weights ? as_percent(amount, 2) : std::string(trim(as_fixed(amount) + " " + currency)));
    for (const std::string& note : file.notes) print_line("Note: " + note);
    for (const std::string& warning : warnings) print_line("Warning: " + warning);
  }

  std::string path_, account_;
  std::vector<std::string> columns_;
};

}  // namespace

std::vector<CommandEntry> holdings_commands() {
  return {{"holdings", "Read a file of holdings"},
          entry<ShowHoldings>("holdings show", "Print what is read from a file, and what is skipped; needs no server")};
}

}  // namespace ballast::cli

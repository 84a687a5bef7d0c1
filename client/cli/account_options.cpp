#include "client/cli/account_options.h"

#include <algorithm>

#include "client/cli/orders_file.h"
#include "client/cli/output.h"
#include "client/files/holdings.h"
#include "client/files/request_tables.h"
#include "core/base/date.h"
#include "core/base/text.h"

namespace ballast::cli {

static_assert(static_cast<int>(files::Instrument::future) == v1::INSTRUMENT_FUTURE);

std::vector<Option> AccountOptions::options() {
  return {input_file("--holdings", &holdings_, "A file of asset,shares or asset,weight, or a broker's export"),
          {"--account", &name_, "Which account of that file"},
          column_option(&columns_),
          {"--rename", &renames_, "OLD=NEW,...: the stored names of the files' assets, as in VOD=VOD.L"},
          {"--holdings-date", &date_, "YYYY-MM-DD: when the share counts were true, if the file does not say"},
          {"--confirm", &confirmed_, "A,B,...: assets whose share counts and prices you have checked"},
          {"--cash", &cash_, "Cash in the account, if the holdings file has none"},
          {"--cash-currency", &cash_currency_, "The currency of --cash, or of the file's cash if it names none"},
          {"--deposit", &deposit_, "Money arriving"},
          {"--withdraw", &withdrawal_, "Money leaving"},
          input_file("--open-orders", &open_orders_, "A file of orders still working, such as an earlier --orders"),
          {"--order-column", &order_columns_, "As --column, for that file"},
          input_file("--quotes", &quotes_, "A file of asset,price or asset,bid,ask to trade at"),
          {"--fractional", &fractional_, "Allow fractional shares"},
          input_file("--lots", &lots_, "A file of asset,lot: each board lot in shares; 0 is fractional"),
          {"--min-trade", &min_trade_, "The value of the smallest order"},
          {"--cash-buffer", &cash_buffer_, "Money to leave in cash"},
          {"--outside", &outside_, "What to do with holdings that are not among --assets", false, {"sell", "keep"}}};
}

void AccountOptions::read_renames() {
  for (const std::string& list : renames_) {
    for (const std::string& piece : split(list, ',')) {
      // A stored name may have an equals sign of its own, as GC=F has.
      const std::size_t sign = piece.find('=');
      if (sign == std::string::npos || sign == 0 || sign + 1 == piece.size())
        throw InvalidInput("INVALID_ARGUMENT", "--rename: {} is not OLD=NEW, as in VOD=VOD.L", quote(piece));
      if (!stored_names_.emplace(trim(piece.substr(0, sign)), trim(piece.substr(sign + 1))).second)
        throw InvalidInput("INVALID_ARGUMENT", "--rename: {} renames an asset a second time", quote(piece));
    }
  }
}

std::string AccountOptions::stored_name(const std::string& name) {
  if (const auto renamed = stored_names_.find(name); renamed != stored_names_.end()) return renamed->second;
  names_read_.insert(name);
  return name;
}

void AccountOptions::add_holdings(google::protobuf::RepeatedPtrField<v1::Holding>& list, const files::Table& table,
                                  const files::HoldingsFile& file) {
  for (const files::HoldingsRow& position : file.positions) {
    v1::Holding& holding = *list.Add();
    holding.set_asset(stored_name(position.asset));
    holding.set_shares(position.amount);
    if (position.price) holding.set_price(*position.price);
    if (position.value) holding.set_value(*position.value);
    if (position.multiplier) holding.set_multiplier(*position.multiplier);
    holding.set_currency(position.currency);
    holding.set_value_currency(position.value_currency);
    holding.set_instrument(static_cast<v1::Instrument>(position.instrument));
    holding.set_source(std::format("{}, line {}", table.name(), table.line(position.row)));
  }
}

void AccountOptions::read_holdings(v1::RebalanceRequest& request, v1::Account& account) {
  const files::Table table = files::read_table(holdings_);
  const files::HoldingsFile file =
      files::read_holdings(table, {name_, parse_column_choices("--column", columns_), request.currency()});
  print_file_notes(holdings_, file.notes);
  name_ = file.account;
  if (file.weights) {
    for (const files::HoldingsRow& position : file.positions)
      (*request.mutable_held_weights())[stored_name(position.asset)] += position.amount;
    return;
  }
  if (!file.cash.empty() && cash_) {
    const auto& [currency, amount] = *file.cash.begin();
    throw InvalidInput("INVALID_ARGUMENT",
                       "{} already has {} in cash; leave out --cash, or use --deposit for new money", holdings_,
                       trim(as_fixed(amount) + " " + currency));
  }
  if (!cash_) cash_ = 0;
  // Only under --currency can cash that names none be in doubt, which the server then judges.
  const bool is_plain = request.currency().empty() || !cash_currency_.empty();
  for (const auto& [currency, amount] : file.cash)
    (currency.empty() && is_plain ? *cash_ : (*account.mutable_cash_by_currency())[currency]) = amount;
  if (file.date) account.set_holdings_date(to_string(*file.date));
  add_holdings(*account.mutable_holdings(), table, file);
}

void AccountOptions::read_open_orders(const std::string& portfolio, v1::Account& account) {
  const files::Table table = files::read_table(open_orders_);
  const files::HoldingsFile file =
      files::read_open_orders(table, {name_, parse_column_choices("--order-column", order_columns_)}, portfolio);
  print_file_notes(open_orders_, file.notes);
  add_holdings(*account.mutable_open_orders(), table, file);
  if (has_only_previewed_orders(table))
    print_file_notes(open_orders_,
                     {"these orders have no ids, so they are a preview's; they are taken as filled all the same"});
}

void AccountOptions::read_quotes(const std::string& as_of, v1::Account& account) {
  const files::QuotesFile file =
      files::read_quotes(files::read_table(quotes_), as_of.empty() ? today() : parse_date("as_of", as_of));
  if (!file.unused.empty())
    print_file_notes(quotes_, {"columns not used: " + printable(listed(file.unused, file.unused.size()))});
  for (const auto& [name, stated] : file.quotes) {
    const std::string asset = stored_name(name);
    if (!account.mutable_quotes()->insert({asset, stated.price}).second)
      throw InvalidInput("INVALID_ARGUMENT", "after --rename, {} has two quotes for {}; keep one", quotes_,
                         quote(asset));
    if (!stated.currency.empty()) (*account.mutable_quote_currencies())[asset] = stated.currency;
  }
}

void AccountOptions::read_lots(v1::Account& account) {
  for (const auto& [name, lot] : files::read_lots(files::read_table(lots_)))
    (*account.mutable_asset_lot_shares())[stored_name(name)] = lot;
}

void AccountOptions::read_into(v1::RebalanceRequest& request, bool needs_orders) {
  if (holdings_.empty() && !(columns_.empty() && date_.empty()))
    throw InvalidInput("INVALID_ARGUMENT", "--column and --holdings-date describe the file that --holdings names");
  if (open_orders_.empty() && !order_columns_.empty())
    throw InvalidInput("INVALID_ARGUMENT", "--order-column describes the file that --open-orders names");
  if (withdrawal_ && *withdrawal_ < 0) throw InvalidInput("INVALID_ARGUMENT", "--withdraw takes a positive amount");
  read_renames();
  v1::Account account;
  if (!holdings_.empty()) read_holdings(request, account);
  if (!date_.empty()) account.set_holdings_date(to_string(parse_date("--holdings-date", date_)));
  for (const std::string& list : confirmed_) {
    for (const std::string& asset : split(list, ',')) account.add_confirmed_assets(asset);
  }
  if (cash_currency_.empty()) {
    account.set_cash(cash_.value_or(0));
  } else {
    (*account.mutable_cash_by_currency())[cash_currency_] += cash_.value_or(0);
  }
  account.set_deposit(deposit_.value_or(0) - withdrawal_.value_or(0));
  if (!open_orders_.empty()) read_open_orders(request.portfolio(), account);
  if (!quotes_.empty()) read_quotes(request.as_of(), account);
  if (!lots_.empty()) read_lots(account);
  if (fractional_) account.set_lot_shares(0);
  account.set_min_trade_value(min_trade_.value_or(0));
  account.set_cash_buffer(cash_buffer_.value_or(0));
  if (!outside_.empty())
    account.set_outside_holdings(outside_ == "sell" ? v1::OUTSIDE_HOLDINGS_SELL : v1::OUTSIDE_HOLDINGS_KEEP);
  const bool wants_orders = cash_ || account.ByteSizeLong() > 0 || needs_orders;
  if (wants_orders && (!request.held_weights().empty() || (!cash_ && !deposit_)))
    throw InvalidInput("INVALID_ARGUMENT", "orders need an account: --holdings in shares, not weights, or --cash");
  account.set_name(name_);
  if (wants_orders) *request.mutable_account() = std::move(account);
}

Option column_option(std::vector<std::string>* lists) {
  return {"--column", lists, "FIELD=HEADING,...: which column is which, as in asset=Ticker,shares=Held"};
}

files::ColumnChoices parse_column_choices(std::string_view flag, const std::vector<std::string>& lists) {
  const std::vector<std::string> fields = files::field_names();
  files::ColumnChoices choices;
  for (const std::string& list : lists) {
    for (const std::string& piece : split(list, ',')) {
      const std::vector<std::string> words = split(piece, '=');
      const auto field = words.size() == 2 && !words[1].empty() ? std::ranges::find(fields, words[0]) : fields.end();
      if (field == fields.end()) {
        throw InvalidInput("INVALID_ARGUMENT", "{}: {} is not FIELD=HEADING; the fields are {}", flag, quote(piece),
                           listed(fields, fields.size()));
      }
      const auto chosen = static_cast<files::Field>(field - fields.begin());
      const bool is_taken = chosen != files::Field::ignore &&
                            std::ranges::any_of(choices, [&](const auto& choice) { return choice.second == chosen; });
      if (is_taken || !choices.emplace(lowercase(words[1]), chosen).second)
        throw InvalidInput("INVALID_ARGUMENT", "{}: {} repeats a field or a heading", flag, quote(piece));
    }
  }
  return choices;
}

void print_file_notes(const std::string& path, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) print_diagnostic(std::format("{}: {}", path, note));
}

}  // namespace ballast::cli

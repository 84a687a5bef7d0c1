#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <set>

#include "client/files/dates.h"
#include "client/files/holdings.h"
#include "client/files/numbers.h"
#include "core/base/currency.h"
#include "core/base/market_value.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

/// The date, unless it could be either of two.
std::optional<Date> read_date(std::string_view text, bool is_american) {
  const auto month_first = parse_date_time(text, DayOrder::month_first);
  const auto day_first = parse_date_time(text, DayOrder::day_first);
  if (month_first && (is_american || !day_first || day_first == month_first)) return month_first->date;
  if (day_first && (!month_first || text.find('.') != std::string_view::npos)) return day_first->date;
  return std::nullopt;
}

/// Some brokers count accrued interest in a bond's value and some do not, so the reading that fits better is taken.
void remove_accrued_interest(HoldingsRow& row) {
  if (!row.value || !row.price || !row.accrued) return;
  const double multiplier = row.multiplier.value_or(1);
  const auto factor = clean_factor(row.amount, *row.price, multiplier, *row.value - *row.accrued);
  const double excess = *row.value - row.amount * *row.price * multiplier * factor.value_or(0);
  if (factor && std::abs(excess - *row.accrued) < std::abs(excess)) *row.value -= *row.accrued;
}

class RowReader {
 public:
  RowReader(const Table& table, Contents contents, const ColumnChoices& choices)
      : table_(table), contents_(contents), choices_(choices), unmatched_(choices) {}

  HoldingsRows read() {
    for (; row_ < table_.rows(); ++row_) read_row();
    const auto first = table_.cells(0);
    if (!has_positions_ && !trades_ && first.size() == 2 && is_number(first[1]) && !is_number(first[0])) {
      row_ = 0;
      skipped_.clear();
      file_ = {};
      begin_section(*find_layout({"asset", "shares"}, {}));
      for (; row_ < table_.rows(); ++row_) read_row();
    }
    if (!has_positions_ && trades_) table_.fail(*trades_, "this is a list of trades, not of what is held or on order");
    if (!unmatched_.empty()) table_.fail("has no column headed " + quote(unmatched_.begin()->first));
    if (!has_positions_) {
      table_.fail(
          std::format("has no header that names the assets and their shares or weights; start with "
                      "asset,shares, or name the columns with {} asset=NAME,shares=NAME",
                      flag()));
    }
    if (!unused_.empty()) file_.notes.push_back("columns not used: " + listed(unused_, unused_.size()));
    if (!skipped_.empty()) file_.notes.push_back("skipped as text or another section: line " + listed(skipped_, 6));
    return std::move(file_);
  }

 private:
  [[nodiscard]] const char* flag() const { return contents_ == Contents::orders ? "--order-column" : "--column"; }

  [[nodiscard]] std::string heading(Field field) const {
    return layout_.has(field) ? layout_.headings[layout_.columns.at(field)] : "";
  }

  [[nodiscard]] std::string raw(Field field) const {
    return layout_.has(field) && layout_.columns.at(field) < cells_.size() ? cells_[layout_.columns.at(field)] : "";
  }

  /// Empty if the cell says that it has no value. NA and NAN are tickers too.
  [[nodiscard]] std::string cell(Field field) const {
    const std::string text = raw(field);
    return is_missing(text) && !(field == Field::asset && (text == "NA" || text == "NAN")) ? "" : text;
  }

  void note(std::string_view text) { file_.notes.push_back(std::format("line {} {}", table_.line(row_), text)); }

  [[noreturn]] void refuse(Field field, std::string_view problem) const {
    table_.fail(row_, std::format("{} in the column {} {}", quote(cell(field)), quote(heading(field)), problem));
  }

  [[nodiscard]] std::optional<double> number(Field field) const {
    const bool is_triggered = field == Field::price && says(cell(field), Label::conditional);
    if (cell(field).empty() || says(cell(field), Label::at_market) || is_triggered) return std::nullopt;
    std::string text = split_currency(cell(field)).text;
    if (contents_ == Contents::orders) text = capture(text, Phrase::order_number);
    const bool is_percent = field == Field::weight && (text.ends_with('%') || matches(heading(field), "percent*") ||
                                                       heading(field).find('%') != std::string::npos);
    if (is_percent && text.ends_with('%')) text.pop_back();
    const std::size_t last_mark = text.find_last_of(".,");
    const auto value = parse_number(text, layout_.ungrouped && last_mark < text.size() ? text[last_mark] : mark_);
    if (!value) refuse(field, "is not a number");
    return is_percent ? *value / 100 : *value;
  }

  /// The currency that a number's own cell or its heading names.
  [[nodiscard]] std::string currency_of(Field field) const {
    const std::string own = split_currency(cell(field)).currency;
    return own.empty() ? split_currency(heading(field)).currency : own;
  }

  [[nodiscard]] bool has_dollar_sign(Field field) const {
    return (cell(field) + heading(field)).find('$') != std::string::npos;
  }

  void begin_section(Layout layout) {
    const bool repeats = layout.tagged || (layout.has(Field::account) && layout.headings == position_headings_);
    layout_ = std::move(layout);
    header_ = row_;
    caption_.clear();
    if (layout_.section == Section::trades) trades_ = row_;
    if (layout_.section != Section::positions) return;
    if (contents_ == Contents::holdings && layout_.has(Field::order_id))
      table_.fail(row_, "this is a list of orders or trades, not of what is held");
    if (!repeats) closed_accounts_ = listed_accounts_;
    position_headings_ = layout_.headings;
    has_positions_ = true;
    file_.weights = !layout_.has(Field::shares);
    for (const std::string& name : layout_.headings) unmatched_.erase(lowercase(name));
    for (const std::size_t column : layout_.unused) {
      const std::string name = layout_.headings[column].empty() ? "one with no heading" : layout_.headings[column];
      if (std::ranges::count(unused_, printable(name)) == 0) unused_.push_back(printable(name));
    }
    std::vector<std::size_t> numeric;
    for (const Field field : {Field::shares, Field::weight, Field::price, Field::value}) {
      if (layout_.has(field)) numeric.push_back(layout_.columns.at(field));
    }
    if (!layout_.ungrouped && listed_accounts_.empty()) mark_ = find_decimal_mark(table_, row_, numeric);
  }

  void read_row() {
    cells_ = table_.cells(row_);
    if (cells_.empty() || read_stated_amount()) return;
    // The sections of a Flex report may begin and end with rows such as BOS and EOS, which are tickers too.
    const bool is_symbol = cells_[0] == raw(Field::asset) && cells_.size() == layout_.headings.size();
    const bool is_envelope = !is_symbol && says(cells_[0], Label::envelope) && is_flex_;
    const bool is_data = layout_.section == Section::positions && std::ranges::any_of(cells_, is_number);
    if (auto layout = is_envelope ? Layout() : is_data ? std::nullopt : find_layout(cells_, choices_)) {
      if (layout->section == Section::other) read_text();
      begin_section(std::move(*layout));
    } else if (layout_.section == Section::positions && !is_text()) {
      read_position();
    } else if (layout_.section == Section::balances && matches(cell(Field::asset), layout_.balance_label)) {
      read_balance();
    } else if (layout_.section == Section::accounts && std::ranges::any_of(cells_, is_number)) {
      summarised_.push_back(table_.name_in(row_, cell(Field::account)));
      account_ = summarised_.size() == 1 ? summarised_[0] : "";
    } else {
      read_text();
    }
  }

  /// Reads a line such as "Total cash: 500", if this is one. Under a header it needs the colon, and just one number.
  bool read_stated_amount() {
    std::vector<std::string> words = cells_;
    std::erase(words, "");
    const std::string line = listed(words, words.size());
    const std::size_t end = line.find_first_of(":,"), start = line.find_first_not_of(":, ", end);
    if (contents_ != Contents::holdings || start == std::string::npos) return false;
    const Denominated label = split_currency(line.substr(0, end)), amount = split_currency(line.substr(start));
    const bool is_total = says(label.text, Label::stated_total);
    if (!is_total && !says(label.text, Label::stated_cash)) return false;
    const bool is_above = layout_.headings.empty();
    if (is_above ? !matches(amount.text, "[0-9]*") : line[end] != ':' || !is_number(amount.text)) return false;
    const auto value = parse_number(amount.text, find_decimal_mark(table_, row_, std::array<std::size_t, 1>{1}));
    if (!value) table_.fail(row_, quote(line.substr(start)) + " is not one amount; leave one number after the label");
    file_.rows.push_back({.kind = is_total ? RowKind::stated_total : RowKind::stated_cash,
                          .row = row_,
                          .account = account_,
                          .asset = table_.name_in(row_, line.substr(0, end)),
                          .value = value,
                          .currency = label.currency,
                          .value_currency = amount.currency.empty() ? label.currency : amount.currency});
    return true;
  }

  /// Whether the row is a title, a caption or a disclaimer. A lone symbol is not: it is a row that lacks its number.
  [[nodiscard]] bool is_text() const {
    const std::string& first = *std::ranges::find_if_not(cells_, &std::string::empty);
    if (cells_[0].starts_with('#') && !layout_.has(Field::account)) return true;
    const auto is_word = [](const std::string& text) { return !text.empty() && text.find(' ') == std::string::npos; };
    const auto is_amount = [&](Field field) { return is_number(cell(field)) || is_word(cell(field)); };
    const bool has_amount = is_amount(Field::shares) || is_amount(Field::weight) || is_amount(Field::value);
    const bool is_prose = !is_word(cell(Field::asset)) && (std::ranges::count(first, ' ') >= 2 || first[0] == '#');
    const bool is_rule = cells_.size() == 1 && first.find_first_not_of("-=_*`") == std::string::npos;
    const bool is_caption = says(first, Label::caption) || std::ranges::count(summarised_, first) > 0;
    return !has_amount && (is_prose || is_rule || is_caption || !capture(listed(cells_), Phrase::account).empty());
  }

  void read_text() {
    skipped_.push_back(std::to_string(table_.line(row_)));
    std::erase(cells_, "");
    const std::string text = listed(cells_, cells_.size());
    if (says(cells_[0], Label::caption)) caption_ = cells_[0];
    if (std::ranges::count(summarised_, text) > 0) account_ = text;
    const bool divides = says(text, Label::account_caption) && !says(text, Label::caption) && !text.starts_with('#');
    if (divides && !layout_.tagged && !layout_.has(Field::account)) closed_accounts_ = listed_accounts_;
    if (const auto name = capture(text, Phrase::account); !name.empty()) account_ = table_.name_in(row_, name);
    if (const auto names = capture(text, Phrase::accounts); !names.empty())
      account_ = file_.merged_accounts = table_.name_in(row_, names);
    if (const std::string code = capture(text, Phrase::base_currency); parse_price_unit(code)) base_currency_ = code;
    if (!file_.date) file_.date = read_date(capture(text, Phrase::date), text.find(" ET") != std::string::npos);
  }

  HoldingsRow& add_row(RowKind kind) {
    if (account_.empty() && summarised_.size() > 1) account_ = file_.merged_accounts = listed(summarised_, 100);
    HoldingsRow& added = file_.rows.emplace_back(HoldingsRow{.kind = kind, .row = row_, .header = header_});
    added.account = layout_.has(Field::account) ? table_.name_in(row_, cell(Field::account)) : account_;
    if (kind != RowKind::total) file_.accounts.emplace(added.account, cell(Field::account_name));
    if (parse_price_unit(cell(Field::currency))) added.currency = cell(Field::currency);
    const bool needs_code = kind != RowKind::total && kind != RowKind::base_cash;
    if (needs_code && added.currency != cell(Field::currency)) refuse(Field::currency, "is not a currency's code");
    return added;
  }

  void read_balance() {
    const auto names_base = [&](Field field) { return says(cell(field), Label::base_currency); };
    const bool is_base = cell(Field::currency).empty() || names_base(Field::currency) || names_base(Field::level);
    HoldingsRow& balance = add_row(is_base ? RowKind::base_cash : RowKind::cash);
    balance.asset = "cash";
    balance.value = number(Field::value);
    balance.value_currency = balance.currency = balance.currency.empty() ? base_currency_ : balance.currency;
  }

  void read_position() {
    if (cells_.size() > layout_.headings.size())
      table_.fail(row_, "the row has more cells than the header; is a comma in a number unquoted?");
    // Fidelity's statement leaves out the description of its cash, which moves the other cells one to the left.
    if (says(cell(Field::asset), Label::cash) && is_number(cell(Field::description)))
      cells_.emplace(cells_.begin() + static_cast<std::ptrdiff_t>(layout_.columns.at(Field::description)));
    std::string symbol = cell(Field::asset);
    symbol.resize(symbol.size() - capture(symbol, Phrase::symbol_marks).size());
    const bool is_undated = raw(Field::asset) == "--" && (cell(Field::description) + cell(Field::identifier)).empty();
    HoldingsRow& row = add_row(find_kind(symbol));
    const bool is_lot = row.kind == RowKind::position && (is_undated || !capture(symbol, Phrase::lot_date).empty());
    if (is_lot) row.kind = RowKind::lot;
    row.has_symbol = !symbol.empty();
    // A bond often has no symbol. Under its name it can still be kept, or quoted and sold.
    const std::string label = row.has_symbol ? symbol : cell(Field::description);
    const std::string name = row.has_symbol || cell(Field::identifier).empty() ? label : cell(Field::identifier);
    row.asset = last_asset_ = is_lot ? last_asset_ : table_.name_in(row_, name);
    read_numbers(row);
    if (row.kind == RowKind::aside) note("stays in the futures account: " + cell(Field::value));
    if (row.kind == RowKind::total || row.kind == RowKind::aside) return;
    if (row.kind == RowKind::position && contents_ != Contents::orders && is_cash(row, label)) read_cash(row, label);
    if (row.asset.empty()) table_.fail(row_, "the position has no symbol; give it one, or take the row out");
    read_side(row);
    check_row(row);
    if (row.kind != RowKind::cash && !row.shares && !row.weight)
      table_.fail(row_, std::format("{} has no {}", quote(row.asset), file_.weights ? "weight" : "number of shares"));
    contents_ == Contents::orders ? read_status(row) : remove_accrued_interest(row);
    if (row.kind == RowKind::position) check_quantity(row);
  }

  /// A bond's quantity is its face value, and a holding's value shows whether its quantity is right.
  void check_quantity(const HoldingsRow& row) const {
    const bool is_money = !currency_of(Field::shares).empty() || has_dollar_sign(Field::shares) ||
                          std::ranges::any_of(cells_, [](const auto& text) { return matches(text, "dollars"); });
    if (is_money && row.instrument != Instrument::bond && !(row.price && row.value))
      refuse(Field::shares, "is an amount of money; write the number of shares");
  }

  [[nodiscard]] RowKind find_kind(const std::string& symbol) const {
    const bool has_amount = !cell(layout_.has(Field::shares) ? Field::shares : Field::weight).empty();
    const auto is_total = [&](const std::string& text) {
      return says(text, Label::total) || (!has_amount && says(text, Label::group_total));
    };
    const bool is_ticker = symbol == "TOTAL" && has_amount && !(cell(Field::price) + cell(Field::side)).empty();
    if (symbol.empty() ? std::ranges::any_of(cells_, is_total) : is_total(symbol) && !is_ticker) return RowKind::total;
    if (says(symbol, Label::futures_account)) return RowKind::aside;
    if (says(cell(Field::level), Label::lot)) return RowKind::lot;
    if (!cell(Field::level).empty() && !says(cell(Field::level), Label::summary))
      refuse(Field::level, "is neither a summary nor a lot");
    return RowKind::position;
  }

  void read_numbers(HoldingsRow& row) const {
    const Field value = layout_.has(Field::local_value) ? Field::local_value : Field::value;
    row.shares = number(Field::shares);
    if (file_.weights || contents_ == Contents::fund) row.weight = number(Field::weight);
    row.amount = row.shares.value_or(row.weight.value_or(0));
    row.value = number(value);
    row.summand = layout_.has(Field::value) ? number(Field::value) : row.value;
    row.summand_currency = currency_of(Field::value);
    if (row.kind == RowKind::total) return;
    if (const auto price = number(Field::price); price != 0) row.price = price;
    if (row.price.value_or(0) < 0) refuse(Field::price, "is a negative price");
    if (const auto size = number(Field::multiplier); size > 0 && size != 1) row.multiplier = size;
    row.value_currency = currency_of(value);
    const bool is_local = value == Field::local_value;
    const std::string own = is_local ? row.value_currency : currency_of(Field::price);
    // A column of currencies may say GBP of a price whose own cell or heading says pence.
    if (!own.empty() && (row.price || is_local)) row.currency = own;
    if (is_local) row.value_currency = row.currency;
    const std::string kind = cell(layout_.has(Field::asset_class) ? Field::asset_class : Field::type);
    const bool in_percent = row.value.value_or(NAN) / (row.shares.value_or(NAN) * row.price.value_or(NAN)) < 0.05;
    row.instrument = find_instrument(kind.empty() ? caption_ : kind, row.asset, cell(Field::description), in_percent);
    row.accrued = number(Field::accrued);
    row.has_dollar_sign = has_dollar_sign(Field::shares) || has_dollar_sign(value);
  }

  /// CASH and USD are tickers too, and some funds of bills are classed as cash. So a row that has a price of its own is
  /// cash only if each of its units is worth one.
  [[nodiscard]] bool is_cash(const HoldingsRow& row, const std::string& label) const {
    const bool at_par = row.price == 1 || (row.value && (!row.shares || value_agrees(*row.shares, 1, 1, *row.value)));
    const std::string words = split_currency(label).text;
    const bool is_labelled =
        says(label, Label::cash) || says(words, Label::cash) || (matches(words, "cash*") && words.find(' ') == 4);
    const bool is_described = says(cell(Field::description), Label::money_fund);
    const bool is_unpriced = !row.price && row.instrument != Instrument::share;
    if (is_unpriced && (is_labelled || (is_described && !row.has_symbol))) return true;
    const bool is_classed = says(cell(Field::asset_class), Label::cash_class) || says(caption_, Label::cash_class);
    const bool is_currency = words.empty() && !label.empty();
    if (is_classed && (is_currency || says(cell(Field::description), Label::cash))) return true;
    // The symbol of a money fund in the United States has five letters and ends in XX.
    return at_par && (is_labelled || is_described || is_classed || is_currency || matches(label, "[a-z]??xx"));
  }

  void read_cash(HoldingsRow& row, const std::string& label) const {
    row.kind = RowKind::cash;
    row.asset = table_.name_in(row_, label);
    // Fidelity writes its pending activity under another heading, as the row's only number.
    const auto rest = cells_ | std::views::drop(layout_.columns.at(Field::asset));
    if (!row.shares && !row.value && matches(label, "pending*") && std::ranges::count_if(rest, is_number) == 1)
      row.value = row.summand = parse_number(*std::ranges::find_if(rest, is_number), mark_);
    const std::string named = split_currency(label + ' ' + cell(Field::shares)).currency;
    // A fund's column of currencies is that of its values.
    if (contents_ == Contents::holdings && !named.empty() && !row.currency.empty() &&
        parse_price_unit(named) != parse_price_unit(row.currency))
      table_.fail(row_, std::format("the cash is said to be in both {} and {}", named, row.currency));
    if (!named.empty()) row.currency = named;
    if (layout_.has(Field::local_value)) row.value_currency = row.currency;
  }

  /// Refuses what a column says that would otherwise be passed over.
  void check_row(const HoldingsRow& row) {
    const std::string ignore = std::format("; if it means nothing here, give {} ignore=NAME", flag());
    if (closed_accounts_.contains(row.account))
      table_.fail(row_, "a second list of positions starts here, and nothing tells the accounts apart; keep one");
    listed_accounts_.insert(row.account);
    for (const std::size_t column : layout_.unused) {
      const std::string_view field = column < cells_.size() ? suspected_field(layout_, column, cells_[column]) : "";
      if (field.empty() || (row.weight && field == "currency")) continue;
      table_.fail(row_, std::format("the column {} says {}, which could change the row; give {} {}=NAME to use it{}",
                                    quote(layout_.headings[column]), quote(cells_[column]), flag(), field, ignore));
    }
    if (contents_ == Contents::orders) return;
    if (!cell(Field::status).empty() && !says(cell(Field::status), Label::held))
      refuse(Field::status, "is not the status of something held" + ignore);
    if (cell(Field::date).empty()) return;
    if (!date_cell_.empty() && date_cell_ != cell(Field::date))
      refuse(Field::date, "is a second date, so the file lists trades or the holdings of several days" + ignore);
    date_cell_ = cell(Field::date);
    if (const auto date = read_date(date_cell_, matches(heading(Field::date), "cobdate"))) file_.date = date;
  }

  void read_side(HoldingsRow& row) const {
    const auto is_trade = [](std::string_view side) { return says(side, Label::purchase) || says(side, Label::sale); };
    // A column of types may hold sides among much else, so a single letter there is not taken for one.
    const std::string type = cell(Field::type);
    const bool by_type = type.size() > 1 && (is_trade(type) || says(type, Label::short_side));
    const Field field = by_type && !is_trade(cell(Field::side)) ? Field::type : Field::side;
    const std::string side = cell(field);
    const bool is_order = contents_ == Contents::orders;
    if (side.empty() && !(is_order && layout_.has(field))) return;
    if (is_trade(side) && !is_order) refuse(field, "makes this a list of trades or orders, not of what is held");
    if (says(side, Label::sale) || says(side, Label::short_side)) {
      row.amount = -std::abs(row.amount);
      if (row.value) row.value = -std::abs(*row.value);
      if (row.summand) row.summand = -std::abs(*row.summand);
    } else if (!is_trade(side) && !says(side, Label::long_side)) {
      refuse(field, is_order ? "must be buy or sell" : "must be long or short, or be left out by --column ignore=NAME");
    } else if (row.amount < 0) {
      refuse(field, "contradicts the negative number of shares");
    }
  }

  /// Leaves what is still to be filled of an order. What has been filled is in the holdings already.
  void read_status(HoldingsRow& order) {
    const std::string status = cell(Field::status);
    const bool is_finished = says(status, Label::finished);
    const std::optional<double> filled = number(Field::filled), remaining = number(Field::remaining);
    bool waits = says(cell(Field::type), Label::conditional);
    for (std::size_t column = 0; column < std::min(cells_.size(), layout_.headings.size()); ++column)
      waits = waits || states_condition(layout_.headings[column], cells_[column]);
    if (!status.empty() && !is_finished && !waits && !says(status, Label::working) && !says(status, Label::part_filled))
      refuse(Field::status, "does not say whether the order is open, filled or cancelled");
    if (says(status, Label::part_filled) && !filled && !remaining)
      refuse(Field::status, "needs a column of the shares that are filled or remaining");
    const double unfilled = std::abs(order.amount) - std::abs(filled.value_or(0));
    const double left = is_finished ? 0 : remaining ? std::abs(*remaining) : unfilled;
    if (left < 0 || left > unfilled + 1e-6) table_.fail(row_, "more shares are filled and remaining than were ordered");
    order.amount = std::copysign(left, order.amount);
    order.value.reset();
    // A stop that has begun to fill has been triggered.
    const bool is_dormant = waits && left == std::abs(order.shares.value_or(0)) && !matches(status, "triggered");
    if (left > 0 && !is_dormant) return;
    order.kind = left > 0 ? RowKind::conditional : RowKind::aside;
    note(left > 0 ? "is a stop or another conditional order, and counts for nothing" : "is no longer working");
  }

  const Table& table_;
  Contents contents_;
  const ColumnChoices& choices_;
  ColumnChoices unmatched_;
  HoldingsRows file_;
  Layout layout_;
  std::size_t row_ = 0, header_ = 0;
  std::optional<std::size_t> trades_;
  bool is_flex_ = listed(table_.cells(0)).starts_with("BOF, ") && table_.cells(0).size() > 2;
  char mark_ = '.';
  bool has_positions_ = false;
  std::string account_, caption_, base_currency_, last_asset_, date_cell_;
  std::vector<std::string> cells_, position_headings_, summarised_, unused_, skipped_;
  std::set<std::string> listed_accounts_, closed_accounts_;  // Those with positions, and with an earlier list of them.
};

}  // namespace

HoldingsRows read_holdings_rows(const Table& table, Contents contents, const ColumnChoices& choices) {
  return RowReader(table, contents, choices).read();
}

}  // namespace ballast::files

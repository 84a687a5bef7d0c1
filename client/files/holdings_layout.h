#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What the headings and the labels in brokers' files mean. A new broker is new words in holdings_layout.cpp.
namespace ballast::files {

// clang-format off
enum class Field : std::uint8_t {
  asset, identifier, description, shares, weight, price, value, local_value, accrued, multiplier, currency,
  account, account_name, asset_class, type, side, status, filled, remaining, level, date, order_id, trade, ignore };

/// What a cell can say about its row.
enum class Label : std::uint8_t {
  total, group_total, cash, cash_class, money_fund, futures_account, caption, account_caption, envelope, heading,
  long_side, short_side, purchase, sale, held, working, part_filled, finished, at_market, summary, lot, base_currency,
  conditional, stated_cash, stated_total };
// clang-format on

/// What a title, a footer or a cell can state among other words.
enum class Phrase : std::uint8_t { account, accounts, base_currency, date, symbol_marks, lot_date, order_number };

/// The same as the API's, in its order.
enum class Instrument : std::uint8_t { unspecified, share, bond, inflation_linked_bond, option, future };

/// Fields by lower-case heading, as the user says they are.
using ColumnChoices = std::map<std::string, Field>;

/// What the rows under a header list.
enum class Section : std::uint8_t { other, positions, trades, balances, accounts };

struct Layout {
  Section section = Section::other;
  std::vector<std::string> headings;
  std::map<Field, std::size_t> columns;
  std::vector<std::size_t> unused;
  std::string_view balance_label;  ///< Among balances, the patterns of the row that has the closing one.
  bool tagged = false;             ///< Each row starts with its section's name, as in Interactive Brokers' statement.
  bool ungrouped = false;          ///< No number has a thousands mark, and each may have either decimal mark.

  [[nodiscard]] bool has(Field field) const { return columns.contains(field); }
};

/// The layout of the rows under this header, or nothing if the row is no header.
[[nodiscard]] std::optional<Layout> find_layout(const std::vector<std::string>& cells, const ColumnChoices& choices);

/// What a user calls each field, in the order of `Field`.
[[nodiscard]] std::vector<std::string> field_names();

/// Whether the text's `heading_key` fits one of the shell patterns, which are separated by spaces.
[[nodiscard]] bool matches(std::string_view text, std::string_view patterns);
[[nodiscard]] bool says(std::string_view cell, Label label);
/// What a cell, or a row's cells joined by ", ", states; or nothing.
[[nodiscard]] std::string capture(const std::string& text, Phrase phrase);

/// The name of the field that a column which is not in use seems to be, if this cell of it could change a row's
/// meaning.
[[nodiscard]] std::string_view suspected_field(const Layout& layout, std::size_t column, std::string_view cell);

/// Whether a cell under this heading makes its order wait for a trigger, as a stop does.
[[nodiscard]] bool states_condition(std::string_view heading, std::string_view cell);

[[nodiscard]] Instrument find_instrument(std::string_view asset_class, const std::string& asset,
                                         const std::string& description, bool in_percent = false);

/// A cell, label or heading without the currency that it names, as "EUR 12.40" and "Value in EUR" do.
struct Denominated {
  std::string text;
  std::string currency;  ///< Empty if there is none. A dollar sign alone names none, since many currencies share it.
};
[[nodiscard]] Denominated split_currency(std::string_view text);

}  // namespace ballast::files

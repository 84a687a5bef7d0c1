#include "client/cli/hints.h"

#include <algorithm>
#include <cctype>
#include <functional>
#include <optional>
#include <vector>

#include "core/base/text.h"

namespace ballast::cli {
namespace {

struct Hint {
  std::string_view reason;
  /// Each {name} stands for that field as a shell word. The hint applies only if the failure has all of them.
  std::string_view text;
  /// A further condition, where one reason has several causes.
  std::function<bool(const ErrorFields&)> applies;
};

std::string_view value_of(const ErrorFields& fields, const char* name) {
  const auto found = fields.find(name);
  return found == fields.end() ? std::string_view() : found->second;
}

auto field_is(const char* name, std::string_view value) {
  return [=](const ErrorFields& fields) { return value_of(fields, name) == value; };
}

bool is_named_after_algorithm(const ErrorFields& fields) {
  return value_of(fields, "name") == value_of(fields, "algorithm");
}

bool asset_looks_like_option(const ErrorFields& fields) {
  return value_of(fields, "asset").starts_with('-');
}

/// The command line's tables are well formed, so one is refused only for beginning too late.
bool names_dated_table(const ErrorFields& fields) {
  const std::string_view field = value_of(fields, "field");
  return field == "target" || field == "signal" || field == "benchmark";
}

/// For failures that the stored data or a file causes.
std::vector<Hint> data_hints() {
  return {
      // Risk
      {"AMBIGUOUS_DATES",
       "say which with `ballast prices set {asset} --dated day` or `ballast prices set {asset} --dated start`"},
      {"INVALID_COVARIANCE", "if the files are in percent, add --risk-in-percent", field_is("field", "variance")},
      {"INVALID_COVARIANCE", "if the files are in percent, add --risk-in-percent", field_is("field", "specific_risk")},
      // Prices
      {"UNKNOWN_ASSET", "`ballast prices list` shows what is stored, and --outside keep leaves it at the file's value",
       field_is("field", "outside_holdings")},
      {"UNKNOWN_ASSET", "`ballast prices list` shows what is stored", field_is("suggestion", "")},
      {"UNKNOWN_ALERT", "`ballast prices alerts` lists them"},
      {"PRICE_HELD",
       "run `ballast prices accept --unit-changed -- {asset}` or `ballast prices accept --split -- {asset}`",
       field_is("kind", "unit")},
      {"PRICE_HELD",
       "if it is real, run `ballast prices accept -- {asset} {date}`, and otherwise correct it with `ballast prices "
       "import`",
       asset_looks_like_option},
      {"PRICE_HELD",
       "if it is real, run `ballast prices accept {asset} {date}`, and otherwise correct it with `ballast prices "
       "import`"},
      {"INVALID_PRICE", "a series of rates or levels needs --indicator", field_is("field", "kind")},
      {"SUNDAY_DATES", "--shift-dates moves them a day later, and --dates-as-written keeps them"},
      {"NOTHING_DECLARED", "use --currency, --multiplier or --dated"},
      {"INCOMPATIBLE_SERIES", "--replace supersedes the stored history"},
      {"STALE_PRICE", "import {indicator} with `ballast prices import --indicator`"},
      {"TOO_FEW_ASSETS", "import some with `ballast prices import`", field_is("missing", "prices")},
      {"NEEDS_DAILY_PRICES", "import some with `ballast prices import`", field_is("stored", "none")},
      // Currencies and units
      {"MIXED_CURRENCIES", "use --currency, and `ballast prices import FILE --exchange-rates CODE` for the rates"},
      {"UNDECLARED_CURRENCY", "use `ballast prices set {asset} --currency CODE`"},
      {"UNDECLARED_CURRENCY", "for {cash_currency}, add --cash-currency {cash_currency}"},
      {"CURRENCY_MISMATCH", "if the stored one is wrong, use `ballast prices set {asset} --currency CODE`"},
      {"NO_EXCHANGE_RATE", "`ballast prices import FILE --exchange-rates CODE` reads a table of rates for one CODE"},
      {"STALE_EXCHANGE_RATE", "`ballast prices import FILE --exchange-rates CODE` reads a table of rates for one CODE"},
      {"VALUE_MISMATCH", "a multiplier is declared by `ballast prices set {asset} --multiplier X`"},
      {"UNKNOWN_MULTIPLIER", "use `ballast prices set {asset} --multiplier X`"},
      {"PRICE_MISMATCH",
       "give its file a column `currency` with {unit}; `ballast prices set {asset} --currency CODE` declares the "
       "stored one"},
      {"PRICE_MISMATCH", "use `ballast prices set {asset} --multiplier X`, or --currency CODE",
       field_is("field", "value")},
      {"PRICE_MISMATCH", "if it is right, add --confirm {asset}"},
      {"SPLIT_SUSPECTED", "add --holdings-date DATE, or --confirm {asset}", field_is("missing", "holdings_date")},
      {"SPLIT_SUSPECTED", "if they are right, add --confirm {asset}"},
  };
}

/// For failures that the rest of a request causes.
std::vector<Hint> request_hints() {
  return {
      // Decisions
      {"HOLDING_OUTSIDE_UNIVERSE", "use --outside sell or --outside keep", field_is("field", "outside_holdings")},
      {"ACCOUNT_TOO_SMALL", "try --fractional, or a smaller --min-trade", field_is("sufficient_value", "")},
      {"ACCOUNT_TOO_SMALL", "see --deposit, --fractional and --min-trade", field_is("sufficient_min_trade_value", "")},
      {"ACCOUNT_TOO_SMALL", "see --deposit and --min-trade"},
      {"ROUNDING", "try --fractional, or a smaller --min-trade"},
      {"INVALID_TARGET", "`ballast rebalance` and `ballast backtest` take --target FILE or --benchmark",
       field_is("missing", "target")},
      {"INVALID_TARGET", "--target takes a file of asset,weight, which may have a row for cash"},
      {"ALREADY_DECIDED", "pass --supersedes {decision_id}"},
      {"UNKNOWN_DECISION", "`ballast decisions list` shows them"},
      {"UNKNOWN_PORTFOLIO", "name it with `ballast rebalance --portfolio`"},
      // Backtests
      {"INVALID_ARGUMENT", "give a later --from", names_dated_table},
      {"INVALID_ARGUMENT", "use --lag-days 0", field_is("field", "lag_days")},
      {"INVALID_ARGUMENT", "--set needs --retrain-every", field_is("field", "training_settings")},
      // Models and jobs
      {"NO_MODEL", "train one with `ballast train --algorithm {algorithm} --promote --wait`", is_named_after_algorithm},
      {"NO_MODEL", "train one with `ballast train --algorithm {algorithm} --name {name} --promote --wait`"},
      {"NO_MODEL", "train one with `ballast train --algorithm ALGORITHM --name {name} --promote --wait`"},
      {"UNKNOWN_MODEL", "`ballast models list` shows them"},
      {"LOOK_AHEAD", "use an earlier --until in `ballast train`, or add --in-sample; nsrdmm:risk=auto needs no model"},
      {"WRONG_ASSET_COUNT", "use `ballast train --set assets={assets}`"},
      {"GATE_FAILED", "`ballast models show {model_id}` says why, and --force overrules it"},
      {"VERDICT_OUTDATED", "--force does that"},
      {"OLDER_MODEL", "--force does that"},
      {kNotPromoted,
       "`ballast models show {model_id}` gives the verdict, and `ballast models promote {model_id} --force` overrules "
       "it"},
      {"UNKNOWN_JOB", "`ballast jobs list` shows them"},
      // Tokens
      {"NO_TOKEN", "give the command line BALLAST_TOKEN or --token-file"},
      {"UNKNOWN_TOKEN", "`ballast tokens list` shows them"},
      {"INVALID_ARGUMENT", "`ballast tokens list` shows the numbers", field_is("field", "token_id")},
  };
}

/// Of the hints for a reason, the first that applies is given.
std::vector<Hint> hints() {
  std::vector<Hint> all = data_hints();
  std::ranges::move(request_hints(), std::back_inserter(all));
  return all;
}

/// The text with the fields put in, or nothing if one is missing.
std::optional<std::string> fill_in(std::string_view text, const ErrorFields& fields) {
  std::string filled;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const std::size_t close = text.find('}', open);
    const auto field = fields.find(std::string(text.substr(open + 1, close - open - 1)));
    if (field == fields.end()) return std::nullopt;
    filled.append(text.substr(0, open)).append(shell_word(field->second));
    text.remove_prefix(close + 1);
  }
  return filled.append(text);
}

}  // namespace

std::string with_hint(const std::string& message, std::string_view reason, const ErrorFields& fields) {
  // A failure that only passes on another, as FIRST_MONTH_FAILED does, has that one's reason and fields.
  if (fields.contains("cause")) reason = fields.at("cause");
  for (const Hint& hint : hints()) {
    if (hint.reason != reason || (hint.applies && !hint.applies(fields))) continue;
    if (const auto text = fill_in(hint.text, fields)) return message + "; " + *text;
  }
  return message;
}

std::string explain(const v1::Failure& failure) {
  return with_hint(failure.message(), failure.reason(), {failure.fields().begin(), failure.fields().end()});
}

std::string note_with_hint(const std::string& note) {
  if (note.starts_with("No model is serving")) return note + " `ballast train --promote --wait` trains one.";
  if (note.starts_with("No cash rate is stored") || note.starts_with("The cash rate "))
    return note + " `ballast prices import FILE --cash-rate` stores one, and --cash-series can name a bill fund.";
  return note.starts_with("These quarantined jumps") ? note + " Settle them with `ballast prices alerts`." : note;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("-_.,:/=+@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string quoted = "'";
  for (const char c : printable(text)) quoted += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return quoted + "'";
}

}  // namespace ballast::cli

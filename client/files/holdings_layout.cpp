#include "client/files/holdings_layout.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <ranges>
#include <regex>
#include <span>

#include <fnmatch.h>

#include "client/files/headings.h"
#include "client/files/numbers.h"
#include "core/base/currency.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

using Pair = std::pair<std::string_view, std::string_view>;

/// Each field's name and headings, in the order of `Field`. An earlier heading is preferred. They are written as
/// `heading_key` leaves them, which is without their accented letters.
constexpr std::array kHeadings = {
    Pair{"asset",
         "asset symbol ticker tickersymbol symbolcusip symbolisin smbolo emittententicker tic instrument "
         "financialinstrument securityid isin cusip code security stock fund name fundname"},
    Pair{"identifier", "isin cusip identifier"},
    Pair{"description", "description securitydescription investmentname securityname name stock"},
    Pair{"shares",
         "shares quantity qty units position numberofshares sharesheld unitsheld quantityfacevalue orderquantity "
         "parvalue stck "
         "stckzahl anzahl nominale aantal cantidad quantit"},
    Pair{"weight", "weight weights allocation percent percentofaccount marketweight gewichtung"},
    Pair{"price",
         "price limitprice lastprice shareprice marketprice currentprice closeprice markprice last kurs "
         "preciodecierre"},
    Pair{"value", "currentvalue totalvalue marketvalue mktval value positionvalue endingvalue marktwert wert valor"},
    Pair{"local-value", ""},
    Pair{"accrued", "accruedinterest accruedint stckzinsen"},
    Pair{"multiplier", "multiplier mult contractsize"},
    Pair{"currency", "currency currencyprimary ccy curr currencycode whrung divisa devise valuta localcurrency"},
    Pair{"account",
         "accountnumber account accountid clientaccountid accountno accountnum acct acctno acctnumber "
         "fundaccountnumber plannumber konto depot accountname accountnickname accountalias subaccount portfolio "
         "portfolioname portfolioid client accounttype"},
    Pair{"account-name", "accountname accountnickname accountalias"},
    Pair{"class", "securitytype assettype assetclass assetcategory anlageklasse categoradeactivo"},
    Pair{"type", "type ordertype positiontype position"},
    Pair{"side", "side action buysell longshort ls bs direction transaction"},
    Pair{"status", "status orderstatus"},
    Pair{"filled", "filled filledquantity filledqty quantityfilled qtyfilled filledshares executedquantity cumqty"},
    Pair{"remaining", "remaining remainingquantity remainingqty quantityremaining openquantity unfilled leavesqty"},
    Pair{"level", "levelofdetail datadiscriminator"},
    Pair{"date", "reportdate cobdate asof asofdate positiondate holdingsdate date datum"},
    Pair{"order-id", "orderid ordernumber"},
    Pair{"trade",
         "tradedate settlementdate rundate transactiontype transactiondate activitytype transcode tradeid tradeprice "
         "proceeds grossrate actionid transferprice"},
    Pair{"ignore", ""}};
static_assert(kHeadings.size() == static_cast<std::size_t>(Field::ignore) + 1);

constexpr auto kLabels = std::to_array<std::pair<Label, std::string_view>>(
    {{Label::total, "total totals accounttotal grandtotal subtotal positionstotal portfoliototal gesamt summe totaal"},
     {Label::group_total, "total* *total *totals subtotal* sum"},
     {Label::cash,
      "cash cashand* cashcash* cashmoney* cashbalance cashequivalent* cashsweep cashcollateral* cashavailable "
      "pendingactivity moneyaccounts marginbalance usdollar poundsterling eurocurrency"},
     {Label::cash_class, "cash cashand* cashcollateral* cashequivalent* moneymarket* coreaccount geldmarkt barmittel"},
     {Label::money_fund,
      "*moneymarket* *moneyfund* *mmkt* *sweep* heldin* *depositprog* *insureddeposit* *bankdeposit*"},
     {Label::futures_account, "futurescash futurespositionsmarketvalue"},
     {Label::caption, "stocks bonds options mutualfunds coreaccount shorttermfunds exchangetradedproducts balances"},
     {Label::account_caption, "*account* *ira *401* *plan"},
     {Label::envelope, "bof boa bos eos eoa eof"},
     {Label::heading, "symbol ticker *date account accountnumber clientaccountid currencyprimary amount value"},
     {Label::long_side, "long l"},
     {Label::short_side, "short s"},
     {Label::purchase, "buy buyto* b bot bought kauf koop"},
     {Label::sale, "sell sellto* sellshort shortsell sld sold verkauf verkoop"},
     {Label::held, "open active held settled"},
     {Label::working, "open active working new live queued accepted received submitted presubmitted pending*"},
     {Label::part_filled, "partial* partly* partfilled"},
     {Label::finished, "filled executed complete* closed cancel*ed verifiedcancel*ed expired rejected replaced"},
     {Label::at_market, "market mkt"},
     {Label::summary, "summary currency"},
     {Label::lot, "lot"},
     {Label::conditional, "*stop* stp* trail* *iftouched mit lit *contingent* conditional* oco* oto* bracket*"},
     {Label::stated_cash,
      "cash totalcash* cashtotal cashbalance cashvalue cashandcash* cashcash* availablecash cashavailable"},
     {Label::stated_total, "total totalvalue accounttotal *accountvalue *portfoliovalue netliquidation*"},
     {Label::base_currency, "basecurrency* basesummary resumendeladivisabase"}});

/// The sections that state cash: the heading over their labels, that over their amounts, and the label to read.
constexpr std::array<std::array<std::string_view, 3>, 3> kBalances = {
    {{"currencysummary resumendedivisa", "total", "endingcash efectivofinal"},
     {"assetclass", "currenttotal", "cash"},
     {"endingcash", "endingcash", "*"}}};
constexpr std::string_view kPositionSections = "*openpositions posicionesabiertas";
constexpr std::string_view kAccountSummaries = "netaccountvalue endingmktvalue";
/// Columns whose words, such as Sell, Short or EUR, say nothing of the position.
constexpr std::string_view kHarmless = "*term* *rating* *analyst* *recommend* holdingperiod marketcurrency *symbol*";

/// Degiro writes the same columns in every language. Older files have the currency in the cell of the local value.
constexpr std::array kDegiro = {Field::description, Field::asset,       Field::shares, Field::price,
                                Field::currency,    Field::local_value, Field::value};

// clang-format off
constexpr auto kCurrencyNames = std::to_array<Pair>({
    {"€", "EUR"}, {"£", "GBP"}, {"¥", "JPY"}, {"₹", "INR"}, {"us$", "USD"}, {"hk$", "HKD"}, {"ca$", "CAD"},
    {"c$", "CAD"}, {"a$", "AUD"}, {"r$", "BRL"}, {"(p)", "GBp"}, {"pence", "GBp"}, {"euro", "EUR"},
    {"us dollar", "USD"}, {"u.s. dollar", "USD"}, {"canadian dollar", "CAD"}, {"australian dollar", "AUD"},
    {"hong kong dollar", "HKD"}, {"pound sterling", "GBP"}, {"british pound", "GBP"}, {"sterling", "GBP"},
    {"swiss franc", "CHF"}, {"japanese yen", "JPY"}, {"indian rupee", "INR"}});
// clang-format on

/// The first column whose key fits the earliest pattern that any fits.
std::optional<std::size_t> find_key(std::span<const std::string> keys, std::string_view patterns) {
  for (const auto piece : std::views::split(patterns, ' ')) {
    const std::string pattern(piece.begin(), piece.end());
    const auto found = std::ranges::find_if(
        keys, [&](const std::string& key) { return fnmatch(pattern.c_str(), key.c_str(), 0) == 0; });
    if (found != keys.end()) return found - keys.begin();
  }
  return std::nullopt;
}

/// Gives each field its column, the user's choices first. Returns the headings' keys.
std::vector<std::string> assign_columns(Layout& layout, const ColumnChoices& choices) {
  const std::vector<std::string>& cells = layout.headings;
  const std::size_t width = cells.size() > 6 && cells[5].empty() ? 7 : 6;  // Of Degiro's columns.
  layout.ungrouped = cells.size() >= width && matches(cells[0], "prod*") && matches(cells[1], "?*isin codice") &&
                     !split_currency(cells[width - 1]).currency.empty();
  std::vector<std::string> keys;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    const auto choice = choices.find(lowercase(cells[column]));
    if (choice != choices.end()) layout.columns[choice->second] = column;
    const bool is_placed = layout.ungrouped && column < width;
    if (is_placed) layout.columns.emplace(kDegiro.at(column < 4 ? column : column + kDegiro.size() - width), column);
    const bool taken = choice != choices.end() || is_placed || (layout.tagged && column < 2);
    keys.push_back(taken ? "" : heading_key(split_currency(cells[column]).text));
    // "Portfolio %" is no account, and "Price %" no price.
    const std::string_view weights = kHeadings[static_cast<int>(Field::weight)].second;
    if (cells[column].find('%') != std::string::npos && !matches(keys.back(), weights)) keys.back().clear();
  }
  std::vector<std::string> free = keys;
  for (std::size_t field = 0; field < kHeadings.size(); ++field) {
    const auto column = find_key(free, kHeadings[field].second);
    if (column && layout.columns.emplace(static_cast<Field>(field), *column).second) free[*column].clear();
  }
  for (std::size_t column = layout.tagged ? 2 : 0; column < cells.size(); ++column) {
    const bool is_used = std::ranges::count(std::views::values(layout.columns), column) > 0;
    if (!is_used && !choices.contains(lowercase(cells[column]))) layout.unused.push_back(column);
  }
  return keys;
}

}  // namespace

std::optional<Layout> find_layout(const std::vector<std::string>& cells, const ColumnChoices& choices) {
  if (cells.size() < 2 || std::ranges::count_if(cells, is_number) > 1) return std::nullopt;
  Layout layout{.headings = cells, .tagged = cells[1] == "Header"};
  const std::vector<std::string> keys = assign_columns(layout, choices);
  if (layout.has(Field::asset) && (layout.has(Field::shares) || layout.has(Field::weight))) {
    if (!layout.tagged || matches(cells[0], kPositionSections)) layout.section = Section::positions;
    if (layout.has(Field::trade) && !layout.has(Field::status)) layout.section = Section::trades;
    return layout;
  }
  if (std::ranges::any_of(cells, is_number)) return std::nullopt;
  for (const auto& [labels, amounts, label] : kBalances) {
    if (!find_key(keys, labels) || !find_key(keys, amounts)) continue;
    layout.columns[Field::asset] = *find_key(keys, labels);
    layout.columns[Field::value] = *find_key(keys, amounts);
    layout.balance_label = label;
    layout.section = Section::balances;
  }
  if (layout.has(Field::account) && find_key(keys, kAccountSummaries)) layout.section = Section::accounts;
  const bool is_header =
      layout.tagged || layout.section != Section::other ||
      (cells.size() > 2 && std::ranges::any_of(keys, [](const auto& key) { return says(key, Label::heading); }));
  return is_header ? std::optional(layout) : std::nullopt;
}

std::vector<std::string> field_names() {
  const auto names = std::views::keys(kHeadings);
  return {names.begin(), names.end()};
}

bool matches(std::string_view text, std::string_view patterns) {
  return !text.empty() && find_key(std::array{heading_key(text)}, patterns);
}

bool says(std::string_view cell, Label label) {
  return matches(cell, std::ranges::find(kLabels, label, &decltype(kLabels)::value_type::first)->second);
}

std::string capture(const std::string& text, Phrase phrase) {
  // The accounts are as Schwab's two exports, Merrill and Interactive Brokers name them.
  static const std::map<Phrase, std::regex> kPhrases = {
      {Phrase::account,
       std::regex(R"(^Positions for account (.+?)(?: as of .*)?$|^(?!Positions for)(.*(?:\.\.\.|…|XXXX-?)\w{3,4})$|)"
                  R"(^(?:Selected account\(s\): ?)?([^,]*\b\d\d[A-Z]-\w{5})(?:$|, Value)|)"
                  R"(, Data, (?:Account|Cuenta), ([\w*]+))")},
      {Phrase::accounts, std::regex(R"(, Data, (?:Accounts Included|Cuentas incluidas), (.+, .+))")},
      {Phrase::base_currency, std::regex(R"(, Data, (?:Base Currency|Divisa base), (\w{3})$)")},
      {Phrase::date,
       std::regex(R"((?:as of|downloaded|generated at|exported on|created at|, Period,).*\b(\d{4}[-/]\d\d[-/]\d\d|)"
                  R"(\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d[-/.][a-z]{3,4}[-/.]\d{4}|[a-z]{3,9}[ -]\d\d?,?[ -]\d{4}))",
                  std::regex::icase)},
      {Phrase::symbol_marks, std::regex(R"((\*+$| +! .*| +!$| +Executed .*))")},
      {Phrase::lot_date, std::regex(R"(^(\d\d?[/.]\d\d?[/.]\d{2,4}|\d{4}-\d\d-\d\d|Various)(?: \(.*)?$)")},
      {Phrase::order_number, std::regex(R"(^(?:Limit )?(.*?)(?: Shares?)?$)", std::regex::icase)}};
  std::smatch match;
  // Longer text is legal prose, which states nothing about the account. Only one group of a pattern matches.
  return text.size() <= 160 && std::regex_search(text, match, kPhrases.at(phrase)) ? match.format("$1$2$3$4") : "";
}

std::string_view suspected_field(const Layout& layout, std::size_t column, std::string_view cell) {
  const std::string& heading = layout.headings[column];
  if (is_missing(cell) || matches(heading, kHarmless)) return {};
  if (matches(cell, "buy sell short sold bought sellshort")) return "side";
  if (matches(heading, "short shortq* shortshares isshort") && !matches(cell, "n no false 0 0*0")) return "side";
  if (says(cell, Label::lot)) return "level";
  if (matches(cell, "cancel*ed filled expired rejected")) return "status";
  return !layout.has(Field::currency) && split_currency(cell).text.empty() ? "currency" : "";
}

bool states_condition(std::string_view heading, std::string_view cell) {
  if (matches(heading, "stop* trigger* trail* auxprice")) return cell.find_first_of("123456789") < cell.size();
  return matches(heading, "*type *price action side *status *condition* strategy* order*") &&
         says(cell, Label::conditional);
}

Instrument find_instrument(std::string_view asset_class, const std::string& asset, const std::string& description,
                           bool in_percent) {
  static const std::regex kOption(R"(\d{6}[CP]\d|\d [CP]$|\d (Call|Put)$|^(CALL|PUT) )");
  // The CUSIP of a debt has a letter in its seventh or eighth place.
  static const std::regex kBond(
      R"(^\d{3}\w{3}(?!\d\d)\w\w\d |\d ?%.*\d\d|\d\d/\d\d/\d\d|\b(TREASURY (BILL|NOTE)|BDS|NTS|CPN|DUE)\b)");
  static const std::regex kIndexed(R"(\b(TIPS?|TII|INFL\w*|I/L|LINKED)\b)", std::regex::icase);
  static const std::regex kFuture(R"(^\w{2,4}[FGHJKMNQUVXZ]\d .*[A-Z]{3} ?\d\d$)");
  constexpr std::size_t kLongestTicker = 8;  // A CUSIP has nine. A fund of bonds is never priced in percent of par.
  const std::string name = asset.substr(0, 100);
  const std::string both = name + ' ' + description.substr(0, 100);
  if (matches(asset_class, "*option* opt fop") || std::regex_search(name, kOption)) return Instrument::option;
  if (matches(asset_class, "future* fut fx forward*") || std::regex_search(both, kFuture)) return Instrument::future;
  if (matches(asset_class, "stock* stk equit* etf* *fund* acciones aktien")) return Instrument::share;
  const bool is_bond = matches(asset_class, "*bond* *bill* fixedincome") || std::regex_search(both, kBond);
  const bool is_fund = (asset.size() <= kLongestTicker && !in_percent) || matches(both, "*etf* *fund* *ucits*");
  if (!is_bond || is_fund) return Instrument::unspecified;
  return std::regex_search(both, kIndexed) ? Instrument::inflation_linked_bond : Instrument::bond;
}

Denominated split_currency(std::string_view text) {
  static const std::regex kCode(R"((?:^| in |[^A-Za-z])([A-Z]{3}|GBp|ZAc|usd|eur|gbp)(?![A-Za-z]))");
  const std::string whole(text);
  const std::string lower = ' ' + lowercase(text) + ' ';
  const auto is_letter = [&](std::size_t at) { return std::isalpha(static_cast<unsigned char>(lower[at])) != 0; };
  if (text.ends_with('p') && is_number(text.substr(0, text.size() - 1)))
    return {whole.substr(0, text.size() - 1), "GBp"};
  for (const auto& [name, code] : kCurrencyNames) {
    const std::size_t at = lower.find(name);
    if (at == std::string::npos) continue;
    const std::size_t end = at + name.size() + (lower[at + name.size()] == 's' ? 1 : 0);
    if (is_letter(end - 1) && (is_letter(at - 1) || is_letter(end))) continue;
    const std::size_t start = at > 4 && lower.substr(at - 4, 4) == " in " ? at - 4 : at;
    return {std::string(trim(whole.substr(0, start - 1) + whole.substr(end - 1))), std::string(code)};
  }
  for (std::sregex_iterator match(whole.begin(), whole.end(), kCode), end; match != end; ++match) {
    if (!parse_price_unit(match->str(1))) continue;
    const std::size_t start = match->str().starts_with(" in ") ? match->position() : match->position(1);
    return {std::string(trim(whole.substr(0, start) + match->suffix().str())), match->str(1)};
  }
  return {whole, {}};
}

}  // namespace ballast::files

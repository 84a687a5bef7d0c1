#include "client/files/price_fields.h"

#include <algorithm>
#include <array>

#include "client/files/headings.h"
#include "core/base/text.h"

namespace ballast::files {
namespace {

// Each list holds heading keys, the preferred first. A key has lost its accented letters.
using Keys = std::string_view;
constexpr Keys kDates =
    "date dates datum tradedate pricedate observationdate datadate datetime timestamp fecha data day time month";
constexpr Keys kAdjusted =
    "adjclose adjustedclose closeadj adjprice adjustedprice adjusted totalreturnindex totreturnindexgrossdvds";
constexpr Keys kCloses =
    "close closelast closeprice closingprice pxlast lastprice last schlusskurs schluss clture dernier cierre ultimo "
    "ltimo zuletzt nav prc dlyprc mthprc";
constexpr Keys kPrices = "price kurs prix value";
constexpr Keys kBars =
    "open high low openprice highprice lowprice pxopen pxhigh pxlow erster hoch tief erffnung ouv ouverture plushaut "
    "plusbas apertura abertura";
constexpr Keys kVolumes =
    "volume vol pxvolume dlyvol noofshares totaltradedquantity sharestraded stuecke stcke volumen";
constexpr Keys kDividends =
    "dividend dividends dividendamount divcash exdividend divamt dividende distribution distributions ausschttung";
constexpr Keys kGains = "capitalgains capitalgain capgains capitalgainsdistribution";
constexpr Keys kSplits = "split splits splitcoefficient splitfactor splitratio stocksplits";
constexpr Keys kReturns = "return returns ret dailyreturn logreturn pctchange change";
/// Beside these, a row is a trade or a holding, or its price has a scale of its own.
constexpr Keys kOtherMeanings = "action side buysell account accountnumber multiplier scale";
/// Parts of the headings of columns that a plain close needs in order to give a return.
constexpr Keys kActionWords = "divid distrib split capgain capitalgain adjfactor adjustmentfactor cfacpr ajexdi";

std::optional<std::size_t> find_field(const Headings& headings, Keys keys) {
  Headings reduced(headings.size());
  std::ranges::transform(headings, reduced.begin(), heading_key);
  for (const std::string& key : split(keys, ' ')) {
    if (const auto found = std::ranges::find(reduced, key); found != reduced.end()) return found - reduced.begin();
  }
  return std::nullopt;
}

bool is_among(const std::string& heading, std::initializer_list<Keys> lists) {
  const std::string key = ' ' + heading_key(heading) + ' ';
  return std::ranges::any_of(lists,
                             [&](Keys keys) { return (' ' + std::string(keys) + ' ').find(key) != std::string::npos; });
}

void refuse_unknown_meanings(const Table& table, std::size_t header, const Headings& fields,
                             const PriceColumns& source) {
  const bool needs_actions = !source.columns[kAdjustedClose] && !source.columns[kTotalReturn];
  for (std::size_t column = 0; column < fields.size(); ++column) {
    if (fields[column].empty() || std::ranges::count(source.columns, column) > 0) continue;
    const std::string key = heading_key(fields[column]);
    const auto has = [&](const std::string& word) { return key.find(word) != std::string::npos; };
    if (is_price_heading(fields[column]) && std::ranges::count(fields, fields[column]) > 1)
      table.fail(header,
                 std::format("{} heads two columns; name each one's asset in a row above", quote(fields[column])));
    if (is_among(key, {kOtherMeanings}) ||
        (needs_actions && !has("yield") && std::ranges::any_of(split(kActionWords, ' '), has))) {
      table.fail(header, std::format("the column {} could change what the prices mean, and is not understood; to do "
                                     "without it, name the price with --price-column",
                                     quote(fields[column])));
    }
  }
}

}  // namespace

std::optional<std::size_t> date_column(const Headings& headings) {
  return find_field(headings, kDates);
}

bool is_date_heading(const std::string& heading) {
  return is_among(heading, {kDates});
}

bool is_price_heading(const std::string& heading) {
  return is_among(heading, {kAdjusted, kCloses, kPrices});
}

bool is_field_heading(const std::string& heading) {
  return is_among(heading, {kAdjusted, kCloses, kPrices, kBars, kVolumes, kDividends, kGains, kSplits});
}

bool are_fields(const Headings& headings) {
  const auto count = [&](std::initializer_list<Keys> lists, std::size_t shortest = 1) {
    return std::ranges::count_if(
        headings, [&](const std::string& one) { return one.size() >= shortest && is_among(one, lists); });
  };
  // LOW and OPEN are tickers too, so among many columns a few such names prove nothing. No ticker has six letters.
  const auto columns = std::ssize(headings) - std::ranges::count(headings, "");
  const auto figures = count({kBars, kVolumes});
  const bool has_price = count({kAdjusted, kCloses, kPrices, kReturns}) > 0;
  return count({kVolumes, kDividends, kGains, kSplits}, 6) > 0 ||
         (columns <= 24 && (figures >= 2 || (has_price && (columns <= 4 || figures > 0))));
}

PriceColumns choose_fields(const Table& table, std::size_t header, const Headings& fields,
                           const PriceOptions& options) {
  PriceColumns source{.columns = {find_field(fields, kAdjusted), find_field(fields, kCloses),
                                  find_field(fields, kVolumes), find_field(fields, kDividends),
                                  find_field(fields, kGains), find_field(fields, kSplits)}};
  auto& [adjusted, close, volume, dividend, gains, split, total_return] = source.columns;
  const bool has_bars = volume || find_field(fields, kBars);
  const auto price = find_field(fields, kPrices);
  if (!close && (has_bars || adjusted || dividend || gains || split)) close = price;
  Headings named;
  std::ranges::copy_if(fields, std::back_inserter(named), [](const std::string& field) { return !field.empty(); });
  if (!options.price_column.empty()) {
    const auto chosen = std::ranges::find(fields, lowercase(options.price_column), lowercase);
    if (chosen == fields.end())
      table.fail(header,
                 std::format("there is no column {}; there are {}", quote(options.price_column), listed(named, 12)));
    const auto column = static_cast<std::size_t>(chosen - fields.begin());
    if (column != close && column != adjusted) return {.columns = {column}};
    if (column == close) adjusted.reset();
  }
  source.is_crsp = close && is_among(fields[*close], {"prc dlyprc mthprc"});
  if (source.is_crsp) total_return = find_field(fields, "ret dlyret mthret");
  // yfinance's Close already allows for the dividends and splits that it lists beside it.
  if (!adjusted && find_field(fields, "stocksplits")) std::swap(adjusted, close);
  if (adjusted || close) {
    source.price_only = !adjusted && !dividend && !gains && !total_return;
  } else if (price) {
    adjusted = price;
  } else if (find_field(fields, kReturns) && !options.indicator) {
    table.fail(header, "the file holds returns, not prices; import the price history instead");
  } else if (named.size() == 1 && !is_field_heading(named.front())) {
    adjusted = std::ranges::find(fields, named.front()) - fields.begin();
  } else {
    table.fail(header,
               std::format("cannot tell which of {} is the price; name it with --price-column, or use --wide if "
                           "each column is an asset",
                           listed(named, 12)));
  }
  if (options.price_column.empty()) refuse_unknown_meanings(table, header, fields, source);
  return source;
}

}  // namespace ballast::files

#include "core/market/currency_pairs.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "core/base/currency.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::market {
namespace {

/// Two sources fix a day's rate hours apart, and so differ by a percent or two on the wildest days.
constexpr double kSourcesDiffer = 0.05;

/// One or two changed rates are corrections.
constexpr int kFewestContradictions = 3;

SeriesToImport as_rate(std::vector<Row> rows, const std::string& pair, Dating dating) {
  for (Row& row : rows) row = {row.date, row.adjusted, NAN};
  return {.name = pair,
          .kind = Kind::exchange_rate,
          .currency = pair.substr(3),
          .rows = std::move(rows),
          .dating = dating,
          .notes = {"Stored as exchange rates"}};
}

/// The new rows, and the stored ones on all other dates.
std::vector<Row> with_stored_rows(std::vector<Row> rows, const Series& stored) {
  std::set<Date> dates;
  for (const Row& row : rows) dates.insert(row.date);
  std::ranges::copy_if(stored.stored_rows(), std::back_inserter(rows),
                       [&](const Row& row) { return !dates.contains(row.date); });
  return rows;
}

}  // namespace

std::optional<std::string> currency_pair(std::string_view name) {
  std::string letters = lowercase(name);
  if (letters.size() == 5 && letters.ends_with("=x")) letters.insert(0, "usd");
  for (const std::string_view suffix : {"=x", " curncy"}) {
    if (letters.ends_with(suffix)) letters.resize(letters.size() - suffix.size());
  }
  if (letters.size() == 7 && letters.find_first_of("/._-") == 3) letters.erase(3, 1);
  if (letters.size() != 6) return std::nullopt;
  const std::optional<PriceUnit> base = parse_price_unit(letters.substr(0, 3));
  const std::optional<PriceUnit> quoted = parse_price_unit(letters.substr(3));
  if (!base || !quoted || base == quoted || base->size != 1 || quoted->size != 1) return std::nullopt;
  return base->currency + quoted->currency;
}

std::string require_currency_pair(const std::string& name) {
  if (const auto pair = currency_pair(name)) return *pair;
  throw InvalidInput("INVALID_NAME", "{} cannot name an exchange rate; use two ISO 4217 codes, as in EURUSD",
                     quote(name))
      .with("asset", name);
}

std::vector<SeriesToImport> with_exchange_rates(const PriceHistory& history, std::vector<SeriesToImport> incoming,
                                                bool replace) {
  std::vector<SeriesToImport> all;
  std::map<std::string, SeriesToImport> rates;
  const auto add_rate = [&](SeriesToImport rate) {
    if (const auto found = rates.find(rate.name); found != rates.end()) {
      append_piece(found->second, std::move(rate));
    } else {
      rates[rate.name] = std::move(rate);
    }
  };
  for (SeriesToImport& series : incoming) {
    const bool by_name = series.kind == Kind::asset && series.kind_from_name && currency_pair(series.name);
    if (!by_name && series.kind != Kind::exchange_rate) {
      all.push_back(std::move(series));
      continue;
    }
    const std::string pair = require_currency_pair(series.name);
    const SeriesPtr stored = history.find(series.name);
    if (!by_name || !stored || stored->info().kind != Kind::asset || (replace && series.name == pair)) {
      add_rate(as_rate(std::move(series.rows), pair, series.dating));
      continue;
    }
    if (lowercase(series.name) == lowercase(pair)) {
      series.notes.emplace_back("Stored as assets, which convert nothing; rename them and import again to have rates");
    } else {
      const bool is_first = !replace && !history.find(pair);
      add_rate(as_rate(is_first ? with_stored_rows(series.rows, *stored) : series.rows, pair, series.dating));
    }
    all.push_back(std::move(series));
  }
  for (auto& [name, rate] : rates) all.push_back(std::move(rate));
  return all;
}

void check_rates_agree(const Series& stored, const SeriesToImport& series) {
  // The stored rates after a jump are in doubt, and new ones may mend them.
  const auto& alerts = stored.info().alerts;
  const auto jump =
      std::ranges::find_if(alerts, [](const Alert& alert) { return alert.kind == AlertKind::jump && !alert.accepted; });
  int agreeing = 0;
  int contradicting = 0;
  std::pair<Row, double> example;
  for (const Row& row : series.rows) {
    const std::optional<Row> old = stored.last_row(row.date);
    if (!old || old->date != row.date || (jump != alerts.end() && row.date >= jump->date)) continue;
    const bool agrees = std::abs(std::log(row.adjusted / old->adjusted)) <= kSourcesDiffer;
    ++(agrees ? agreeing : contradicting);
    if (!agrees) example = {row, old->adjusted};
  }
  if (contradicting < kFewestContradictions || contradicting <= agreeing) return;
  throw Refused("INCOMPATIBLE_SERIES",
                "{} is stored as {} on {} and the new rate is {}, and most other dates disagree too; it must be the "
                "{} that one {} buys",
                series.name, example.second, ballast::to_string(example.first.date), example.first.adjusted,
                series.name.substr(3), series.name.substr(0, 3))
      .with("asset", series.name);
}

}  // namespace ballast::market

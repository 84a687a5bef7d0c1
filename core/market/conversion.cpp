#include "core/market/conversion.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/market/dating.h"
#include "core/market/view.h"

namespace ballast::market {
namespace {

/// Within a history a rate serves for a week, which covers a central bank's longest holidays.
constexpr int kHistoryAgeDays = 7;
/// The default forecaster's look-back. Rates that are missing before it change little.
constexpr Days kForecastSpan{4 * 365 + 1};

std::size_t recent_rows(const Series& series, Date as_of) {
  return series.count_until(as_of) - series.count_until(as_of - kForecastSpan);
}

}  // namespace

DailyRates::DailyRates(ExchangeRate rate, Date until, Days max_age) : rate_(std::move(rate)), max_age_(max_age) {
  const auto [first, last] = rate_.stored_dates();
  if (last < first) return;
  first_ = first;
  fixings_ = rate_.between(first, std::min(last + max_age, until), max_age);
}

void DailyRates::require(Date date) const {
  if (std::isnan(on(date))) std::ignore = rate_.on(date, max_age_);
}

Converter::Converter(const PriceHistory& history, std::string base, Frequency frequency, Date until, int max_age_days)
    : history_(history),
      base_(std::move(base)),
      until_(until),
      max_age_(rate_age_limit(frequency, std::max(max_age_days, kHistoryAgeDays))) {}

DailyRatesPtr Converter::rates(const std::string& currency) {
  if (base_.empty() || currency == base_) return nullptr;
  DailyRatesPtr& found = rates_[currency];
  if (!found) found = std::make_shared<DailyRates>(ExchangeRate(history_, currency, base_), until_, max_age_);
  return found;
}

SeriesPtr Converter::convert(const SeriesPtr& series, const std::string& currency) {
  const DailyRatesPtr daily = rates(currency);
  if (!daily) return series;
  std::vector<Row> rows;
  rows.reserve(series->stored_rows().size());
  for (Row row : series->stored_rows()) {
    row.adjusted *= daily->on(row.date);
    if (!std::isnan(row.adjusted)) rows.push_back(row);
  }
  if (rows.empty()) return nullptr;
  SeriesInfo info = series->info();
  std::erase_if(info.alerts, [&](const Alert& alert) { return alert.date > rows.back().date; });
  return std::make_shared<Series>(std::move(info), std::move(rows));
}

SeriesPtr Converter::convert_covering(const SeriesPtr& series, const std::string& currency, Date date) {
  if (const DailyRatesPtr daily = rates(currency)) {
    if (has_unclear_dating(*series, date)) refuse_unclear_dating(*series, date, "converted to " + base_);
    daily->require(series->last_row(date).value_or(series->rows().front()).date);
  }
  return convert(series, currency);
}

std::vector<SeriesPtr> Converter::convert_declared(const std::vector<SeriesPtr>& assets) {
  std::vector<SeriesPtr> converted;
  for (const SeriesPtr& series : assets) {
    const std::optional<PriceUnit> unit = declared_unit(series->info());
    if (SeriesPtr one = unit ? convert(series, unit->currency) : nullptr) converted.push_back(std::move(one));
  }
  if (converted.empty() && !assets.empty()) {
    throw Refused("NO_EXCHANGE_RATE", "no stored asset is declared in {0}, or in a currency that has a rate to {0}",
                  base_)
        .with("currency", base_);
  }
  return converted;
}

void refuse_short_rate_history(const std::string& asset, const std::string& pair) {
  throw Refused("NO_EXCHANGE_RATE",
                "the exchange rate {} covers too few of the prices of {} for a forecast; import its history", pair,
                asset)
      .with("pair", pair)
      .with("asset", asset);
}

ConvertedAssets in_base_currency(const PriceHistory& history, std::vector<SeriesPtr> assets,
                                 const Currencies& currencies, Date as_of, int max_age_days) {
  ConvertedAssets result{std::move(assets)};
  if (currencies.foreign.empty()) return result;
  const Frequency frequency = result.assets.front()->info().frequency;
  Converter converter(history, currencies.base, frequency, as_of, max_age_days);
  std::set<std::string> checked;
  std::set<std::string> incomplete;
  for (SeriesPtr& series : result.assets) {
    const std::string& currency = currencies.of(series->name());
    if (currency == currencies.base || !series->last_row(as_of)) continue;
    if (checked.insert(currency).second)
      std::ignore = ExchangeRate(history, currency, currencies.base).on(as_of, rate_age_limit(frequency, max_age_days));
    SeriesPtr converted = converter.convert_covering(series, currency, as_of);
    const std::string pair = currency + currencies.base;
    if (recent_rows(*converted, as_of) < recent_rows(*series, as_of)) incomplete.insert(pair);
    if (!usable(*converted, as_of, max_age_days) && usable(*series, as_of, max_age_days))
      result.short_of_rates = {series->name(), pair};
    series = std::move(converted);
  }
  if (!incomplete.empty()) {
    result.notes.push_back("The forecast leaves out the days on which these exchange rates are missing: " +
                           listed({incomplete.begin(), incomplete.end()}) + ".");
  }
  return result;
}

}  // namespace ballast::market

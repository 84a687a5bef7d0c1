#include "core/trade/row_reading.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/base/errors.h"
#include "core/base/market_value.h"
#include "core/base/text.h"

namespace ballast::trade {
namespace {

/// A broker's exchange rate is of its own hour, and an undated file may be a long weekend old. So the rate of any of
/// the days before will do.
constexpr Days kRateWindow{4};
/// A row's value serves only as a check, so its rate may be older than an order's.
constexpr int kRateAgeDays = 7;

/// What a row's value is in whole units of the listing's currency.
struct ValueReading {
  std::string currency;  ///< That it is written in.
  double per_unit;       ///< For each unit that it is written in.
  double least_per_unit;
  double most_per_unit;
  std::optional<bool> in_pence;
};

ValueReading converted(const PriceUnit& unit, const std::string& currency, Date date, const Pricing& pricing) {
  if (currency.empty() || unit.currency == currency) return {unit.currency, unit.size, unit.size, unit.size};
  const market::ExchangeRate rate(pricing.history, unit.currency, currency);
  const Days max_age = market::rate_age_limit(pricing.frequency, std::max(pricing.max_age_days, kRateAgeDays));
  const double latest = unit.size * rate.on(date, max_age).rate;
  ValueReading reading{unit.currency, latest, latest, latest};
  for (const market::Fixing& fixing : rate.between(date - kRateWindow, date, max_age)) {
    reading.least_per_unit = std::fmin(reading.least_per_unit, unit.size * fixing.rate);
    reading.most_per_unit = std::fmax(reading.most_per_unit, unit.size * fixing.rate);
  }
  return reading;
}

std::vector<ValueReading> value_readings(const Holding& holding, const std::string& currency, Date date,
                                         const Pricing& pricing) {
  const PriceUnit own = parse_price_unit(holding.currency).value_or(PriceUnit{});
  const std::optional<PriceUnit> stated = parse_price_unit(holding.value_currency);
  // One column of currencies may cover both the price and the value, and then pence may be meant of the price alone.
  const bool may_be_pence = own.size != 1 && (!stated || stated == own);
  if (stated && !may_be_pence) return {converted(*stated, currency, date, pricing)};
  std::vector<ValueReading> readings = {{currency, 1, 1, 1, may_be_pence ? std::optional(false) : std::nullopt}};
  if (may_be_pence) readings.push_back({currency, own.size, own.size, own.size, true});
  if (!stated && currency != pricing.currencies.base)
    readings.push_back(converted({pricing.currencies.base}, currency, date, pricing));
  return readings;
}

/// `scale` takes the shares times the price to whole units of the listing's currency.
bool agrees(const Holding& holding, double scale, const ValueReading& reading) {
  const double value = holding.value.value();
  const double implied = value == 0 ? reading.per_unit : holding.shares * holding.price.value() * scale / value;
  const double per_unit = std::clamp(implied, reading.least_per_unit, reading.most_per_unit);
  return value_agrees(holding.shares, holding.price.value(), scale / per_unit, value);
}

[[noreturn]] void refuse(const Holding& holding, const ListingOptions& options, double per_unit) {
  const double multiplier = options.multipliers.front();
  const double worth = holding.shares * holding.price.value() * multiplier * options.price_sizes.front() / per_unit;
  throw Refused("VALUE_MISMATCH",
                "{}{:.10g} shares of {} at {:.10g}{} are worth {:.2f}{}{}, but their value is given as {:.2f}; correct "
                "the row, or if one share is worth a multiple of its price, declare that multiplier",
                where(holding), holding.shares, quote(holding.asset), holding.price.value(),
                multiplier == 1 ? "" : std::format(" with a multiplier of {:g}", multiplier), worth,
                holding.value_currency.empty() ? "" : " ", holding.value_currency, holding.value.value())
      .with("asset", holding.asset);
}

}  // namespace

std::vector<RowReading> readings_of(const Holding& holding, const ListingOptions& options,
                                    std::optional<Date> holdings_date, const Pricing& pricing) {
  const bool has_price = holding.price.value_or(0) > 0;
  const Date date = std::min(holdings_date.value_or(pricing.as_of), pricing.as_of);
  const std::vector<ValueReading> values =
      holding.value ? value_readings(holding, options.currency, date, pricing) : std::vector<ValueReading>(1);
  std::vector<RowReading> readings;
  for (const double multiplier : options.multipliers) {
    for (const double size : options.price_sizes) {
      for (const ValueReading& value : values) {
        if (has_price && holding.value && !agrees(holding, multiplier * size, value)) continue;
        RowReading& reading =
            readings.emplace_back(RowReading{multiplier, size, std::nullopt, 0, value.in_pence, value.currency});
        if (has_price) {
          reading.price = *holding.price * size;
          reading.rounding = price_rounding(*holding.price) * size;
        } else if (holding.value && holding.shares != 0) {
          const double scale = value.per_unit / (holding.shares * multiplier);
          reading.price = *holding.value * scale;
          reading.rounding = std::abs(scale) * value_rounding(*holding.value);
        }
      }
    }
  }
  if (readings.empty()) refuse(holding, options, values.front().per_unit);
  return readings;
}

}  // namespace ballast::trade

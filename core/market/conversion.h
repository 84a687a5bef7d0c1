#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/market/currencies.h"
#include "core/market/exchange_rate.h"

// Price histories in a portfolio's base currency.
namespace ballast::market {

/// One exchange rate for every calendar day up to some date.
class DailyRates {
 public:
  DailyRates(ExchangeRate rate, Date until, Days max_age);

  /// NaN if the rate is missing or stale on that day.
  [[nodiscard]] double on(Date date) const {
    const auto day = static_cast<std::size_t>((date - first_).count());
    return day < fixings_.size() ? fixings_[day].rate : NAN;
  }

  /// Throws what ExchangeRate::on throws, if there is no rate on that day.
  void require(Date date) const;

 private:
  ExchangeRate rate_;
  Days max_age_;
  Date first_;
  std::vector<Fixing> fixings_;
};

/// Null for an asset that is in the base currency.
using DailyRatesPtr = std::shared_ptr<const DailyRates>;

/// Converts assets of one frequency to a base currency, and works out each rate once. It refers to the
/// history, and is for one thread at a time.
class Converter {
 public:
  /// Nothing after `until` is read.
  Converter(const PriceHistory& history, std::string base, Frequency frequency, Date until = Date::max(),
            int max_age_days = 0);

  [[nodiscard]] DailyRatesPtr rates(const std::string& currency);

  /// The series with each adjusted close multiplied by its own day's rate, and with its description and plain closes as
  /// they were. Days without a rate are left out, and if that is all of them the result is null. A series in the base
  /// currency is returned as it is.
  [[nodiscard]] SeriesPtr convert(const SeriesPtr& series, const std::string& currency);

  /// The same, but it throws Refused, naming the pair, unless the last price on or before `date` has a rate.
  [[nodiscard]] SeriesPtr convert_covering(const SeriesPtr& series, const std::string& currency, Date date);

  /// Converts the assets that have a declared currency and a rate, and leaves out the rest. Throws Refused if that is
  /// all of them.
  [[nodiscard]] std::vector<SeriesPtr> convert_declared(const std::vector<SeriesPtr>& assets);

 private:
  const PriceHistory& history_;
  std::string base_;
  Date until_;
  Days max_age_;
  std::map<std::string, DailyRatesPtr> rates_;
};

[[noreturn]] void refuse_short_rate_history(const std::string& asset, const std::string& pair);

/// Assets as a decision on one date sees them.
struct ConvertedAssets {
  std::vector<SeriesPtr> assets;
  std::vector<std::string> notes;
  /// An asset that has enough prices for a forecast and too few of them with a rate, and its pair of currencies.
  std::optional<std::pair<std::string, std::string>> short_of_rates;

  /// Throws Refused, naming the pair, if there is such an asset.
  void require_rate_history() const {
    if (short_of_rates) refuse_short_rate_history(short_of_rates->first, short_of_rates->second);
  }
};

/// Throws Refused, naming the pair, if a rate is missing or stale on `as_of`.
[[nodiscard]] ConvertedAssets in_base_currency(const PriceHistory& history, std::vector<SeriesPtr> assets,
                                               const Currencies& currencies, Date as_of, int max_age_days);

}  // namespace ballast::market

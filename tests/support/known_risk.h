#pragma once

#include <chrono>
#include <cmath>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/base/random.h"
#include "core/forecast/estimators.h"
#include "tests/support/markets.h"

// Prices whose risk is known. Every shock is one step up or down, so a variance has no sampling error.
namespace ballast::test {

inline constexpr Date kRiskDate{std::chrono::year(2023) / 12 / 29};

inline bool is_weekday(Date date) {
  return std::chrono::weekday(date).iso_encoding() <= 5;
}

/// The days of some years up to kRiskDate that `keep` accepts.
inline std::vector<Date> days_where(const std::function<bool(Date)>& keep, int years = 5) {
  std::vector<Date> dates;
  for (Date date = kRiskDate - Days(365 * years); date <= kRiskDate; date += Days(1)) {
    if (keep(date)) dates.push_back(date);
  }
  return dates;
}

/// Weekdays less nine holidays a year, which differ from one `exchange` to the next.
inline std::vector<Date> exchange_days(int exchange = 0, int years = 5) {
  return days_where([=](Date date) { return is_weekday(date) && (day_number(date) + 5 * exchange) % 29 != 2; }, years);
}

/// Log returns with that annual volatility, if a year has `per_year` of them.
inline Vector shocks(std::size_t count, double volatility, std::uint64_t seed, double per_year = 252) {
  Random random(seed);
  const double step = volatility / std::sqrt(per_year);
  return Vector::NullaryExpr(static_cast<Index>(count), [&] { return random.uniform() < 0.5 ? -step : step; });
}

inline std::vector<market::Row> compound(const std::vector<Date>& dates, const Vector& log_returns) {
  std::vector<market::Row> rows;
  rows.reserve(dates.size());
  double price = 100;
  for (Index t = 0; t < log_returns.size(); ++t) rows.push_back({dates[t], price *= std::exp(log_returns[t]), NAN});
  return rows;
}

/// The rows that `keep` accepts, and the last.
inline std::vector<market::Row> thinned(std::vector<market::Row> rows, const std::function<bool(Date)>& keep) {
  const Date last = rows.back().date;
  std::erase_if(rows, [&](const market::Row& row) { return row.date != last && !keep(row.date); });
  return rows;
}

inline std::function<bool(Date)> at_random(double share, std::uint64_t seed) {
  return [=](Date date) { return Random(seed, day_number(date)).uniform() < share; };
}

using PricesByName = std::map<std::string, std::vector<market::Row>>;

inline market::MarketView view_of(const PricesByName& prices, market::Frequency frequency = market::Frequency::daily,
                                  Date as_of = kRiskDate) {
  std::vector<market::SeriesPtr> assets;
  for (const auto& [name, rows] : prices)
    assets.push_back(std::make_shared<market::Series>(market::SeriesInfo{.name = name, .frequency = frequency}, rows));
  return {std::move(assets), as_of};
}

/// The forecast annual volatility of some weights. An asset that has none is in the view all the same.
inline double volatility_of(const forecast::RiskModel& risk, const market::MarketView& view,
                            const std::map<std::string, double>& weights) {
  Vector vector = Vector::Zero(view.size());
  for (const auto& [name, weight] : weights)
    vector[std::ranges::find(view.names(), name) - view.names().begin()] = weight;
  return risk.annual_volatility(vector);
}

inline double volatility_of(const std::string& estimator, const market::MarketView& view,
                            const std::map<std::string, double>& weights) {
  return volatility_of(forecast::estimator(estimator)->forecast(view).risk, view, weights);
}

/// `count` stocks, S000 and on, each with a market risk of 16% and a specific risk of 20%. The market's seed is 0.
inline PricesByName plain_stocks(int count, const std::vector<Date>& dates = exchange_days()) {
  PricesByName prices;
  for (int i = 0; i < count; ++i)
    prices[std::format("S{:03}", i)] =
        compound(dates, shocks(dates.size(), 0.16, 0) + shocks(dates.size(), 0.2, 1000 + i));
  return prices;
}

}  // namespace ballast::test

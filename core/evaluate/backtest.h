#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/allocate/mandate.h"
#include "core/market/history.h"
#include "core/strategy/strategy.h"

namespace ballast::evaluate {

/// The StartBacktestRequest message documents each field.
struct BacktestRequest {
  std::vector<std::string> strategies;
  std::vector<std::vector<std::string>> portfolios;
  int random_count = 0;
  int random_size = 0;
  std::uint64_t seed = 0;
  Date from;
  Date to;
  std::optional<double> cost_bps;
  std::optional<int> lag_days;
  allocate::Mandate mandate;
  std::string cash_series;
  bool in_sample = false;
  int retrain_every = 0;
  bool keep_weights = false;
};

/// A checked request with its calendar laid out.
struct Course {
  BacktestRequest request;  ///< With 1/N among the strategies.
  std::size_t baseline;     ///< Where 1/N is.
  std::vector<std::vector<market::SeriesPtr>> portfolios;
  std::vector<market::SeriesPtr> indicators;
  market::Frequency frequency;
  std::vector<Date> days;           ///< Every trading day from the first decision to the end.
  std::vector<std::size_t> bounds;  ///< In `days`: each month's decision, and then the end.
  std::vector<double> cash_growth;  ///< Into each day from the one before.
  std::vector<double> cash_rates;   ///< Monthly, as known at each decision.
  allocate::Mandate charges;        ///< Only its costs are set: what trading is charged.
  int lag_days;

  [[nodiscard]] Index months() const { return std::ssize(bounds) - 1; }
  [[nodiscard]] Date date(Index month) const { return days[bounds[month]]; }
};

/// Throws InvalidInput, naming the field, or TooLarge. It reads no model.
[[nodiscard]] Course lay_out(BacktestRequest request, const market::PriceHistory& history);

/// A month in which no decision could be made.
struct Failure {
  Date date;
  std::string reason;
  std::string message;
};

/// One strategy on one portfolio. Vectors have an entry for each month.
struct Path {
  Vector returns;  ///< Net of costs.
  Vector traded;   ///< Zero for the opening purchase.
  Vector costs;
  double daily_squares = 0;      ///< The sum of the squared daily returns.
  double forecast_variance = 0;  ///< These three are sums over the months that had a decision.
  double effective_assets = 0;
  int decisions = 0;
  double log_likelihood = 0;              ///< Of the daily returns under the risk forecast,
  double asset_days = 0;                  ///< and how many returns that is.
  RowMatrix weights;                      ///< As decided, if they were asked for: a column for each asset.
  std::vector<forecast::Regime> regimes;  ///< Of the first portfolio only.
  std::vector<Failure> failures;
  bool failed = false;  ///< The first month failed, so there is no path.
  bool in_sample = false;
  int late_listings = 0;
  int delistings = 0;
};

struct BacktestHooks {
  /// The models to use from a date on; asked for the first month, and again every `retrain_every` months.
  std::function<strategy::ModelLookup(Date)> models;
  /// From any thread, as portfolio-months are finished. It may throw to end the backtest.
  std::function<void(std::int64_t done, std::int64_t total)> progress;
  int threads = 1;
};

struct Walk {
  std::vector<strategy::Strategy> strategies;  ///< As of the last month.
  std::vector<std::vector<Path>> paths;        ///< By strategy and then portfolio.
};

/// About how many bytes the walk and its result take.
[[nodiscard]] double backtest_bytes(const Course& course, int threads);

/// Walks every strategy forward over every portfolio. Throws Refused if one fails on them all.
[[nodiscard]] Walk walk_forward(const Course& course, const BacktestHooks& hooks);

}  // namespace ballast::evaluate

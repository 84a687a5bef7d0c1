#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/mandate/cost_model.h"
#include "core/mandate/mandate.h"
#include "core/market/conversion.h"
#include "core/strategy/target.h"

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
  mandate::Mandate mandate;
  std::string cash_series;
  bool in_sample = false;
  int retrain_every = 0;
  bool keep_weights = false;
  std::string currency;
  strategy::ModelPortfolio target;
};

/// A portfolio's assets as they are stored, and each one's rate to the base currency.
struct ListedAssets {
  std::vector<market::SeriesPtr> series;
  std::vector<market::DailyRatesPtr> rates;
};

/// A checked request with its portfolios, calendar and costs worked out.
struct BacktestPlan {
  BacktestRequest request;                                 ///< With 1/N among the strategies.
  std::size_t baseline;                                    ///< Where 1/N is.
  std::vector<std::vector<market::SeriesPtr>> portfolios;  ///< In the base currency.
  std::vector<ListedAssets> listed;                        ///< For each portfolio.
  std::string currency;                                    ///< The portfolios' one base currency, if they have one.
  std::vector<market::SeriesPtr> indicators;
  market::Frequency frequency;
  std::vector<Date> days;                 ///< Every trading day from the first decision to the end.
  std::vector<std::size_t> bounds;        ///< In `days`: each month's decision, and then the end.
  std::vector<double> cash_growth;        ///< Into each day from the one before.
  std::vector<double> cash_rates;         ///< Monthly, as known at each decision.
  double cost_bps;                        ///< What trading is charged, for assets without a rate of their own.
  std::vector<mandate::CostModel> costs;  ///< For each portfolio.
  int lag_days;
  std::vector<std::string> notes;  ///< For the result.

  [[nodiscard]] Index months() const { return std::ssize(bounds) - 1; }
  [[nodiscard]] Date date(Index month) const { return days[bounds[month]]; }
};

/// Throws InvalidInput, naming the field, TooLarge, or Refused for want of a currency or a rate. It reads no model.
[[nodiscard]] BacktestPlan plan_backtest(BacktestRequest request, const market::PriceHistory& history);

}  // namespace ballast::evaluate

#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/evaluate/dated_table.h"
#include "core/mandate/cost_model.h"
#include "core/mandate/mandate.h"
#include "core/market/conversion.h"
#include "core/strategy/target.h"
#include "core/trade/account.h"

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
  DatedTable dated_target;
  DatedTable signal;
  DatedTable benchmark;
  int every_months = 0;
  bool weekly = false;
  double value = 0;
  trade::Account dealing_rules;  ///< It has no holdings or cash.
};

/// A portfolio's assets as they are stored, and each one's rate to the base currency.
struct ListedAssets {
  std::vector<market::SeriesPtr> series;
  std::vector<market::DailyRatesPtr> rates;
  market::Currencies currencies;
};

/// The Period message documents each field. `from` and `to` are in the plan's `days`.
struct Period {
  std::string name;
  std::size_t from;
  std::size_t to;
  bool crisis = false;
  bool partial = false;
};

/// A checked request with its portfolios, calendar and costs worked out.
struct BacktestPlan {
  BacktestRequest request;                                 ///< With 1/N among the strategies.
  std::size_t baseline;                                    ///< Where 1/N is.
  std::vector<std::vector<market::SeriesPtr>> portfolios;  ///< In the base currency.
  std::vector<ListedAssets> listed;                        ///< For each portfolio.
  bool adds_baseline = false;                              ///< The caller did not name 1/N.
  std::vector<std::set<std::string>> only_tracked;         ///< Of each: the benchmark's members that it may not hold.
  std::string currency;                                    ///< The portfolios' one base currency, if they have one.
  std::vector<market::SeriesPtr> indicators;
  market::Frequency frequency;
  std::vector<Date> days;              ///< Every trading day from the first decision to the end.
  std::vector<std::size_t> bounds;     ///< In `days`: each month's start, and then the end.
  std::vector<std::size_t> decisions;  ///< In `days`.
  std::vector<Period> periods;
  std::string cash_series;                ///< Empty if the rate is taken as zero.
  std::vector<double> cash_growth;        ///< Into each day from the one before.
  std::vector<double> cash_rates;         ///< Monthly, as known at each month's start.
  double cost_bps;                        ///< What trading is charged, for assets without a rate of their own.
  std::vector<mandate::CostModel> costs;  ///< For each portfolio.
  int lag_days;
  DatedTable target;     ///< The request's, fixed or dated.
  DatedTable benchmark;  ///< The request's, or else its mandate's.
  ListedAssets benchmark_assets;
  bool follows_benchmark = false;      ///< Decisions need it, and the mandate has none of its own.
  bool benchmark_is_universe = false;  ///< An asset may be held only while it is a member.
  market::PriceHistory history;        ///< Empty unless an account is traded.
  std::vector<std::string> notes;      ///< For the result.

  [[nodiscard]] Index months() const { return std::ssize(bounds) - 1; }
  [[nodiscard]] Date date(Index month) const { return days[bounds[month]]; }
  /// In `days`. Trades are made by the next decision at the latest.
  [[nodiscard]] std::size_t trade_day(std::size_t decision) const {
    return std::min(decisions[decision] + lag_days,
                    decision + 1 < decisions.size() ? decisions[decision + 1] : days.size() - 1);
  }
  [[nodiscard]] strategy::ModelPortfolio target_on(Date date) const;
};

/// Throws InvalidInput, naming the field, TooLarge, or Refused for want of a currency or a rate. It reads no model.
[[nodiscard]] BacktestPlan plan_backtest(BacktestRequest request, const market::PriceHistory& history);

}  // namespace ballast::evaluate

#include "client/report/chart_series.h"

#include <cmath>
#include <span>
#include <vector>

#include <nlohmann/json.hpp>

#include "core/base/statistics.h"

namespace ballast::report {
namespace {

using Values = std::vector<double>;

/// The quantile interpolated between its two neighbours, so that the median of two portfolios lies halfway between
/// them.
double interpolated_quantile(const Values& values, double share) {
  if (values.size() < 2) return mean(values);
  const auto last = static_cast<double>(values.size() - 1);
  const double place = share * last;
  return std::lerp(quantile(values, std::floor(place) / last), quantile(values, std::ceil(place) / last),
                   place - std::floor(place));
}

Values quantile_by_date(const std::vector<Values>& by_date, double share) {
  Values series;
  for (const Values& portfolios : by_date) series.push_back(interpolated_quantile(portfolios, share));
  return series;
}

nlohmann::json strategy_series(const v1::BacktestResult& result, const v1::StrategyResult& strategy, int window) {
  const int months = result.dates_size() - 1;
  // For each date, these have a value for each portfolio.
  std::vector<Values> growth(months + 1);
  std::vector<Values> drawdown(months + 1);
  std::vector<Values> sharpe(months + 1 - window);
  Values weights;
  for (const v1::StrategyResult& portfolio : strategy.portfolios()) {
    if (portfolio.failed_portfolios() > 0) continue;
    WealthIndex wealth;
    Values excess_returns;
    for (int date = 0; date <= months; ++date) {
      if (date > 0) {
        wealth.compound(portfolio.monthly_returns(date - 1));
        excess_returns.push_back(portfolio.monthly_returns(date - 1) - result.cash_returns(date - 1));
      }
      growth[date].push_back(wealth.growth());
      drawdown[date].push_back(-wealth.drawdown());
      if (date >= window)
        sharpe[date - window].push_back(sharpe_ratio(std::span(excess_returns).last(window), 12).value_or(0));
    }
    weights.insert(weights.end(), portfolio.weights().begin(), portfolio.weights().end());
  }
  Values rolling_sharpe;
  for (const Values& portfolios : sharpe) rolling_sharpe.push_back(mean(portfolios));
  Values weight_quartiles;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
    weight_quartiles.push_back(interpolated_quantile(weights, share));
  return {{"growth_low", quantile_by_date(growth, 0.1)},
          {"growth", quantile_by_date(growth, 0.5)},
          {"growth_high", quantile_by_date(growth, 0.9)},
          {"drawdown", quantile_by_date(drawdown, 0.5)},
          {"rolling_sharpe", rolling_sharpe},
          {"weight_quartiles", weight_quartiles}};
}

}  // namespace

std::string chart_series(const v1::BacktestResult& result) {
  // A window of three years is steadier than one of a year, but needs six years to leave a line worth drawing.
  const int months = result.dates_size() - 1;
  const int window = std::min(months, months >= 72 ? 36 : 12);
  nlohmann::json strategies = nlohmann::json::array();
  for (const v1::StrategyResult& strategy : result.results())
    strategies.push_back(strategy_series(result, strategy, window));
  return nlohmann::json{{"sharpe_window", window}, {"strategies", std::move(strategies)}}.dump();
}

}  // namespace ballast::report

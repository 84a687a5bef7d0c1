#include "client/report/chart_series.h"

#include <cmath>
#include <span>
#include <vector>

#include <nlohmann/json.hpp>

#include "core/base/date.h"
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

Values mean_by_date(const std::vector<Values>& by_date) {
  Values series;
  for (const Values& portfolios : by_date) series.push_back(mean(portfolios));
  return series;
}

/// The power mean, mean(growth^(1/years))^years. On the last date growth^(1/years) is one plus a portfolio's annual
/// return, so the lines end in the order of the tables' mean annual returns. Neither the median nor the plain mean
/// does.
Values mean_growth(std::vector<Values> by_date, double years) {
  for (Values& portfolios : by_date) {
    for (double& growth : portfolios) growth = std::pow(std::max(growth, 0.0), 1 / years);
  }
  Values series = mean_by_date(by_date);
  for (double& growth : series) growth = std::pow(growth, years);
  return series;
}

double years_of(const v1::BacktestResult& result) {
  const Days length = parse_date("dates", *result.dates().rbegin()) - parse_date("dates", result.dates(0));
  return static_cast<double>(length.count()) / 365.25;
}

nlohmann::json strategy_series(const v1::BacktestResult& result, const v1::StrategyResult& strategy, int window) {
  const int months = result.dates_size() - 1;
  // For each date, these have a value for each portfolio.
  std::vector<Values> growth(months + 1);
  std::vector<Values> drawdown(months + 1);
  std::vector<Values> sharpe(months + 1 - window);
  Values weights;
  for (const v1::StrategyResult& portfolio : strategy.portfolios()) {
    if (portfolio.monthly_returns_size() < months) continue;
    WealthIndex wealth;
    Values excess_returns;
    growth[0].push_back(1);
    drawdown[0].push_back(0);
    for (int month = 0; month < months; ++month) {
      wealth.compound(portfolio.monthly_returns(month));
      excess_returns.push_back(portfolio.monthly_returns(month) - result.cash_returns(month));
      growth[month + 1].push_back(wealth.growth());
      drawdown[month + 1].push_back(
          -(month < portfolio.monthly_drawdowns_size() ? portfolio.monthly_drawdowns(month) : wealth.drawdown()));
      if (month + 1 < window) continue;
      if (const auto ratio = sharpe_ratio(std::span(excess_returns).last(window), 12))
        sharpe[month + 1 - window].push_back(*ratio);
    }
    weights.append_range(portfolio.weights());
  }
  Values weight_quartiles;
  for (const double share : {0.0, 0.25, 0.5, 0.75, 1.0})
    weight_quartiles.push_back(interpolated_quantile(weights, share));
  return {{"growth_low", quantile_by_date(growth, 0.1)},  {"growth", mean_growth(growth, years_of(result))},
          {"growth_high", quantile_by_date(growth, 0.9)}, {"drawdown", mean_by_date(drawdown)},
          {"rolling_sharpe", mean_by_date(sharpe)},       {"weight_quartiles", weight_quartiles}};
}

}  // namespace

nlohmann::json chart_series(const v1::BacktestResult& result) {
  // A window of three years is steadier than one of a year, but needs six years to leave a line worth drawing.
  const int months = result.dates_size() - 1;
  const int window = std::min(months, months >= 72 ? 36 : 12);
  nlohmann::json series = {{"sharpe_window", window}};
  for (const v1::StrategyResult& strategy : result.results())
    series["strategies"].push_back(strategy_series(result, strategy, window));
  if (result.has_benchmark()) series["benchmark"] = strategy_series(result, result.benchmark(), window);
  return series;
}

}  // namespace ballast::report

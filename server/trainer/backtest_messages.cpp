#include "server/trainer/backtest_messages.h"

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/strategy/rebalance.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

constexpr int kMostFailures = 20;

void set_scores(const evaluate::Scores& scores, v1::StrategyResult& message) {
  message.set_log_return(scores.log_return);
  message.set_annual_return(scores.annual_return);
  message.set_volatility(scores.volatility);
  message.set_daily_volatility(scores.daily_volatility);
  message.set_forecast_volatility(scores.forecast_volatility);
  message.set_sharpe(scores.sharpe);
  message.set_sortino(scores.sortino);
  message.set_max_drawdown(scores.max_drawdown);
  message.set_cvar(scores.cvar);
  message.set_traded_per_month(scores.traded_per_month);
  message.set_cost_per_year(scores.cost_per_year);
  message.set_effective_assets(scores.effective_assets);
  message.set_log_likelihood(scores.log_likelihood);
}

void add_counts(const evaluate::BacktestPath& path, v1::StrategyResult& message) {
  if (path.failed) {
    message.set_failed_portfolios(message.failed_portfolios() + 1);
    return;
  }
  message.set_failed_months(message.failed_months() + static_cast<int>(path.failures.size()));
  message.set_late_listings(message.late_listings() + path.late_listings);
  message.set_delistings(message.delistings() + path.delistings);
  message.set_in_sample(message.in_sample() || path.in_sample);
}

void add_path(const evaluate::BacktestPath& path, const std::optional<evaluate::Scores>& scores, bool detail,
              v1::StrategyResult& strategy) {
  v1::StrategyResult& portfolio = *strategy.add_portfolios();
  add_counts(path, portfolio);
  add_counts(path, strategy);
  for (const evaluate::FailedMonth& failure : path.failures) {
    if (strategy.failures_size() == kMostFailures) break;
    v1::MonthFailure& message = *strategy.add_failures();
    message.set_portfolio(strategy.portfolios_size());
    message.set_date(to_string(failure.date));
    message.set_reason(failure.reason);
    message.set_message(failure.message);
  }
  if (!scores) return;
  set_scores(*scores, portfolio);
  if (!detail) return;
  portfolio.mutable_monthly_returns()->Assign(path.returns.begin(), path.returns.end());
  portfolio.mutable_monthly_traded()->Assign(path.traded.begin(), path.traded.end());
  portfolio.mutable_weights()->Assign(path.weights.data(), path.weights.data() + path.weights.size());
  for (const forecast::Regime& regime : path.regimes) *strategy.add_regimes() = to_message(regime);
}

void set_comparison(const evaluate::StrategyResult& result, v1::Comparison& message) {
  constexpr std::array kVerdicts = {v1::VERDICT_BASELINE, v1::VERDICT_TOO_SHORT, v1::VERDICT_INDISTINGUISHABLE,
                                    v1::VERDICT_BETTER, v1::VERDICT_WORSE};
  message.set_sharpe_difference(result.against_baseline.difference);
  message.set_lower(result.against_baseline.lower);
  message.set_upper(result.against_baseline.upper);
  message.set_p_value(result.against_baseline.p_value);
  message.set_corrected_p_value(result.corrected_p_value);
  message.set_verdict(kVerdicts.at(static_cast<std::size_t>(result.verdict)));
  message.set_summary(result.summary);
}

void add_notes(const evaluate::BacktestPlan& course, v1::BacktestResult& message) {
  std::map<std::string, market::SeriesPtr> by_name;
  for (const auto& portfolio : course.portfolios) {
    for (const market::SeriesPtr& series : portfolio) by_name.emplace(series->name(), series);
  }
  std::vector<market::SeriesPtr> assets;
  std::vector<std::string> jumps;
  for (const auto& [name, series] : by_name) {
    assets.push_back(series);
    for (const market::Alert& alert : series->info().alerts) {
      const bool within = alert.date > course.days.front() && alert.date <= course.days.back();
      if (within && alert.kind == market::AlertKind::jump && !alert.accepted)
        jumps.push_back(name + " on " + to_string(alert.date));
    }
  }
  if (const auto note = strategy::price_only_note(assets)) message.add_notes(*note);
  if (!jumps.empty()) {
    message.add_notes(
        "These held jumps count as returns, and stop the decisions after them; settle them with `ballast prices "
        "alerts`: " +
        listed(jumps) + ".");
  }
  if (std::ranges::all_of(assets, [&](const market::SeriesPtr& series) {
        return series->rows().back().date >= course.date(course.months() - 1);
      })) {
    message.add_notes(
        "Every asset survives to the end. If they were picked with hindsight, every strategy is flattered.");
  }
}

}  // namespace

v1::BacktestResult to_message(const evaluate::BacktestPlan& course, const evaluate::BacktestRun& walk,
                              const std::vector<evaluate::StrategyResult>& results) {
  v1::BacktestResult message;
  for (std::size_t s = 0; s < results.size(); ++s) {
    v1::StrategyResult& strategy = *message.add_results();
    strategy.set_strategy(course.request.strategies[s]);
    set_scores(results[s].mean, strategy);
    set_comparison(results[s], *strategy.mutable_against_equal_weight());
    for (const auto& [asked_as, model] : walk.strategies[s].models)
      *strategy.add_models() = to_message(asked_as, model);
    for (std::size_t p = 0; p < course.portfolios.size(); ++p)
      add_path(walk.paths[s][p], results[s].portfolios[p], course.request.keep_weights, strategy);
  }
  for (Index month = 0; month <= course.months(); ++month) message.add_dates(to_string(course.date(month)));
  for (const auto& assets : course.portfolios) {
    v1::Portfolio& portfolio = *message.add_portfolios();
    for (const market::SeriesPtr& series : assets) portfolio.add_assets(series->name());
  }
  message.set_cost_bps(course.cost_bps);
  message.set_lag_days(course.lag_days);
  message.set_cash_series(course.request.cash_series);
  for (const double earned : evaluate::cash_returns(course)) message.add_cash_returns(earned);
  add_notes(course, message);
  return message;
}

}  // namespace ballast::server

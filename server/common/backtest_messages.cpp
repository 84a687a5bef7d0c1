#include "server/common/backtest_messages.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/market/simulation.h"
#include "core/service/trainer/backtest_job.h"
#include "server/common/convert.h"
#include "server/common/model_messages.h"

namespace ballast::server {
namespace {

constexpr int kMostFailures = 20;

void set_scores(const evaluate::Scores& scores, v1::StrategyResult& message) {
  message.set_log_return(scores.log_return);
  message.set_annual_return(scores.annual_return);
  message.set_volatility(scores.volatility);
  message.set_daily_volatility(scores.daily_volatility);
  message.set_forecast_volatility(scores.forecast_volatility);
  if (!std::isnan(scores.sharpe)) message.set_sharpe(scores.sharpe);
  if (!std::isnan(scores.sortino)) message.set_sortino(scores.sortino);
  message.set_max_drawdown(scores.max_drawdown);
  message.set_daily_max_drawdown(scores.daily_max_drawdown);
  message.set_cvar(scores.cvar);
  message.set_traded_per_month(scores.traded_per_month);
  message.set_cost_per_year(scores.cost_per_year);
  message.set_effective_assets(scores.effective_assets);
  message.set_log_likelihood(scores.log_likelihood);
  if (!std::isnan(scores.active_return)) message.set_active_return(scores.active_return);
  if (!std::isnan(scores.tracking_error)) message.set_tracking_error(scores.tracking_error);
  if (!std::isnan(scores.information_ratio)) message.set_information_ratio(scores.information_ratio);
  if (!std::isnan(scores.beta)) message.set_beta(scores.beta);
  message.set_annual_return_after_delisting_losses(scores.annual_return_after_delisting_losses);
  message.mutable_period_returns()->Assign(scores.period_returns.begin(), scores.period_returns.end());
}

/// Keeps the deeper of the path's worst fall and the one that the message has.
void add_drawdown(const evaluate::BacktestPlan& plan, const WealthIndex& wealth, int portfolio,
                  v1::StrategyResult& message) {
  if (wealth.max_drawdown() <= message.worst_drawdown().depth()) return;
  const WealthIndex::Fall& fall = wealth.worst_fall();
  v1::Drawdown& drawdown = *message.mutable_worst_drawdown();
  drawdown.set_depth(wealth.max_drawdown());
  drawdown.set_peak_date(to_string(plan.days[fall.peak]));
  drawdown.set_trough_date(to_string(plan.days[fall.trough]));
  drawdown.set_recovery_date(fall.recovery ? to_string(plan.days[*fall.recovery]) : "");
  drawdown.set_portfolio(portfolio);
}

void add_counts(const evaluate::BacktestPath& path, v1::StrategyResult& message) {
  if (path.failed) {
    message.set_failed_portfolios(message.failed_portfolios() + 1);
    return;
  }
  message.set_failed_months(message.failed_months() + static_cast<int>(path.failures.size()));
  message.set_late_listings(message.late_listings() + path.late_listings);
  message.set_delistings(message.delistings() + path.delistings);
  message.set_halts(message.halts() + path.halts);
  message.set_in_sample(message.in_sample() || path.in_sample);
}

void add_path(const evaluate::BacktestPlan& plan, const evaluate::BacktestPath& path,
              const std::optional<evaluate::Scores>& scores, v1::StrategyResult& strategy) {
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
    message.mutable_fields()->insert(failure.fields.begin(), failure.fields.end());
  }
  if (!scores) return;
  set_scores(*scores, portfolio);
  for (v1::StrategyResult* message : {&portfolio, &strategy})
    add_drawdown(plan, path.daily_wealth, strategy.portfolios_size(), *message);
  if (!plan.request.keep_weights) return;
  portfolio.mutable_monthly_drawdowns()->Assign(path.drawdowns.begin(), path.drawdowns.end());
  portfolio.mutable_monthly_returns()->Assign(path.returns.begin(), path.returns.end());
  portfolio.mutable_monthly_traded()->Assign(path.traded.begin(), path.traded.end());
  portfolio.mutable_weights()->Assign(path.weights.data(), path.weights.data() + path.weights.size());
  for (const forecast::Regime& regime : path.regimes) *strategy.add_regimes() = to_message(regime);
}

void set_comparison(const evaluate::Comparison& comparison, v1::Comparison& message) {
  message.set_sharpe_difference(comparison.gap.difference);
  message.set_lower(comparison.gap.lower);
  message.set_upper(comparison.gap.upper);
  message.set_p_value(comparison.gap.p_value);
  message.set_corrected_p_value(comparison.corrected_p_value);
  message.set_verdict(static_cast<v1::Verdict>(v1::VERDICT_BASELINE + std::to_underlying(comparison.verdict)));
  message.set_summary(comparison.summary);
}

void set_benchmark(const evaluate::BacktestPlan& plan, const evaluate::BacktestPath& path,
                   v1::BacktestResult& message) {
  message.set_benchmark_name(evaluate::benchmark_name(plan));
  v1::StrategyResult& benchmark = *message.mutable_benchmark();
  benchmark.set_strategy(message.benchmark_name());
  const evaluate::Scores scores = evaluate::score_path(plan, path, path);
  set_scores(scores, benchmark);
  benchmark.mutable_against_benchmark()->set_verdict(v1::VERDICT_BASELINE);
  add_path(plan, path, scores, benchmark);
}

void describe_walk(const evaluate::BacktestPlan& plan, v1::BacktestResult& message) {
  message.set_weekly(plan.request.weekly);
  message.set_every_months(plan.request.weekly ? 0 : std::max(plan.request.every_months, 1));
  message.set_value(plan.request.value);
  for (const evaluate::Period& period : plan.periods) {
    v1::Period& one = *message.add_periods();
    one.set_name(period.name);
    one.set_from_date(to_string(plan.days[period.from]));
    one.set_to_date(to_string(plan.days[period.to]));
    one.set_crisis(period.crisis);
    one.set_partial(period.partial);
  }
  message.set_simulated(std::ranges::any_of(
      plan.portfolios.front(), [](const market::SeriesPtr& series) { return market::is_simulated(series->name()); }));
}

evaluate::DatedTable to_table(const char* field, const v1::DatedTable& message) {
  evaluate::DatedTable table{.assets = to_vector(message.assets()),
                             .values = {message.values().begin(), message.values().end()},
                             .cash = {message.cash().begin(), message.cash().end()}};
  for (const std::string& date : message.dates()) table.dates.push_back(parse_date(field, date));
  return table;
}

}  // namespace

service::BacktestJobRequest from_message(const v1::StartBacktestRequest& message) {
  evaluate::BacktestRequest request{
      .strategies = to_vector(message.strategies()),
      .random_count = message.random_count(),
      .random_size = message.random_size(),
      .seed = message.seed(),
      .from = parse_date("from_date", message.from_date()),
      .to = parse_date("to_date", message.to_date()),
      .cost_bps = if_set(message.has_cost_bps(), message.cost_bps()),
      .lag_days = if_set(message.has_lag_days(), message.lag_days()),
      .mandate = from_message(message.mandate()),
      .cash_series = message.cash_series(),
      .in_sample = message.in_sample(),
      .retrain_every = message.retrain_every_months(),
      .keep_weights = message.detail(),
      .currency = message.currency(),
  };
  request.target = {to_map(message.target()), message.target_cash()};
  request.dated_target = to_table("dated_target", message.dated_target());
  request.signal = to_table("signal", message.signal());
  request.benchmark = to_table("benchmark", message.benchmark());
  request.every_months = message.every_months();
  request.weekly = message.weekly();
  request.value = message.value();
  request.dealing_rules.lot_shares = message.fractional() ? 0 : 1;
  request.dealing_rules.asset_lot_shares = to_map(message.asset_lot_shares());
  request.dealing_rules.min_trade_value = message.min_trade_value();
  for (const v1::Portfolio& portfolio : message.portfolios())
    request.portfolios.push_back(to_vector(portfolio.assets()));
  return {std::move(request), to_map(message.training_settings())};
}

v1::BacktestResult to_message(const service::BacktestReport& report) {
  const evaluate::BacktestPlan& plan = report.plan;
  const std::vector<evaluate::StrategyResult>& results = report.results;
  v1::BacktestResult message;
  message.set_job_id(std::to_string(report.job_id));
  message.set_price_revision(report.price_revision);
  for (std::size_t s = 0; s < results.size(); ++s) {
    v1::StrategyResult& strategy = *message.add_results();
    strategy.set_strategy(plan.request.strategies[s]);
    set_scores(results[s].mean, strategy);
    set_comparison(results[s].against_equal_weight, *strategy.mutable_against_equal_weight());
    if (const auto& comparison = results[s].against_benchmark)
      set_comparison(*comparison, *strategy.mutable_against_benchmark());
    for (const auto& [asked_as, model] : report.run.strategies[s].models)
      *strategy.add_models() = to_message(asked_as, model);
    add_losses(report.losses[s], *strategy.mutable_losses());
    for (std::size_t p = 0; p < plan.portfolios.size(); ++p)
      add_path(plan, report.run.paths[s][p], results[s].portfolios[p], strategy);
  }
  for (Index month = 0; month <= plan.months(); ++month) message.add_dates(to_string(plan.date(month)));
  for (const auto& assets : plan.portfolios) {
    v1::Portfolio& portfolio = *message.add_portfolios();
    for (const market::SeriesPtr& series : assets) portfolio.add_assets(series->name());
  }
  message.set_cost_bps(plan.cost_bps);
  message.set_currency(plan.currency);
  message.set_lag_days(plan.lag_days);
  message.set_cash_series(plan.cash_series);
  if (report.run.benchmark) set_benchmark(plan, *report.run.benchmark, message);
  describe_walk(plan, message);
  for (const double earned : evaluate::cash_returns(plan)) message.add_cash_returns(earned);
  message.mutable_notes()->Assign(report.notes.begin(), report.notes.end());
  return message;
}

}  // namespace ballast::server

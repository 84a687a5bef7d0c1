#include "server/common/backtest_messages.h"

#include <array>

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
  message.set_sharpe(scores.sharpe);
  message.set_sortino(scores.sortino);
  message.set_max_drawdown(scores.max_drawdown);
  message.set_daily_max_drawdown(scores.daily_max_drawdown);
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
    message.mutable_fields()->insert(failure.fields.begin(), failure.fields.end());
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
    set_comparison(results[s], *strategy.mutable_against_equal_weight());
    for (const auto& [asked_as, model] : report.run.strategies[s].models)
      *strategy.add_models() = to_message(asked_as, model);
    add_losses(report.losses[s], *strategy.mutable_losses());
    for (std::size_t p = 0; p < plan.portfolios.size(); ++p)
      add_path(report.run.paths[s][p], results[s].portfolios[p], plan.request.keep_weights, strategy);
  }
  for (Index month = 0; month <= plan.months(); ++month) message.add_dates(to_string(plan.date(month)));
  for (const auto& assets : plan.portfolios) {
    v1::Portfolio& portfolio = *message.add_portfolios();
    for (const market::SeriesPtr& series : assets) portfolio.add_assets(series->name());
  }
  message.set_cost_bps(plan.cost_bps);
  message.set_currency(plan.currency);
  message.set_lag_days(plan.lag_days);
  message.set_cash_series(plan.request.cash_series);
  for (const double earned : evaluate::cash_returns(plan)) message.add_cash_returns(earned);
  message.mutable_notes()->Assign(report.notes.begin(), report.notes.end());
  return message;
}

}  // namespace ballast::server

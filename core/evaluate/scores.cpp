#include "core/evaluate/scores.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/statistics.h"
#include "core/base/text.h"

namespace ballast::evaluate {
namespace {

constexpr std::array kFields = {&Scores::log_return,
                                &Scores::annual_return,
                                &Scores::volatility,
                                &Scores::daily_volatility,
                                &Scores::forecast_volatility,
                                &Scores::sharpe,
                                &Scores::sortino,
                                &Scores::max_drawdown,
                                &Scores::cvar,
                                &Scores::traded_per_month,
                                &Scores::cost_per_year,
                                &Scores::effective_assets,
                                &Scores::log_likelihood,
                                &Scores::daily_max_drawdown,
                                &Scores::active_return,
                                &Scores::tracking_error,
                                &Scores::information_ratio,
                                &Scores::beta,
                                &Scores::annual_return_after_delisting_losses};

constexpr std::array kActiveFields = {&Scores::active_return, &Scores::tracking_error, &Scores::information_ratio,
                                      &Scores::beta};

/// A longer list of a benchmark's members would not fit a table's heading.
constexpr std::size_t kMostNamedMembers = 3;

double years_of(const BacktestPlan& plan) {
  return static_cast<double>((plan.days.back() - plan.days.front()).count()) / 365.25;
}

double annual_return(const BacktestPlan& plan, double growth) {
  return std::expm1(std::log(growth) / years_of(plan));
}

void add_active_scores(const BacktestPlan& plan, const BacktestPath& path, const BacktestPath& yardstick,
                       const Vector& cash, Scores& scores) {
  if (yardstick.failed) {
    scores.active_return = scores.tracking_error = scores.information_ratio = scores.beta = NAN;
    return;
  }
  const Vector active = path.returns - yardstick.returns;
  scores.active_return = scores.annual_return - annual_return(plan, (1 + yardstick.returns.array()).prod());
  scores.tracking_error = std::sqrt(12.0) * standard_deviation(active);
  scores.information_ratio = sharpe_ratio(active, 12).value_or(NAN);
  const Vector market = yardstick.returns - cash;
  const Vector centred = market.array() - market.mean();
  scores.beta = sharpe_ratio(market, 12) ? centred.dot(path.returns - cash) / centred.squaredNorm() : NAN;
}

Scores score_with_cash(const BacktestPlan& plan, const BacktestPath& path, const BacktestPath& yardstick,
                       const Vector& cash) {
  const Vector excess = path.returns - cash;
  Scores scores;
  WealthIndex wealth;
  for (const double month : path.returns) wealth.compound(month);
  scores.max_drawdown = wealth.max_drawdown();
  scores.daily_max_drawdown = path.daily_wealth.max_drawdown();
  scores.log_return = std::log(wealth.growth());
  scores.annual_return = annual_return(plan, wealth.growth());
  scores.annual_return_after_delisting_losses = annual_return(plan, wealth.growth() * path.left_by_delistings);
  scores.volatility = std::sqrt(12.0) * standard_deviation(path.returns);
  scores.daily_volatility = std::sqrt(12 * market::dates_per_month(plan.days, plan.frequency) * path.daily_squares /
                                      static_cast<double>(plan.days.size() - 1));
  scores.forecast_volatility = std::sqrt(path.forecast_variance / path.decisions);
  scores.sharpe = sharpe_ratio(excess, 12).value_or(NAN);
  scores.sortino = sortino_ratio(excess, 12).value_or(NAN);
  scores.cvar = conditional_value_at_risk(Vector(-path.returns), 0.95);
  // Unless decisions are weekly, the first month has only the opening purchase.
  scores.traded_per_month = path.traded.sum() / static_cast<double>(plan.months() - (plan.request.weekly ? 0 : 1));
  scores.cost_per_year = path.costs.sum() / years_of(plan);
  scores.effective_assets = path.effective_assets / path.decisions;
  scores.log_likelihood = path.log_likelihood / std::max(path.asset_days, 1.0);
  scores.period_returns = path.period_growth.array() - 1;
  add_active_scores(plan, path, yardstick, cash, scores);
  return scores;
}

/// A ratio that one portfolio lacks has no mean, since the others' could be far from it. The active scores leave out
/// the portfolios on which the yardstick failed.
Scores mean_scores(const std::vector<std::optional<Scores>>& portfolios, Index periods) {
  Scores means{.period_returns = Vector::Zero(periods)};
  for (const auto field : kFields) {
    const bool is_active = std::ranges::contains(kActiveFields, field);
    std::vector<double> values;
    for (const std::optional<Scores>& scores : portfolios) {
      if (scores && !(is_active && std::isnan(scores->tracking_error))) values.push_back((*scores).*field);
    }
    means.*field = mean(values);
  }
  const auto count = static_cast<double>(std::ranges::count(portfolios, true, &std::optional<Scores>::has_value));
  for (const std::optional<Scores>& scores : portfolios) {
    if (scores) means.period_returns += scores->period_returns / count;
  }
  return means;
}

}  // namespace

Scores score_path(const BacktestPlan& plan, const BacktestPath& path, const BacktestPath& yardstick) {
  return score_with_cash(plan, path, yardstick, cash_returns(plan));
}

std::string benchmark_name(const BacktestPlan& plan) {
  const DatedTable& table = plan.benchmark;
  if (table.assets.size() == 1 && table.cash.empty()) return table.assets.front();
  if (!table.dates.empty() || table.assets.size() > kMostNamedMembers)
    return std::format("the benchmark of {} assets", table.assets.size());
  std::string name;
  for (const auto& [asset, weight] : table.cells(0))
    name += std::format("{}{} {}", name.empty() ? "" : " + ", percent(weight), asset);
  return name;
}

std::vector<StrategyResult> score(const BacktestPlan& plan, const BacktestRun& run, int threads) {
  const Vector cash = cash_returns(plan);
  const Yardstick equal_weights{"1/N",
                                [&](std::size_t p) -> const BacktestPath& { return run.paths[plan.baseline][p]; }};
  const Yardstick yardstick =
      run.benchmark
          ? Yardstick{benchmark_name(plan), [&](std::size_t) -> const BacktestPath& { return run.benchmark.value(); }}
          : equal_weights;
  const std::vector<Comparison> against_equal_weight = compare_with(equal_weights, plan, run, threads);
  const std::vector<Comparison> against_benchmark =
      run.benchmark ? compare_with(yardstick, plan, run, threads) : std::vector<Comparison>();
  std::vector<StrategyResult> results(run.paths.size());
  for (std::size_t s = 0; s < results.size(); ++s) {
    StrategyResult& result = results[s];
    for (std::size_t p = 0; p < run.paths[s].size(); ++p) {
      const BacktestPath& path = run.paths[s][p];
      result.portfolios.push_back(path.failed ? std::nullopt
                                              : std::optional(score_with_cash(plan, path, yardstick.path(p), cash)));
    }
    result.mean = mean_scores(result.portfolios, std::ssize(plan.periods));
    result.against_equal_weight = against_equal_weight[s];
    if (run.benchmark) result.against_benchmark = against_benchmark[s];
  }
  return results;
}

}  // namespace ballast::evaluate

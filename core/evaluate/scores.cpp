#include "core/evaluate/scores.h"

#include <array>
#include <cmath>
#include <format>

#include "core/base/parallel.h"
#include "core/base/statistics.h"

namespace ballast::evaluate {
namespace {

constexpr std::array kFields = {&Scores::log_return,       &Scores::annual_return,       &Scores::volatility,
                                &Scores::daily_volatility, &Scores::forecast_volatility, &Scores::sharpe,
                                &Scores::sortino,          &Scores::max_drawdown,        &Scores::cvar,
                                &Scores::traded_per_month, &Scores::cost_per_year,       &Scores::effective_assets,
                                &Scores::log_likelihood,   &Scores::daily_max_drawdown};

Scores score_path(const BacktestPlan& plan, const BacktestPath& path, const Vector& cash) {
  const auto months = static_cast<double>(path.returns.size());
  const Vector excess = path.returns - cash;
  Scores scores;
  WealthIndex wealth;
  for (const double month : path.returns) wealth.compound(month);
  scores.max_drawdown = wealth.max_drawdown();
  scores.daily_max_drawdown = path.daily_wealth.max_drawdown();
  const double years = static_cast<double>((plan.days.back() - plan.days.front()).count()) / 365.25;
  scores.log_return = std::log(wealth.growth());
  scores.annual_return = std::expm1(scores.log_return / years);
  scores.volatility = std::sqrt(12.0) * standard_deviation(path.returns);
  scores.daily_volatility = std::sqrt(12 * market::dates_per_month(plan.days, plan.frequency) * path.daily_squares /
                                      static_cast<double>(plan.days.size() - 1));
  scores.forecast_volatility = std::sqrt(path.forecast_variance / path.decisions);
  scores.sharpe = sharpe_ratio(excess, 12).value_or(0);
  scores.sortino = sortino_ratio(excess, 12).value_or(0);
  scores.cvar = conditional_value_at_risk(Vector(-path.returns), 0.95);
  scores.traded_per_month = path.traded.sum() / (months - 1);
  scores.cost_per_year = path.costs.sum() / years;
  scores.effective_assets = path.effective_assets / path.decisions;
  scores.log_likelihood = path.log_likelihood / std::max(path.asset_days, 1.0);
  return scores;
}

StrategyResult score_strategy(const BacktestPlan& plan, const std::vector<BacktestPath>& paths, const Vector& cash) {
  StrategyResult result;
  const auto count = static_cast<double>(std::ranges::count(paths, false, &BacktestPath::failed));
  for (const BacktestPath& path : paths) {
    auto& scores = result.portfolios.emplace_back();
    if (path.failed) continue;
    scores = score_path(plan, path, cash);
    for (const auto field : kFields) result.mean.*field += (*scores).*field / count;
  }
  return result;
}

/// Compares on the portfolios on which both ran.
std::optional<SharpeDifference> compare(const std::vector<BacktestPath>& paths,
                                        const std::vector<BacktestPath>& baseline, const Vector& cash) {
  RowMatrix own(std::ssize(paths), cash.size());
  RowMatrix other(std::ssize(paths), cash.size());
  Index count = 0;
  for (std::size_t p = 0; p < paths.size(); ++p) {
    if (paths[p].failed || baseline[p].failed) continue;
    own.row(count) = paths[p].returns - cash;
    other.row(count++) = baseline[p].returns - cash;
  }
  if (count == 0 || cash.size() < kFewestMonthsToCompare) return std::nullopt;
  return compare_sharpe(own.topRows(count), other.topRows(count));
}

std::string in_words(const StrategyResult& result) {
  if (result.verdict == Verdict::baseline) return "1/N, which the others are compared with";
  if (result.verdict == Verdict::too_short)
    return "cannot be told apart from 1/N: a test needs 12 months on the same portfolios";
  const SharpeDifference& gap = result.against_baseline;
  const char* verdict = "cannot be told apart from 1/N";
  if (result.verdict == Verdict::better) verdict = "better than 1/N";
  if (result.verdict == Verdict::worse) verdict = "worse than 1/N";
  return std::format("{}: Sharpe ratio {:.3f} {} (95% interval {:+.3f} to {:+.3f}, corrected p = {:.3f})", verdict,
                     std::abs(gap.difference), gap.difference < 0 ? "lower" : "higher", gap.lower, gap.upper,
                     result.corrected_p_value);
}

}  // namespace

Vector cash_returns(const BacktestPlan& plan) {
  Vector growth = Vector::Ones(plan.months());
  for (Index month = 0; month < plan.months(); ++month) {
    for (std::size_t day = plan.bounds[month]; day < plan.bounds[month + 1]; ++day)
      growth[month] *= plan.cash_growth[day + 1];
  }
  return growth.array() - 1;
}

std::vector<StrategyResult> score(const BacktestPlan& plan, const BacktestRun& run, int threads) {
  const Vector cash = cash_returns(plan);
  std::vector<StrategyResult> results(run.paths.size());
  parallel_for(results.size(), threads, [&](std::size_t s) {
    results[s] = score_strategy(plan, run.paths[s], cash);
    if (s == plan.baseline) return;
    const auto gap = compare(run.paths[s], run.paths[plan.baseline], cash);
    results[s].against_baseline = gap.value_or(SharpeDifference{});
    results[s].verdict = gap ? Verdict::indistinguishable : Verdict::too_short;
  });

  std::vector<StrategyResult*> tested;
  std::vector<double> p_values;
  for (StrategyResult& result : results) {
    if (result.verdict != Verdict::indistinguishable) continue;
    tested.push_back(&result);
    p_values.push_back(result.against_baseline.p_value);
  }
  p_values = holm(p_values);
  for (std::size_t i = 0; i < tested.size(); ++i) {
    tested[i]->corrected_p_value = p_values[i];
    if (p_values[i] <= 0.05)
      tested[i]->verdict = tested[i]->against_baseline.difference > 0 ? Verdict::better : Verdict::worse;
  }
  for (StrategyResult& result : results) result.summary = in_words(result);
  return results;
}

}  // namespace ballast::evaluate

#include "core/evaluate/backtest.h"

#include <algorithm>
#include <atomic>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/evaluate/portfolio_backtest.h"
#include "core/strategy/universe.h"

namespace ballast::evaluate {

namespace {

/// 1/N, which comes last, needs a forecast only to meet limits and to report its risk. If all the others use one
/// statistical forecaster it takes that too, and no second one is fitted.
void share_forecaster(std::vector<strategy::Strategy>& strategies) {
  const auto& forecaster = strategies.front().forecaster;
  const auto uses_it = [&](const strategy::Strategy& one) {
    return one.models.empty() && one.forecaster == forecaster;
  };
  if (std::all_of(strategies.begin(), strategies.end() - 1, uses_it)) strategies.back().forecaster = forecaster;
}

}  // namespace

double backtest_bytes(const BacktestPlan& plan, int threads) {
  std::size_t largest = 0;
  double figures = 0;  // for each month and strategy
  for (const auto& portfolio : plan.portfolios) {
    largest = std::max(largest, portfolio.size());
    figures += 6 + (plan.request.keep_weights ? static_cast<double>(portfolio.size()) : 0);
  }
  return strategy::working_bytes(largest) * threads +
         4 * sizeof(double) * figures * static_cast<double>(plan.months() * std::ssize(plan.request.strategies));
}

BacktestRun walk_forward(const BacktestPlan& plan, const BacktestHooks& hooks) {
  const std::vector<std::string>& texts = plan.request.strategies;
  BacktestRun run{.paths = std::vector(texts.size(), std::vector<BacktestPath>(plan.portfolios.size()))};
  std::deque<PortfolioBacktest> portfolios;
  for (std::size_t p = 0; p < plan.portfolios.size(); ++p) {
    std::vector<BacktestPath*> paths;
    paths.reserve(texts.size());
    for (auto& of_strategy : run.paths) paths.push_back(&of_strategy[p]);
    portfolios.emplace_back(plan, p, paths, std::max(1, hooks.threads / static_cast<int>(plan.portfolios.size())));
  }

  const Index stretch = plan.request.retrain_every > 0 ? plan.request.retrain_every : plan.months();
  std::atomic<std::int64_t> done = 0;
  for (Index first = 0; first < plan.months(); first += stretch) {
    const strategy::ModelLookup lookup = hooks.models(plan.date(first));
    run.strategies.clear();
    for (const std::string& text : texts) run.strategies.push_back(strategy::make_strategy(text, lookup));
    if (plan.adds_baseline) share_forecaster(run.strategies);
    parallel_for(portfolios.size(), hooks.threads, [&](std::size_t p) {
      for (Index month = first; month < std::min(first + stretch, plan.months()); ++month) {
        portfolios[p].run_month(month, run.strategies);
        if (hooks.progress) hooks.progress(++done, plan.months() * std::ssize(portfolios));
      }
      portfolios[p].release_views();
    });
    for (std::size_t s = 0; s < texts.size(); ++s) {
      if (!std::ranges::all_of(run.paths[s], &BacktestPath::failed)) continue;
      const auto& cause = run.paths[s].front().failures.front();
      Refused failure("FIRST_MONTH_FAILED", "{} failed in its first month: {}", texts[s], cause.message);
      for (const auto& [field, value] : cause.fields) failure = std::move(failure).with(field.c_str(), value);
      throw std::move(failure).with("cause", cause.reason);
    }
  }
  if (!plan.benchmark.empty()) run.benchmark = benchmark_path(plan);
  return run;
}

}  // namespace ballast::evaluate

#include "core/evaluate/gate.h"

#include <cmath>

#include "core/base/currency.h"
#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/evaluate/likelihood.h"
#include "core/evaluate/scores.h"
#include "core/forecast/estimators.h"

namespace ballast::evaluate {
namespace {

using learn::kMonths;

constexpr Index kPortfolios = 40;
constexpr double kCritical = 2.2;      // Student's t for 11 degrees, one-sided at 2.5%
constexpr double kNegligible = 0.002;  // log-likelihood for each asset and day
constexpr double kLeastRatio = 0.6;    // of realised to forecast volatility, in the median month
constexpr double kMostRatio = 1.5;
constexpr double kMostTraded = 0.5;
constexpr double kLeastSpread = 0.3;  // effective assets, as a share of all

/// The held-out months of some fixed portfolios.
struct TestSet {
  learn::Periods periods;
  std::vector<std::vector<int>> portfolios;
  int threads;
  std::string currency;
};

/// For each month, over the portfolios.
struct ForecastScores {
  Vector log_likelihood;
  Vector risk_ratio;  // of equal weights
};

ForecastScores score_forecasts(const forecast::Forecaster& forecaster, const TestSet& test_set) {
  Matrix fits(kMonths, kPortfolios);
  Matrix ratios(kMonths, kPortfolios);
  const int first = test_set.periods.validation_end();
  parallel_for(kPortfolios, test_set.threads, [&](std::size_t portfolio) {
    const auto p = static_cast<Index>(portfolio);
    const market::MarketView whole = test_set.periods.view(test_set.portfolios[p], first, first + kMonths);
    for (int month = 0; month < kMonths; ++month) {
      const Date date = test_set.periods.date(first + month);
      const market::MarketView later = whole.at(test_set.periods.date(first + month + 1));
      const forecast::RiskModel risk = forecaster.forecast(whole.at(date)).risk;
      const ForecastFit fit = forecast_fit(risk, later, date);
      fits(month, p) = fit.log_likelihood / std::max(fit.asset_days, 1.0);
      ratios(month, p) = 21 * later.returns_since(date).values.rowwise().sum().array().square().mean() /
                         risk.variance(Vector::Ones(risk.size()));
    }
  });
  return {fits.rowwise().mean(), ratios.rowwise().mean().cwiseSqrt()};
}

GateCheck no_worse(const std::string& name, const ForecastScores& own, const ForecastScores& other) {
  const Vector gains = own.log_likelihood - other.log_likelihood;
  const double error = standard_deviation(gains) / std::sqrt(kMonths);
  return {"likelihood against " + name, gains.mean() >= -std::max(kCritical * error, kNegligible),
          std::format("{:+.4f} for each asset and day, with a standard error of {:.4f}", gains.mean(), error)};
}

void check_forecasts(const forecast::Forecaster& forecaster, const std::optional<strategy::ModelHandle>& serving,
                     const TestSet& test_set, GateVerdict& verdict) {
  const ForecastScores own = score_forecasts(forecaster, test_set);
  verdict.checks.push_back(
      no_worse("the default estimator", own,
               score_forecasts(*forecast::estimator(forecast::estimator_names().front()), test_set)));
  const auto* rival = serving ? dynamic_cast<const learn::WorldModel*>(serving->model.get()) : nullptr;
  // One that was trained or validated on these months would have an unfair edge.
  if (rival != nullptr && last_completed_month(serving->last_seen) <=
                              month_end(test_set.periods.date(test_set.periods.validation_end() + kMonths))) {
    try {
      verdict.checks.push_back(no_worse("the serving model", own, score_forecasts(*rival, test_set)));
    } catch (const Refused& refusal) {
      verdict.checks.push_back(
          {"likelihood against the serving model", true, std::format("it cannot forecast: {}", refusal.what())});
    }
  }
  const double middle = quantile<double>({own.risk_ratio.begin(), own.risk_ratio.end()}, 0.5);
  verdict.checks.push_back(
      {"calibration", middle >= kLeastRatio && middle <= kMostRatio,
       std::format("in the median month, volatility was {:.2f} times the forecast; {} to {} passes", middle,
                   kLeastRatio, kMostRatio)});
}

void check_policy(const strategy::ModelHandle& candidate, const TestSet& test_set, const learn::TrainingTask& task,
                  const market::PriceHistory& history, GateVerdict& verdict) {
  const int first = test_set.periods.validation_end();
  BacktestRequest request{.strategies = {candidate.algorithm},
                          .from = month_end(test_set.periods.date(first), -1) + Days(1),
                          .to = test_set.periods.date(first + kMonths),
                          .in_sample = true,
                          .currency = test_set.currency};
  for (const std::vector<int>& portfolio : test_set.portfolios) {
    auto& names = request.portfolios.emplace_back();
    for (const int asset : portfolio) names.push_back(task.assets[asset]->name());
  }
  const BacktestPlan plan = plan_backtest(std::move(request), history);
  const auto models = [&](Date) { return [&](const std::string&, const std::string&) { return candidate; }; };
  const BacktestRun run = walk_forward(plan, {.models = models, .threads = test_set.threads});
  for (const BacktestPath& path : run.paths.front()) {
    if (!path.failures.empty()) throw Refused("GATE_FAILED", "{}", path.failures.front().message);
  }
  const StrategyResult result = score(plan, run, test_set.threads).front();
  const auto size = static_cast<double>(test_set.portfolios.front().size());
  verdict.checks.push_back(
      {"trading", result.mean.traded_per_month <= kMostTraded,
       std::format("{} a month; at most {} passes", percent(result.mean.traded_per_month), percent(kMostTraded))});
  verdict.checks.push_back({"concentration", result.mean.effective_assets >= kLeastSpread * size,
                            std::format("{:.1f} effective assets of {}; at least {:.1f} passes",
                                        result.mean.effective_assets, size, kLeastSpread * size)});
  verdict.checks.push_back({"net performance", result.verdict != Verdict::worse, result.summary});
}

}  // namespace

GateVerdict run_gate(const strategy::ModelHandle& candidate, const std::optional<strategy::ModelHandle>& serving,
                     const learn::TrainingTask& task, const market::PriceHistory& history, int threads,
                     const std::string& currency) {
  // Assets that were declared in some other text than a code need no rate, and that text cannot be asked for.
  TestSet test_set{learn::Periods(task), {}, threads, parse_price_unit(currency) ? currency : ""};
  const int first = test_set.periods.validation_end();
  const std::vector<int> usable = test_set.periods.usable(first - kMonths, first + kMonths);
  const auto* policy = dynamic_cast<const learn::Policy*>(candidate.model.get());
  const std::size_t size = policy != nullptr ? policy->assets() : std::clamp<std::size_t>(usable.size(), 1, 10);
  if (usable.size() < size) {
    return {{{"held-out data", false,
              std::format("{} assets last through the held-out months, and {} are needed", usable.size(), size)}}};
  }
  Random random(2);
  for (Index i = 0; i < kPortfolios; ++i) test_set.portfolios.push_back(random.sample(usable, size));

  GateVerdict verdict;
  try {
    if (const auto* world = dynamic_cast<const learn::WorldModel*>(candidate.model.get()))
      check_forecasts(*world, serving, test_set, verdict);
    check_policy(candidate, test_set, task, history, verdict);
  } catch (const Refused& refusal) {
    verdict.checks.push_back({"decisions", false, refusal.what()});
  }
  return verdict;
}

}  // namespace ballast::evaluate

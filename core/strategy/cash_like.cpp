#include "core/strategy/cash_like.h"

#include <algorithm>
#include <functional>
#include <set>

#include "core/allocate/risk_budget.h"
#include "core/forecast/stress.h"

namespace ballast::strategy {
namespace {

/// Up to 2016, the long-run volatility of bill funds was 0.4% to 1.2% a year outside 2008, that of short-term Treasury
/// and corporate bond funds 1.4% to 2.5%, and that of broad bond funds over 3%.
constexpr double kCashVolatility = 0.012;
constexpr double kRiskyVolatility = 0.02;
/// A budget that the caller states is obeyed for whatever is not cash, so the passage is then only wide enough to take
/// some months.
constexpr double kRiskyVolatilityUnderBudgets = 0.013;
/// Each level of riskiness takes a solve. Where there are more, each asset matters little, and some levels are shared.
constexpr std::size_t kMostLevels = 4;

}  // namespace

Vector riskiness(const StrategyInputs& inputs) {
  const Vector variances = inputs.problem.risk.variances();
  const Vector volatilities = inputs.beliefs.forecast ? Vector((12 * variances).cwiseSqrt())
                                                      : forecast::long_run_volatilities(inputs.market.view());
  const bool budgeted = inputs.problem.mandate.risk_budgets.size() > 0 && !inputs.target;
  const double width = (budgeted ? kRiskyVolatilityUnderBudgets : kRiskyVolatility) - kCashVolatility;
  return (variances.array() > kLeastVariance)
      .select(((volatilities.array() - kCashVolatility) / width).max(0).min(1), 0);
}

// A smaller budget would not do for an asset in between: one that hedges the others keeps a large weight however small
// its budget is. So the weights are the mean, over thresholds from 0 to 1, of those that share the risk among the
// assets whose riskiness reaches the threshold. That mean is continuous in each riskiness.
Vector share_risk_without_cash(const forecast::RiskModel& risk, const Vector& budgets, const Vector& riskiness) {
  std::set<double, std::greater<>> distinct;
  for (Index i = 0; i < budgets.size(); ++i) {
    if (budgets[i] > 0 && riskiness[i] > 0) distinct.insert(riskiness[i]);
  }
  if (distinct.empty()) return budgets;
  const std::vector<double> levels(distinct.begin(), distinct.end());
  const std::size_t stride = (levels.size() + kMostLevels - 1) / kMostLevels;
  Vector weights = (1 - levels.front()) * budgets;
  for (std::size_t k = 0; k < levels.size(); k += stride) {
    const double next = k + stride < levels.size() ? levels[k + stride] : 0;
    const Vector kept = (riskiness.array() >= levels[k]).select(budgets, 0);
    weights += (levels[k] - next) * allocate::risk_budget(risk, kept / kept.sum());
  }
  return weights;
}

}  // namespace ballast::strategy

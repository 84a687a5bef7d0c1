#include "core/service/backtest_request.h"

#include "core/service/catalog.h"
#include "core/strategy/rebalance.h"

namespace ballast::service {
namespace {

const char* default_for(const evaluate::BacktestRequest& request) {
  if (!request.dated_target.empty()) return strategy::kTargetStrategy;
  return request.target.empty() && !request.signal.empty() ? "mean-variance"
                                                           : strategy::default_strategy(request.target);
}

}  // namespace

evaluate::BacktestPlan plan_backtest(const BacktestJobRequest& request, const market::PriceHistory& prices,
                                     const Snapshot& models) {
  evaluate::BacktestRequest backtest = request.backtest;
  const bool by_default = backtest.strategies.empty();
  if (by_default) backtest.strategies.emplace_back(default_for(backtest));
  evaluate::BacktestPlan plan = evaluate::plan_backtest(std::move(backtest), prices);
  const bool daily = plan.frequency == market::Frequency::daily;
  const bool has_model = plan.request.retrain_every > 0 || models.serving_model(learn::kNsrdmm);
  if (by_default && plan.request.strategies.front() == strategy::kDefaultStrategy && !(daily && has_model)) {
    plan.request.strategies.front() = strategy::kDefaultWithoutLearning;
    plan.notes.insert(plan.notes.begin(), strategy::learning_off_note(!daily));
  }
  return plan;
}

}  // namespace ballast::service

#include "core/service/backtest_request.h"

#include "core/service/catalog.h"
#include "core/strategy/rebalance.h"

namespace ballast::service {

evaluate::BacktestPlan plan_backtest(const BacktestJobRequest& request, const market::PriceHistory& prices,
                                     const Snapshot& models) {
  evaluate::BacktestRequest backtest = request.backtest;
  const bool by_default = backtest.strategies.empty();
  if (by_default) backtest.strategies.emplace_back(strategy::default_strategy(backtest.target));
  evaluate::BacktestPlan plan = evaluate::plan_backtest(std::move(backtest), prices);
  const bool daily = plan.frequency == market::Frequency::daily;
  const bool has_model = plan.request.retrain_every > 0 || models.serving_model(learn::kNsrdmm);
  if (by_default && plan.request.target.empty() && !(daily && has_model)) {
    plan.request.strategies.front() = strategy::kDefaultWithoutLearning;
    plan.notes.push_back(strategy::learning_off_note(!daily));
  }
  return plan;
}

}  // namespace ballast::service

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/evaluate/scores.h"
#include "core/service/trainer/attempt.h"
#include "core/store/training.h"

namespace ballast::service {

/// A finished backtest. The BacktestResult message documents what is reported of it.
struct BacktestReport {
  std::int64_t job_id;
  std::int64_t price_revision;
  const evaluate::BacktestPlan& plan;
  const evaluate::BacktestRun& run;
  std::vector<evaluate::StrategyResult> results;  ///< One for each strategy.
  std::vector<store::LossCurves> losses;  ///< For each strategy, those of its model if the detail was asked for.
  std::vector<std::string> notes;
};

void run_backtest(const TrainerContext& context, const store::Job& job, Attempt& attempt);

}  // namespace ballast::service

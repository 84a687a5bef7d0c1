#pragma once

#include <string>
#include <vector>

#include "core/evaluate/backtest_plan.h"

// The stages of `plan_backtest` that concern the caller's own target, signal and benchmark, the cash and the periods.
namespace ballast::evaluate {

/// Checks the plan's three tables, and gives its request the default portfolio if it has none.
void plan_tables(BacktestPlan& plan);

/// Throws unless each table is in force by the first decision, and the signal has a column for every asset.
void match_tables(BacktestPlan& plan);

/// Throws unless the benchmark's members have prices for the months in which it holds them.
void check_benchmark_prices(const BacktestPlan& plan);

/// Sets what cash earns. `asset` is the cash series if that is an asset, and is otherwise empty.
void plan_cash(const market::PriceHistory& history, const ListedAssets& asset, BacktestPlan& plan);

/// Sets the calendar years and the crises.
void plan_periods(BacktestPlan& plan);

}  // namespace ballast::evaluate

#include "core/evaluate/backtest_path.h"

#include <algorithm>

namespace ballast::evaluate {

PathWalker::PathWalker(const BacktestPlan& plan, Index assets, BacktestPath& path)
    : plan_(&plan), path_(&path), simulator_(Vector::Zero(assets)) {
  path.returns = path.traded = path.costs = path.invested = path.drawdowns = Vector::Zero(plan.months());
  path.period_growth = Vector::Ones(std::ssize(plan.periods));
}

void PathWalker::trade_to(const Vector& weights, const mandate::CostModel& costs, Simulator::Payer payer) {
  const Turnover turnover = simulator_.trade_to(weights, costs, payer);
  path_->traded[month_] += turnover.traded;
  path_->costs[month_] += turnover.cost;
}

void PathWalker::advance(const Eigen::Ref<const Eigen::RowVectorXd>& growth, const std::string& name) {
  const std::size_t end = plan_->bounds[month_ + 1];
  path_->invested[month_] += simulator_.net_weight() / static_cast<double>(end - plan_->bounds[month_]);
  double earned = simulator_.advance(growth, plan_->cash_growth[++day_]);
  if (simulator_.ruined()) {
    throw Refused("RUINED", "{} lost more than all its capital in the month after {}; lower its leverage", name,
                  to_string(plan_->date(month_)));
  }
  path_->daily_squares += earned * earned;
  if (day_ == end) {
    path_->returns[month_] = simulator_.close_period();
    opening_wealth_ *= 1 + path_->returns[month_];
    earned = opening_wealth_ / path_->daily_wealth.growth() - 1;  // The month's last day also bears its costs.
  }
  path_->daily_wealth.compound(earned);
  path_->drawdowns[month_] = std::max(path_->drawdowns[month_], path_->daily_wealth.drawdown());
  for (Index k = 0; k < path_->period_growth.size(); ++k) {
    const Period& period = plan_->periods[k];
    if (day_ > period.from && day_ <= period.to) path_->period_growth[k] *= 1 + earned;
  }
  if (day_ == end) ++month_;
}

RowMatrix growth_in_month(const BacktestPlan& plan, const ListedAssets& assets, Index month) {
  const std::size_t first = plan.bounds[month];
  return daily_growth(assets.series, plan.days[first],
                      std::span(plan.days).subspan(first + 1, plan.bounds[month + 1] - first), assets.rates);
}

BacktestPath benchmark_path(const BacktestPlan& plan) {
  const std::vector<market::SeriesPtr>& members = plan.benchmark_assets.series;
  const std::string name = "the benchmark";
  BacktestPath path;
  PathWalker walker(plan, std::ssize(members), path);
  for (Index month = 0; month < plan.months(); ++month) {
    const Index row = plan.benchmark.row_on(plan.date(month));
    std::map<std::string, double> cells = plan.benchmark.cells(row);
    // A member that has delisted gives its weight to the others.
    Vector weights = Vector::NullaryExpr(std::ssize(members), [&](Index i) {
      return members[i]->rows().back().date > plan.date(month) ? cells[members[i]->name()] : 0;
    });
    if (weights.sum() > 0) weights *= (1 - plan.benchmark.cash_in(row)) / weights.sum();
    walker.open(weights);
    ++path.decisions;
    path.effective_assets += effective_number(weights);
    const RowMatrix growth = growth_in_month(plan, plan.benchmark_assets, month);
    for (const auto day : growth.rowwise()) walker.advance(day, name);
  }
  return path;
}

}  // namespace ballast::evaluate

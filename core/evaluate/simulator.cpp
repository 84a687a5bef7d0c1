#include "core/evaluate/simulator.h"

#include <cmath>

namespace ballast::evaluate {

RowMatrix daily_growth(std::span<const market::SeriesPtr> assets, Date start, std::span<const Date> days,
                       std::span<const market::DailyRatesPtr> rates) {
  RowMatrix growth = RowMatrix::Ones(std::ssize(days), std::ssize(assets));
  for (Index i = 0; i < growth.cols(); ++i) {
    const auto rows = assets[i]->rows();
    std::size_t next = assets[i]->count_until(start);
    for (Index day = 0; day < growth.rows() && next < rows.size(); ++day) {
      for (; next < rows.size() && rows[next].date <= days[day]; ++next) {
        if (next > 0) growth(day, i) *= rows[next].adjusted / rows[next - 1].adjusted;
      }
    }
  }
  for (Index i = 0; i < std::ssize(rates); ++i) {
    for (Index day = 0; rates[i] && day < growth.rows(); ++day) {
      // The callers see to it that a rate is missing only before an asset's first price or after its last.
      const double move = rates[i]->on(days[day]) / rates[i]->on(day == 0 ? start : days[day - 1]);
      if (!std::isnan(move)) growth(day, i) *= move;
    }
  }
  return growth;
}

void Simulator::open(const Vector& target) {
  growth_ *= std::exchange(wealth_, 1);
  amounts_ = target;
  cash_ = 1 - target.sum();
}

Turnover Simulator::trade_to(const Vector& target, const mandate::CostModel& costs, Payer payer) {
  const Vector trades = target - weights();
  const Turnover turnover{trades.lpNorm<1>(), costs.total(trades)};
  if (payer == Payer::all) costs_owed_ += growth_ * wealth_ * turnover.cost;
  open(target);
  if (payer == Payer::cash) {
    cash_ -= turnover.cost;
    wealth_ -= turnover.cost;
  }
  return turnover;
}

double Simulator::advance(const Eigen::Ref<const Eigen::RowVectorXd>& growth, double cash_growth) {
  amounts_.array() *= growth.transpose().array();
  cash_ *= cash_growth;
  const double before = std::exchange(wealth_, amounts_.sum() + cash_);
  return wealth_ / before - 1;
}

double Simulator::close_period() {
  const double net_return = period_growth() - 1;
  costs_owed_ = 0;
  open(ruined() ? Vector(Vector::Zero(amounts_.size())) : weights());
  growth_ = 1;
  return net_return;
}

}  // namespace ballast::evaluate

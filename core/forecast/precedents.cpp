#include "core/forecast/precedents.h"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/forecast/forecaster.h"
#include "core/forecast/stress.h"

namespace ballast::forecast {
namespace {

using market::Frequency;

constexpr double kDaysInYear = 365.25;
constexpr std::size_t kMostSimilar = 3;
/// Similar months are this many months from today and from each other, so that each is an episode of its own.
constexpr Index kLeastMonthsApart = 6;
/// The months over which a recent return is taken. The history's first so many are too few to average, too.
constexpr Index kQuarter = 3;

/// Weekly and monthly prices of one period may be dated on different days, so each counts on the period's last.
Date period_end(Date date, Frequency frequency) {
  if (frequency == Frequency::daily) return date;
  if (frequency == Frequency::monthly) return month_end(date);
  return date + (std::chrono::Sunday - std::chrono::weekday(date));
}

/// The portfolio's simple return on each calendar day, with its weights restored after each.
struct DailyReturns {
  Date first;
  std::vector<double> values;
};

/// The history starts once half of the gross weight has prices, and those assets stand in for the ones yet to come.
DailyReturns portfolio_returns(const market::MarketView& view, const Vector& weights) {
  Date first = Date::max();
  Date last = Date::min();
  for (Index i = 0; i < view.size(); ++i) {
    const market::OwnReturns own = view.own_returns(i);
    if (weights[i] == 0 || own.rows.empty()) continue;
    first = std::min(first, own.rows.front().date);
    last = std::max(last, own.rows.back().date);
  }
  if (first > last) return {view.as_of()};
  std::vector<double> values(static_cast<std::size_t>((last - first).count()) + 1);
  std::vector<double> listed(values.size());
  const Frequency frequency = view.frequency();
  for (Index i = 0; i < view.size(); ++i) {
    const market::OwnReturns own = view.own_returns(i);
    if (weights[i] == 0 || own.rows.empty()) continue;
    listed[(own.rows.front().date - first).count()] += std::abs(weights[i]);
    for (std::size_t k = 1; k < own.rows.size(); ++k) {
      if (std::isnan(own.values[k])) continue;
      values[(std::min(period_end(own.rows[k].date, frequency), last) - first).count()] +=
          weights[i] * (own.rows[k].adjusted / own.rows[k - 1].adjusted - 1);
    }
  }
  const double gross = weights.lpNorm<1>();
  DailyReturns returns{first};
  double share = 0;
  for (std::size_t day = 0; day < values.size(); ++day) {
    share += listed[day] / gross;
    if (share < 0.5) {
      returns.first += Days(1);
    } else {
      returns.values.push_back(values[day] / share);
    }
  }
  return returns;
}

/// The annual variance by one of the forecast's moving averages, taken over calendar days.
class MovingVariance {
 public:
  MovingVariance(const Decay& decay, Frequency frequency)
      : per_day_(std::pow(decay.last(2)[0], 12 * periods_per_month(frequency) / kDaysInYear)) {}

  void add(double daily_return) {
    squares_ = per_day_ * squares_ + daily_return * daily_return;
    days_ = per_day_ * days_ + 1;
  }

  [[nodiscard]] double annual() const { return kDaysInYear * squares_ / days_; }

 private:
  double per_day_;
  double squares_ = 0;
  double days_ = 0;
};

struct MonthEnd {
  Date date;
  double fast_variance;
  double slow_variance;
  double wealth;

  [[nodiscard]] double variance() const { return kFastShare * fast_variance + (1 - kFastShare) * slow_variance; }
};

/// The last of them is the day of the latest price, wherever in its month that falls.
std::vector<MonthEnd> month_ends(const DailyReturns& returns, Frequency frequency) {
  MovingVariance fast(memory_for(frequency).fast, frequency);
  MovingVariance slow(memory_for(frequency).slow, frequency);
  std::vector<MonthEnd> months;
  double wealth = 1;
  Date end = month_end(returns.first);
  for (std::size_t day = 0; day < returns.values.size(); ++day) {
    fast.add(returns.values[day]);
    slow.add(returns.values[day]);
    wealth *= 1 + returns.values[day];
    const Date date = returns.first + Days(day);
    if (date < end && day + 1 < returns.values.size()) continue;
    months.push_back({date, fast.annual(), slow.annual(), wealth});
    end = month_end(end, 1);
  }
  return months;
}

Date label_since(const std::vector<MonthEnd>& months, double stress) {
  const double scale = ratio_at(stress) / std::sqrt(months.back().variance());
  const auto has_label = [&](Index m) {
    return std::string_view(stress_label(stress_at(scale * std::sqrt(months[m].variance())))) == stress_label(stress);
  };
  Index first = std::ssize(months) - 1;
  while (first > kQuarter && has_label(first - 1)) --first;
  return months[first].date;
}

/// The distance between two months is the sum of three squares: the difference of their fast volatilities in logs, half
/// that of their slow ones, and half that of their last quarters' returns in units of today's annual volatility. So the
/// present risk counts most, and the other two tell a storm's start from its end.
std::vector<SimilarMonth> similar_months(const std::vector<MonthEnd>& months) {
  const Index today = std::ssize(months) - 1;
  const auto quarter_return = [&](Index m) { return months[m].wealth / months[m - kQuarter].wealth - 1; };
  std::vector<std::pair<double, Index>> candidates;
  for (Index m = kQuarter; m <= today - kLeastMonthsApart; ++m) {
    const double distance =
        std::hypot(std::log(months[m].fast_variance / months[today].fast_variance) / 2,
                   std::log(months[m].slow_variance / months[today].slow_variance) / 4,
                   (quarter_return(m) - quarter_return(today)) / std::sqrt(months[today].variance()) / 2);
    if (std::isfinite(distance) && months[m].wealth > 0) candidates.emplace_back(distance, m);
  }
  std::ranges::sort(candidates);
  std::vector<Index> chosen;
  std::vector<SimilarMonth> similar;
  for (const auto& [distance, m] : candidates) {
    if (similar.size() == kMostSimilar) break;
    if (std::ranges::any_of(chosen, [m](Index other) { return std::abs(m - other) < kLeastMonthsApart; })) continue;
    chosen.push_back(m);
    similar.push_back({months[m].date, months[m + 1].wealth / months[m].wealth - 1});
  }
  return similar;
}

}  // namespace

Precedents find_precedents(const market::MarketView& view, const Vector& weights, double stress) {
  const std::vector<MonthEnd> months = month_ends(portfolio_returns(view, weights), view.frequency());
  if (months.empty() || !(months.back().variance() > 0)) return {view.as_of()};
  return {label_since(months, stress), similar_months(months)};
}

}  // namespace ballast::forecast

#include "core/evaluate/tracking.h"

#include <set>
#include <utility>

#include "core/base/text.h"
#include "core/market/view.h"

namespace ballast::evaluate {
namespace {

using market::SeriesPtr;

constexpr Index kFewestPeriods = 6;

/// One way of holding the assets, close by close.
class Ledger {
 public:
  /// The opening purchase is free, as in a backtest.
  void trade_to(const std::vector<SeriesPtr>& assets, const Vector& weights, double cost_rate) {
    std::map<const market::Series*, double> changes;
    for (std::size_t i = 0; i < assets_.size(); ++i) changes[assets_[i].get()] -= weights_[static_cast<Index>(i)];
    for (std::size_t i = 0; i < assets.size(); ++i) changes[assets[i].get()] += weights[static_cast<Index>(i)];
    double traded = 0;
    for (const auto& [series, change] : changes) traded += std::abs(change);
    if (!returns_.empty()) {
      traded_ += traded;
      owed_ += cost_rate * traded;
    }
    assets_ = assets;
    weights_ = weights;
  }

  void earn(const Vector& returns) {
    const double grown = 1 + weights_.dot(returns);
    if (grown > 0) weights_.array() *= (1 + returns.array()) / grown;
    returns_.push_back(growth_ > 0 ? std::max(grown - std::exchange(owed_, 0), 0.0) - 1 : 0);
    growth_ *= 1 + returns_.back();
    peak_ = std::max(peak_, growth_);
    max_drawdown_ = std::max(max_drawdown_, 1 - growth_ / peak_);
  }

  Standing standing(double per_month) {
    const double volatility = std::sqrt(12 * per_month * mean_square(returns_, 3 * per_month, per_month));
    return {growth_, 1 - growth_ / peak_, sharpe(latest(returns_, 12 * per_month, 3 * per_month), per_month),
            volatility, std::exchange(traded_, 0)};
  }

  [[nodiscard]] TrackSummary summary(double per_month) const {
    const auto count = static_cast<double>(returns_.size());
    return {growth_ - 1, count >= 11.5 * per_month ? std::pow(growth_, 12 * per_month / count) - 1 : NAN,
            std::sqrt(12 * per_month * mean_square(returns_, count, per_month)),
            sharpe(latest(returns_, count, 3 * per_month), per_month), max_drawdown_};
  }

  static double mean_square(const std::vector<double>& values, double wanted, double needed) {
    const auto some = latest(values, wanted, needed);
    return some.size() > 0 ? some.square().mean() : NAN;
  }

 private:
  /// The last `wanted` values; none unless there are as many as `needed`.
  static Eigen::Map<const Eigen::ArrayXd> latest(const std::vector<double>& values, double wanted, double needed) {
    const Index count = std::min(std::ssize(values), std::max<Index>(std::lround(wanted), kFewestPeriods));
    return {values.data() + values.size() - count,
            count >= std::max<Index>(std::lround(needed), kFewestPeriods) ? count : 0};
  }

  static double sharpe(const Eigen::Map<const Eigen::ArrayXd>& returns, double per_month) {
    if (returns.size() == 0) return NAN;
    const double variance = (returns - returns.mean()).square().sum() / static_cast<double>(returns.size() - 1);
    return variance > 0 ? returns.mean() * std::sqrt(12 * per_month / variance) : NAN;
  }

  std::vector<SeriesPtr> assets_;
  Vector weights_;
  std::vector<double> returns_;
  double growth_ = 1;
  double peak_ = 1;
  double max_drawdown_ = 0;
  double traded_ = 0;
  double owed_ = 0;
};

/// Each asset's return into each of `days`, a column for each day; zero where it has no price.
Matrix returns_into(const std::vector<SeriesPtr>& assets, const std::vector<Date>& days) {
  Matrix returns = Matrix::Zero(std::ssize(assets), std::ssize(days));
  for (Index i = 0; i < returns.rows() && !days.empty(); ++i) {
    const auto rows = assets[i]->rows();
    std::size_t next = assets[i]->count_until(days.front() - Days(1));
    for (Index day = 0; day < returns.cols() && next < rows.size(); ++day) {
      if (rows[next].date != days[day]) continue;
      if (next > 0) returns(i, day) = rows[next].adjusted / rows[next - 1].adjusted - 1;
      ++next;
    }
  }
  return returns;
}

/// A portfolio beside 1/N of the same assets.
class Follower {
 public:
  void hold(const std::vector<SeriesPtr>& assets, const Vector& weights, const Allocation& allocation, Date end) {
    if (assets.empty()) return;
    per_month_ = periods_per_month(assets.front()->info().frequency);
    if (track_.points.empty()) mark(last_ = allocation.start);
    Date latest = allocation.start;
    for (const SeriesPtr& series : assets) latest = std::max(latest, series->rows().back().date);
    const std::vector<Date> days = market::calendar(assets, allocation.start + Days(1), std::min(end, latest));
    const Matrix returns = returns_into(assets, days);
    for (Index day = 0; day < returns.cols(); ++day) {
      if (month_end(days[day]) != month_end(last_)) mark(last_);
      if (day == 0) {
        own_.trade_to(assets, weights, allocation.cost_rate);
        equal_.trade_to(assets, Vector::Constant(weights.size(), 1 / static_cast<double>(weights.size())),
                        allocation.cost_rate);
      }
      own_.earn(returns.col(day));
      equal_.earn(returns.col(day));
      forecasts_.push_back(allocation.forecast_volatility);
      last_ = days[day];
    }
    for (const SeriesPtr& series : assets) note_doubts(*series, allocation.start);
  }

  Track finish() {
    if (!track_.points.empty()) mark(last_);
    track_.own = own_.summary(per_month_);
    track_.equal_weight = equal_.summary(per_month_);
    track_.forecast_volatility =
        std::sqrt(Ledger::mean_square(forecasts_, static_cast<double>(forecasts_.size()), per_month_));
    if (!jumps_.empty())
      track_.notes.push_back("These held jumps count as returns: " + listed({jumps_.begin(), jumps_.end()}) + ".");
    if (!stale_.empty())
      track_.notes.push_back("These stand at their last price: " + listed({stale_.begin(), stale_.end()}) + ".");
    return std::move(track_);
  }

 private:
  void mark(Date date) {
    if (!track_.points.empty() && track_.points.back().date == date) return;
    track_.points.push_back({date, own_.standing(per_month_), equal_.standing(per_month_),
                             std::sqrt(Ledger::mean_square(forecasts_, 3 * per_month_, per_month_))});
  }

  void note_doubts(const market::Series& series, Date start) {
    if (last_ > start && !market::fresh(series, last_, market::kDefaultMaxAgeDays)) stale_.insert(series.name());
    for (const market::Alert& alert : series.info().alerts) {
      if (alert.kind == market::AlertKind::jump && !alert.accepted && alert.date > start && alert.date <= last_)
        jumps_.insert(series.name() + " on " + to_string(alert.date));
    }
  }

  Track track_;
  Ledger own_;
  Ledger equal_;
  std::vector<double> forecasts_;
  double per_month_ = 1;
  Date last_;
  std::set<std::string> jumps_;
  std::set<std::string> stale_;
};

}  // namespace

Tracker::Tracker(const market::PriceHistory& history) {
  for (const auto& [name, series] : history.series()) by_id_[series->info().id] = series;
}

SeriesPtr Tracker::series(std::int64_t id) const {
  const auto found = by_id_.find(id);
  return found == by_id_.end() ? nullptr : found->second;
}

Track Tracker::follow(std::span<const Allocation> allocations, std::optional<Date> end) const {
  Follower follower;
  bool lost = false;
  for (std::size_t k = 0; k < allocations.size(); ++k) {
    const Allocation& allocation = allocations[k];
    std::vector<SeriesPtr> assets;
    std::vector<double> weights;
    for (std::size_t i = 0; i < allocation.series.size(); ++i) {
      SeriesPtr found = series(allocation.series[i]);
      lost = lost || !found;
      if (!found) continue;
      assets.push_back(std::move(found));
      weights.push_back(allocation.weights[i]);
    }
    const Date next = k + 1 < allocations.size() ? allocations[k + 1].start : Date::max();
    follower.hold(assets, Eigen::Map<const Vector>(weights.data(), std::ssize(weights)), allocation,
                  std::min(next, end.value_or(next)));
  }
  Track track = follower.finish();
  if (lost) track.notes.emplace_back("The prices of some holdings have been removed, so those count as cash.");
  return track;
}

}  // namespace ballast::evaluate

#include "core/evaluate/backtest.h"

#include <atomic>
#include <cmath>

#include "core/allocate/account.h"
#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/evaluate/likelihood.h"
#include "core/market/quality.h"
#include "core/strategy/decide.h"

namespace ballast::evaluate {
namespace {

using market::SeriesPtr;
using strategy::Strategy;

/// One portfolio's walk under every strategy, which share its views and forecasts.
class Walker {
 public:
  Walker(const Course& course, std::size_t portfolio, std::vector<Path*> paths)
      : course_(course),
        assets_(course.portfolios[portfolio]),
        keeps_regimes_(portfolio == 0),
        paths_(std::move(paths)),
        held_(paths_.size(), Vector::Zero(std::ssize(assets_))),
        rates_(std::ssize(assets_)) {
    for (Index i = 0; i < rates_.size(); ++i) rates_[i] = allocate::cost_rate(course.charges, assets_[i]->name());
    for (Path* path : paths_) {
      path->returns = path->traded = path->costs = Vector::Zero(course.months());
      if (course.request.keep_weights) path->weights.setZero(course.months(), rates_.size());
    }
  }

  void walk(Index month, const std::vector<Strategy>& strategies) {
    choose_universe(month);
    measure_growth(month);
    std::optional<strategy::Month> shared;
    std::map<const forecast::Forecast*, Fit> fits;
    for (std::size_t s = 0; s < strategies.size(); ++s) {
      Path& path = *paths_[s];
      if (path.failed) continue;
      std::optional<Vector> target;
      try {
        if (!view_) throw Refused("NO_ASSETS", "none of the portfolio's assets has a fresh price and enough history");
        if (!shared)
          shared.emplace(view_->at(course_.date(month)), strategy::Beliefs{.cash_rate = course_.cash_rates[month]},
                         market::kDefaultMaxAgeDays);
        target = decide(s, strategies[s], *shared, goal(s, strategies[s], month));
        const forecast::Forecast& forecast = shared->forecast(strategies[s]);
        const auto [fit, is_new] = fits.try_emplace(&forecast);
        if (is_new)
          fit->second = forecast_fit(forecast.covariance, view_->at(course_.date(month + 1)), course_.date(month));
        path.log_likelihood += fit->second.log_likelihood;
        path.asset_days += fit->second.asset_days;
      } catch (const Error& error) {
        path.failures.push_back({course_.date(month), error.reason(), error.what()});
        path.failed = month == 0;
        if (keeps_regimes_ && !path.regimes.empty()) path.regimes.emplace_back();
      }
      if (course_.request.keep_weights) path.weights.row(month) = target.value_or(held_[s]);
      hold(s, month, target);
    }
  }

  /// Frees the views, which are by far the most memory that a walker holds.
  void rest() {
    view_.reset();
    limits_.clear();
  }

 private:
  /// An asset is in the month's universe if a live decision could use it. One with a held price stays in, so that
  /// the month fails as the live decision would.
  void choose_universe(Index month) {
    const Date date = course_.date(month);
    std::vector<Index> members;
    for (Index i = 0; i < std::ssize(assets_); ++i) {
      const market::Series& series = *assets_[i];
      const bool held_up = market::quarantining_alert(series, date) != nullptr &&
                           market::fresh(series, date, market::kDefaultMaxAgeDays);
      if (held_up || market::usable(series, date)) members.push_back(i);
    }
    if (members == members_ && view_) return;
    for (Path* path : paths_) {
      for (const Index i : members)
        path->late_listings += month > 0 && !std::ranges::binary_search(members_, i) ? 1 : 0;
      for (const Index i : members_) path->delistings += std::ranges::binary_search(members, i) ? 0 : 1;
    }
    members_ = std::move(members);
    rest();
    std::vector<SeriesPtr> chosen;
    chosen.reserve(members_.size());
    for (const Index i : members_) chosen.push_back(assets_[i]);
    if (!chosen.empty()) view_.emplace(std::move(chosen), course_.days.back(), date, course_.indicators);
    limits_.resize(paths_.size());
  }

  /// Each asset's price on each day of the month over its price the day before; 1 where it has none.
  void measure_growth(Index month) {
    const std::size_t first = course_.bounds[month];
    growth_.setOnes(static_cast<Index>(course_.bounds[month + 1] - first), std::ssize(assets_));
    for (Index i = 0; i < growth_.cols(); ++i) {
      const auto rows = assets_[i]->rows();
      std::size_t next = assets_[i]->count_until(course_.days[first]);
      for (Index day = 0; day < growth_.rows(); ++day) {
        if (next == rows.size() || rows[next].date > course_.days[first + day + 1]) continue;
        if (next > 0) growth_(day, i) = rows[next].adjusted / rows[next - 1].adjusted;
        ++next;
      }
    }
  }

  /// Each goal starts from the wealth with which the one before ended.
  [[nodiscard]] std::optional<strategy::Goal> goal(std::size_t s, const Strategy& strategy, Index month) const {
    std::optional<strategy::Goal> present = strategy.usual_goal;
    if (!present) return present;
    const Index elapsed = month % present->months;
    present->start = course_.date(month - elapsed);
    present->growth = (1 + paths_[s]->returns.segment(month - elapsed, elapsed).array()).prod();
    return present;
  }

  Vector decide(std::size_t s, const Strategy& strategy, strategy::Month& month,
                const std::optional<strategy::Goal>& pursued) {
    std::optional<allocate::Limits>& cached = limits_[s];
    if (!cached) cached = allocate::resolve(course_.request.mandate, month.view().names(), strategy.stance);
    const Vector held = held_[s](members_);
    const double liquidated = held.size() == held_[s].size() ? 0 : held_[s].sum() - held.sum();
    const strategy::Decision decision =
        strategy::decide(strategy, month, *cached, {held, liquidated, pursued}, course_.request.in_sample);

    Path& path = *paths_[s];
    const Vector& weights = decision.weights;
    ++path.decisions;
    path.forecast_variance += 12 * weights.dot(decision.problem.covariance * weights);
    if (!weights.isZero(0)) path.effective_assets += std::pow(weights.lpNorm<1>(), 2) / weights.squaredNorm();
    path.in_sample = path.in_sample || decision.in_sample;
    if (keeps_regimes_ && decision.regime) path.regimes.push_back(*decision.regime);
    Vector target = Vector::Zero(held_[s].size());
    target(members_) = weights;
    return target;
  }

  /// Lets the weights drift over some days of the month, and returns the growth of the whole.
  double drift(std::size_t s, Index month, Index from, Index to) {
    Vector& amounts = held_[s];
    double cash = 1 - amounts.sum();
    double wealth = 1;
    for (Index day = from; day < to; ++day) {
      amounts.array() *= growth_.row(day).transpose().array();
      cash *= course_.cash_growth[course_.bounds[month] + day + 1];
      const double next = amounts.sum() + cash;
      if (next <= 0) {
        throw Refused("RUINED", "{} lost more than all its capital in the month after {}; lower its leverage",
                      course_.request.strategies[s], to_string(course_.date(month)));
      }
      paths_[s]->daily_squares += (next / wealth - 1) * (next / wealth - 1);
      wealth = next;
    }
    amounts /= wealth;
    return wealth;
  }

  /// What the decision left alone is not traded back after drifting through the lag; the rest share the difference.
  static Vector after_lag(const Vector& target, const Vector& decided_from, const Vector& drifted) {
    const auto alone = target.array() == decided_from.array();
    Vector weights = alone.select(drifted, target);
    const double moving = alone.select(0, target.array().abs()).sum();
    if (moving > 0)
      weights.array() += alone.select(0, target.array().abs()) * ((target.sum() - weights.sum()) / moving);
    return weights;
  }

  void hold(std::size_t s, Index month, const std::optional<Vector>& target) {
    Path& path = *paths_[s];
    const Index lag = std::min<Index>(course_.lag_days, growth_.rows());
    const Vector decided_from = held_[s];
    const double before = lag > 0 ? drift(s, month, 0, lag) : 1;
    if (target) {
      const Vector weights = lag > 0 ? after_lag(*target, decided_from, held_[s]) : *target;
      if (month > 0) {
        path.traded[month] = (weights - held_[s]).lpNorm<1>();
        path.costs[month] = rates_.dot((weights - held_[s]).cwiseAbs());
      }
      held_[s] = weights;
    }
    path.returns[month] = before * (drift(s, month, lag, growth_.rows()) - path.costs[month]) - 1;
  }

  const Course& course_;
  const std::vector<SeriesPtr>& assets_;
  bool keeps_regimes_;
  std::vector<Path*> paths_;  // for each strategy, as are held_ and limits_
  std::vector<Vector> held_;
  std::vector<std::optional<allocate::Limits>> limits_;
  Vector rates_;
  std::vector<Index> members_;
  std::optional<market::MarketView> view_;
  RowMatrix growth_;
};

}  // namespace

double backtest_bytes(const Course& course, int threads) {
  std::size_t largest = 0;
  double figures = 0;  // for each month and strategy
  for (const auto& portfolio : course.portfolios) {
    largest = std::max(largest, portfolio.size());
    figures += 4 + (course.request.keep_weights ? static_cast<double>(portfolio.size()) : 0);
  }
  return strategy::working_bytes(largest) *
             static_cast<double>(std::min<Index>(threads, std::ssize(course.portfolios))) +
         4 * sizeof(double) * figures * static_cast<double>(course.months() * std::ssize(course.request.strategies));
}

Walk walk_forward(const Course& course, const BacktestHooks& hooks) {
  const std::vector<std::string>& texts = course.request.strategies;
  Walk walk{.paths = std::vector(texts.size(), std::vector<Path>(course.portfolios.size()))};
  std::vector<Walker> walkers;
  for (std::size_t p = 0; p < course.portfolios.size(); ++p) {
    std::vector<Path*> paths;
    paths.reserve(texts.size());
    for (auto& of_strategy : walk.paths) paths.push_back(&of_strategy[p]);
    walkers.emplace_back(course, p, std::move(paths));
  }

  const Index stretch = course.request.retrain_every > 0 ? course.request.retrain_every : course.months();
  std::atomic<std::int64_t> done = 0;
  for (Index first = 0; first < course.months(); first += stretch) {
    const strategy::ModelLookup lookup = hooks.models(course.date(first));
    walk.strategies.clear();
    for (const std::string& text : texts) walk.strategies.push_back(strategy::make_strategy(text, lookup));
    parallel_for(walkers.size(), hooks.threads, [&](std::size_t p) {
      for (Index month = first; month < std::min(first + stretch, course.months()); ++month) {
        walkers[p].walk(month, walk.strategies);
        if (hooks.progress) hooks.progress(++done, course.months() * std::ssize(walkers));
      }
      walkers[p].rest();
    });
    for (std::size_t s = 0; s < texts.size(); ++s) {
      if (!std::ranges::all_of(walk.paths[s], &Path::failed)) continue;
      throw Refused("FIRST_MONTH_FAILED", "{} failed in its first month: {}", texts[s],
                    walk.paths[s].front().failures.front().message);
    }
  }
  return walk;
}

}  // namespace ballast::evaluate

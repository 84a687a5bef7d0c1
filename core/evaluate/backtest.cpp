#include "core/evaluate/backtest.h"

#include <atomic>
#include <cmath>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/evaluate/likelihood.h"
#include "core/evaluate/simulator.h"
#include "core/market/quality.h"
#include "core/strategy/decide.h"
#include "core/strategy/universe.h"

namespace ballast::evaluate {
namespace {

using market::SeriesPtr;
using strategy::Strategy;

/// One portfolio's backtest under every strategy, which share its views and forecasts.
class PortfolioBacktest {
 public:
  PortfolioBacktest(const BacktestPlan& plan, std::size_t portfolio, std::vector<BacktestPath*> paths)
      : plan_(plan),
        assets_(plan.portfolios[portfolio]),
        listed_(plan.listed[portfolio]),
        keeps_regimes_(portfolio == 0),
        paths_(std::move(paths)),
        simulators_(paths_.size(), Simulator(Vector::Zero(std::ssize(assets_)))),
        costs_(plan.costs[portfolio]) {
    for (BacktestPath* path : paths_) {
      path->returns = path->traded = path->costs = Vector::Zero(plan.months());
      if (plan.request.keep_weights) path->weights.setZero(plan.months(), std::ssize(assets_));
    }
  }

  void run_month(Index month, const std::vector<Strategy>& strategies) {
    choose_universe(month);
    const std::size_t first = plan_.bounds[month];
    growth_ = daily_growth(listed_.series, plan_.days[first],
                           std::span(plan_.days).subspan(first + 1, plan_.bounds[month + 1] - first), listed_.rates);
    const strategy::Beliefs beliefs{.cash_rate = plan_.cash_rates[month]};
    std::optional<forecast::ForecastCache> forecasts;
    std::map<const forecast::Forecast*, ForecastFit> fits;
    for (std::size_t s = 0; s < strategies.size(); ++s) {
      BacktestPath& path = *paths_[s];
      if (path.failed) continue;
      std::optional<Vector> target;
      try {
        if (!view_) throw Refused("NO_ASSETS", "none of the portfolio's assets has a fresh price and enough history");
        if (!forecasts) {
          market::MarketView view = view_->at(plan_.date(month));
          view.require_usable(market::kDefaultMaxAgeDays);
          forecasts.emplace(std::move(view));
        }
        target = decide(s, strategies[s], *forecasts, beliefs, goal(s, strategies[s], month));
        const forecast::Forecast& forecast = forecasts->forecast(strategies[s].forecaster);
        const auto [fit, is_new] = fits.try_emplace(&forecast);
        if (is_new) fit->second = forecast_fit(forecast.risk, view_->at(plan_.date(month + 1)), plan_.date(month));
        path.log_likelihood += fit->second.log_likelihood;
        path.asset_days += fit->second.asset_days;
      } catch (const Error& error) {
        path.failures.push_back({plan_.date(month), error.reason(), error.what(), error.fields()});
        path.failed = month == 0;
        if (keeps_regimes_ && !path.regimes.empty()) path.regimes.emplace_back();
      }
      if (plan_.request.keep_weights) path.weights.row(month) = target ? *target : simulators_[s].weights();
      simulate(s, month, target);
    }
  }

  /// Frees the views, which are by far the most memory that it holds.
  void release_views() {
    view_.reset();
    mandates_.clear();
  }

 private:
  /// An asset is in the month's universe if a live decision could use it. One with a quarantined price stays in, so
  /// that the month fails as the live decision would.
  void choose_universe(Index month) {
    const Date date = plan_.date(month);
    std::vector<Index> members;
    for (Index i = 0; i < std::ssize(assets_); ++i) {
      const market::Series& series = *assets_[i];
      const bool quarantined = market::quarantining_alert(series, date) != nullptr &&
                               market::fresh(series, date, market::kDefaultMaxAgeDays);
      if (quarantined || market::usable(series, date)) members.push_back(i);
    }
    if (members == members_ && view_) return;
    for (BacktestPath* path : paths_) {
      for (const Index i : members)
        path->late_listings += month > 0 && !std::ranges::binary_search(members_, i) ? 1 : 0;
      for (const Index i : members_) path->delistings += std::ranges::binary_search(members, i) ? 0 : 1;
    }
    members_ = std::move(members);
    release_views();
    std::vector<SeriesPtr> chosen;
    chosen.reserve(members_.size());
    for (const Index i : members_) chosen.push_back(assets_[i]);
    if (!chosen.empty()) view_.emplace(std::move(chosen), plan_.days.back(), date, plan_.indicators);
    mandates_.resize(paths_.size());
  }

  /// Each goal starts from the wealth with which the one before ended.
  [[nodiscard]] std::optional<strategy::Goal> goal(std::size_t s, const Strategy& strategy, Index month) const {
    std::optional<strategy::Goal> present = strategy.default_goal;
    if (!present) return present;
    const Index elapsed = month % present->months;
    present->start = plan_.date(month - elapsed);
    present->growth = (1 + paths_[s]->returns.segment(month - elapsed, elapsed).array()).prod();
    return present;
  }

  /// Throws Refused if one of its assets is not in the month's universe.
  [[nodiscard]] std::optional<Vector> model_portfolio(const Strategy& strategy, const market::MarketView& view) const {
    const strategy::ModelPortfolio& target = plan_.request.target;
    if (target.empty() || !strategy.takes_target) return std::nullopt;
    for (const auto& [asset, weight] : target.weights) {
      if (weight == 0 || std::ranges::binary_search(view.names(), asset)) continue;
      throw Refused("TOO_LITTLE_HISTORY", "the target holds {}, which on {} has no fresh price or too little history",
                    asset, to_string(view.as_of()))
          .with("asset", asset);
    }
    return strategy::match_target(target, view.names());
  }

  Vector decide(std::size_t s, const Strategy& strategy, forecast::ForecastCache& forecasts,
                const strategy::Beliefs& beliefs, const std::optional<strategy::Goal>& current_goal) {
    const BacktestRequest& request = plan_.request;
    std::optional<mandate::CompiledMandate>& compiled = mandates_[s];
    if (!compiled) compiled = mandate::compile(request.mandate, forecasts.view().names(), strategy.default_limits);
    const Vector all_held = simulators_[s].weights();
    const Vector held = all_held(members_);
    const strategy::Decision decision =
        strategy::decide(strategy, forecasts,
                         {.mandate = request.mandate,
                          .compiled = *compiled,
                          .beliefs = beliefs,
                          .held = held,
                          .liquidated = held.size() == all_held.size() ? 0 : all_held.sum() - held.sum(),
                          .goal = current_goal,
                          .target = model_portfolio(strategy, forecasts.view()),
                          .allow_in_sample = request.in_sample});

    BacktestPath& path = *paths_[s];
    const Vector& weights = decision.weights;
    ++path.decisions;
    path.forecast_variance += 12 * decision.problem.risk.variance(weights);
    if (!weights.isZero(0)) path.effective_assets += std::pow(weights.lpNorm<1>(), 2) / weights.squaredNorm();
    path.in_sample = path.in_sample || decision.in_sample;
    if (keeps_regimes_ && decision.regime()) path.regimes.push_back(*decision.regime());
    Vector target = Vector::Zero(all_held.size());
    target(members_) = weights;
    return target;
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

  void drift(std::size_t s, Index month, Index from, Index to) {
    for (Index day = from; day < to; ++day) {
      const double daily_return =
          simulators_[s].advance(growth_.row(day), plan_.cash_growth[plan_.bounds[month] + day + 1]);
      if (simulators_[s].ruined()) {
        throw Refused("RUINED", "{} lost more than all its capital in the month after {}; lower its leverage",
                      plan_.request.strategies[s], to_string(plan_.date(month)));
      }
      paths_[s]->daily_squares += daily_return * daily_return;
      if (day + 1 < growth_.rows()) paths_[s]->daily_wealth.compound(daily_return);
    }
  }

  /// The old holdings earn the lag, and the target, if there is one, the rest of the month.
  void simulate(std::size_t s, Index month, const std::optional<Vector>& target) {
    BacktestPath& path = *paths_[s];
    Simulator& simulator = simulators_[s];
    const Index lag = std::min<Index>(plan_.lag_days, growth_.rows());
    const Vector decided_from = simulator.weights();
    const double opening_wealth = path.daily_wealth.growth();
    drift(s, month, 0, lag);
    if (target) {
      const Vector weights = lag > 0 ? after_lag(*target, decided_from, simulator.weights()) : *target;
      if (month == 0) {
        simulator.open(weights);
      } else {
        const Turnover turnover = simulator.trade_to(weights, costs_);
        path.traded[month] = turnover.traded;
        path.costs[month] = turnover.cost;
      }
    }
    drift(s, month, lag, growth_.rows());
    path.returns[month] = simulator.close_period();
    // The month's last day also bears its costs.
    path.daily_wealth.compound(opening_wealth * (1 + path.returns[month]) / path.daily_wealth.growth() - 1);
  }

  const BacktestPlan& plan_;
  const std::vector<SeriesPtr>& assets_;
  const ListedAssets& listed_;
  bool keeps_regimes_;
  std::vector<BacktestPath*> paths_;  // for each strategy, as are the next two
  std::vector<Simulator> simulators_;
  std::vector<std::optional<mandate::CompiledMandate>> mandates_;
  const mandate::CostModel& costs_;
  std::vector<Index> members_;
  std::optional<market::MarketView> view_;
  RowMatrix growth_;
};

}  // namespace

double backtest_bytes(const BacktestPlan& plan, int threads) {
  std::size_t largest = 0;
  double figures = 0;  // for each month and strategy
  for (const auto& portfolio : plan.portfolios) {
    largest = std::max(largest, portfolio.size());
    figures += 4 + (plan.request.keep_weights ? static_cast<double>(portfolio.size()) : 0);
  }
  return strategy::working_bytes(largest) * static_cast<double>(std::min<Index>(threads, std::ssize(plan.portfolios))) +
         4 * sizeof(double) * figures * static_cast<double>(plan.months() * std::ssize(plan.request.strategies));
}

BacktestRun walk_forward(const BacktestPlan& plan, const BacktestHooks& hooks) {
  const std::vector<std::string>& texts = plan.request.strategies;
  BacktestRun run{.paths = std::vector(texts.size(), std::vector<BacktestPath>(plan.portfolios.size()))};
  std::vector<PortfolioBacktest> portfolios;
  for (std::size_t p = 0; p < plan.portfolios.size(); ++p) {
    std::vector<BacktestPath*> paths;
    paths.reserve(texts.size());
    for (auto& of_strategy : run.paths) paths.push_back(&of_strategy[p]);
    portfolios.emplace_back(plan, p, std::move(paths));
  }

  const Index stretch = plan.request.retrain_every > 0 ? plan.request.retrain_every : plan.months();
  std::atomic<std::int64_t> done = 0;
  for (Index first = 0; first < plan.months(); first += stretch) {
    const strategy::ModelLookup lookup = hooks.models(plan.date(first));
    run.strategies.clear();
    for (const std::string& text : texts)
      strategy::adopt_limits_of(plan.request.target,
                                run.strategies.emplace_back(strategy::make_strategy(text, lookup)));
    parallel_for(portfolios.size(), hooks.threads, [&](std::size_t p) {
      for (Index month = first; month < std::min(first + stretch, plan.months()); ++month) {
        portfolios[p].run_month(month, run.strategies);
        if (hooks.progress) hooks.progress(++done, plan.months() * std::ssize(portfolios));
      }
      portfolios[p].release_views();
    });
    for (std::size_t s = 0; s < texts.size(); ++s) {
      if (!std::ranges::all_of(run.paths[s], &BacktestPath::failed)) continue;
      const auto& cause = run.paths[s].front().failures.front();
      Refused failure("FIRST_MONTH_FAILED", "{} failed in its first month: {}", texts[s], cause.message);
      for (const auto& [field, value] : cause.fields) failure = std::move(failure).with(field.c_str(), value);
      throw std::move(failure).with("cause", cause.reason);
    }
  }
  return run;
}

}  // namespace ballast::evaluate

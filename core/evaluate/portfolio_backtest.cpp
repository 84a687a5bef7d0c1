#include "core/evaluate/portfolio_backtest.h"

#include <algorithm>

#include "core/base/parallel.h"
#include "core/evaluate/backtest_account.h"
#include "core/strategy/decide.h"

namespace ballast::evaluate {
namespace {

using strategy::Strategy;

/// Fewer assets are forecast faster than a thread starts.
constexpr std::size_t kAssetsWorthThreads = 40;

/// Throws Refused if one of the target's assets is not in the view.
Vector target_in(const market::MarketView& view, const strategy::ModelPortfolio& target) {
  for (const auto& [asset, weight] : target.weights) {
    if (weight == 0 || std::ranges::binary_search(view.names(), asset)) continue;
    throw Refused("TOO_LITTLE_HISTORY", "the target holds {}, which on {} has no fresh price or too little history",
                  asset, to_string(view.as_of()))
        .with("asset", asset);
  }
  return strategy::match_target(target, view.names());
}

/// What the decision left alone is not traded back after drifting through the lag; the rest share the difference.
Vector after_lag(const Vector& target, const Vector& decided_from, const Vector& drifted) {
  const auto alone = target.array() == decided_from.array();
  Vector weights = alone.select(drifted, target);
  const double moving = alone.select(0, target.array().abs()).sum();
  if (moving > 0) weights.array() += alone.select(0, target.array().abs()) * ((target.sum() - weights.sum()) / moving);
  return weights;
}

void count_delisting(PathWalker& walker, Index asset) {
  ++walker.path().delistings;
  walker.path().left_by_delistings *= std::max(0.0, 1 - kDelistingLoss * walker.weights()[asset]);
}

}  // namespace

PortfolioBacktest::PortfolioBacktest(const BacktestPlan& plan, std::size_t portfolio,
                                     const std::vector<BacktestPath*>& paths, int threads)
    : plan_(plan),
      portfolio_(portfolio),
      assets_(plan.portfolios[portfolio]),
      threads_(assets_.size() < kAssetsWorthThreads ? 1 : threads) {
  for (BacktestPath* path : paths) {
    followers_.push_back({PathWalker(plan, std::ssize(assets_), *path)});
    if (plan.request.keep_weights) path->weights.setZero(plan.months(), std::ssize(assets_));
  }
}

void PortfolioBacktest::run_month(Index month, const std::vector<Strategy>& strategies) {
  const std::size_t first = plan_.bounds[month];
  const RowMatrix growth = growth_in_month(plan_, plan_.listed[portfolio_], month);
  for (std::size_t day = first; day < plan_.bounds[month + 1]; ++day) {
    if (decision_ < plan_.decisions.size() && plan_.decisions[decision_] == day) {
      for (Follower& follower : followers_) trade_if_due(follower, day);
      decide_all(month, strategies);
      ++decision_;
    }
    const auto today = growth.row(static_cast<Index>(day - first));
    for (std::size_t s = 0; s < followers_.size(); ++s) {
      Follower& follower = followers_[s];
      if (follower.walker.path().failed) continue;
      if (day == first) record_month_start(follower, month);
      trade_if_due(follower, day);
      follower.walker.advance(today, plan_.request.strategies[s]);
      if (follower.pending) follower.pending->growth.array() *= today.transpose().array();
    }
  }
  if (month + 1 < plan_.months()) return;
  for (const Index i : universe_.members) {
    if (universe_.standings[i] == Standing::tracked || !has_delisted(*assets_[i], plan_.days.back())) continue;
    for (Follower& follower : followers_) count_delisting(follower.walker, i);
  }
}

void PortfolioBacktest::release_views() {
  view_.reset();
  outlooks_.clear();
}

void PortfolioBacktest::count_changes(const Universe& next) {
  for (Index i = 0; decision_ > 0 && i < std::ssize(assets_); ++i) {
    const Standing was = universe_.standings[i];
    const Standing now = next.standings[i];
    for (Follower& follower : followers_) {
      BacktestPath& path = follower.walker.path();
      if (now == Standing::delisted && was >= Standing::halted) count_delisting(follower.walker, i);
      if (now == Standing::tradable && was == Standing::unlisted) ++path.late_listings;
      if (now == Standing::halted) ++path.halts;
    }
  }
}

void PortfolioBacktest::choose_universe() {
  const Date date = plan_.days[plan_.decisions[decision_]];
  Vector held = Vector::Zero(std::ssize(assets_));
  for (const Follower& follower : followers_) held += follower.walker.weights().cwiseAbs();
  Universe next = universe_at(plan_, portfolio_, decision_, held);
  count_changes(next);
  const Index target_row = plan_.target.row_on(date);
  if (next.standings != universe_.standings || next.benchmark_row != universe_.benchmark_row ||
      target_row != target_row_) {
    for (Follower& follower : followers_) follower.compiled.reset();
  }
  if (next.members != universe_.members) release_views();
  universe_ = std::move(next);
  target_row_ = target_row;
  if (view_ || universe_.members.empty()) return;
  std::vector<market::SeriesPtr> chosen;
  chosen.reserve(universe_.members.size());
  for (const Index i : universe_.members) chosen.push_back(assets_[i]);
  view_.emplace(std::move(chosen), plan_.days.back(), date, plan_.indicators);
}

// The later forecasts are for the same assets, and are dropped if those change. A forecast that fails here fails again
// in its own decision.
void PortfolioBacktest::look_ahead(const std::vector<Strategy>& strategies) {
  if (!view_ || !outlooks_.empty()) return;
  for (std::size_t k = decision_; k < std::min(decision_ + threads_, plan_.decisions.size()); ++k)
    outlooks_.push_back({forecast::ForecastCache(view_->at(plan_.days[plan_.decisions[k]]))});
  if (threads_ == 1) return;
  parallel_for(outlooks_.size(), threads_, [&](std::size_t k) {
    try {
      outlooks_[k].forecasts.view().require_usable(market::kDefaultMaxAgeDays);
      for (const Strategy& strategy : strategies) std::ignore = fit(outlooks_[k], strategy);
    } catch (const Refused&) {
      return;
    }
  });
}

// A forecast is for a month, so one that is made within a month is not scored.
const ForecastFit& PortfolioBacktest::fit(Outlook& outlook, const Strategy& strategy) const {
  const forecast::Forecast& forecast = outlook.forecasts.forecast(strategy.forecaster);
  const auto [found, is_new] = outlook.fits.try_emplace(&forecast);
  const Date date = outlook.forecasts.view().as_of();
  const auto next = std::ranges::upper_bound(plan_.bounds, date, {}, [&](std::size_t day) { return plan_.days[day]; });
  if (is_new && plan_.days[next[-1]] == date)
    found->second = forecast_fit(forecast.risk, view_.value().at(plan_.days[*next]), date);
  return found->second;
}

// An asset that the signal leaves out is in the view only if it cannot be traded.
strategy::Beliefs PortfolioBacktest::beliefs(Index month) const {
  strategy::Beliefs known{.cash_rate = plan_.cash_rates[month]};
  const DatedTable& signal = plan_.request.signal;
  if (signal.empty()) return known;
  std::map<std::string, double> cells = signal.cells(signal.row_on(plan_.days[plan_.decisions[decision_]]));
  known.expected_returns = Vector::NullaryExpr(
      std::ssize(universe_.members), [&](Index k) { return cells[assets_[universe_.members[k]]->name()] / 12; });
  return known;
}

// Each goal starts from the wealth with which the one before ended.
std::optional<strategy::Goal> PortfolioBacktest::goal(const Follower& follower, const Strategy& strategy,
                                                      Index month) const {
  std::optional<strategy::Goal> present = strategy.default_goal;
  if (!present) return present;
  const Index start = month - month % present->months;
  present->start = plan_.date(start);
  present->growth = follower.walker.wealth() / (1 + follower.walker.path().returns.head(start).array()).prod();
  return present;
}

void PortfolioBacktest::decide_all(Index month, const std::vector<Strategy>& strategies) {
  choose_universe();
  look_ahead(strategies);
  const auto has = [&](Standing standing) { return std::ranges::contains(universe_.standings, standing); };
  const strategy::Beliefs known = beliefs(month);
  bool checked = false;
  // A signal may leave out every asset that could be traded, and a halt may freeze them all.
  const bool none_wanted =
      !has(Standing::tradable) && !plan_.request.signal.empty() && (has(Standing::excluded) || has(Standing::tracked));
  const bool all_frozen = !has(Standing::tradable) && has(Standing::halted) && !none_wanted;
  for (std::size_t s = 0; s < strategies.size() && !all_frozen; ++s) {
    Follower& follower = followers_[s];
    BacktestPath& path = follower.walker.path();
    if (path.failed) continue;
    const auto order = [&](Vector target) {
      const Vector held = follower.walker.weights();
      for (const Index i : universe_.members) {
        if (universe_.standings[i] == Standing::halted) target[i] = held[i];  // Exactly, whatever a solver's error.
      }
      follower.pending = {std::move(target),          held,
                          Vector::Ones(held.size()),  follower.walker.wealth(),
                          plan_.trade_day(decision_), decision_ == 0};
    };
    if (none_wanted) {
      ++path.decisions;
      order(Vector::Zero(std::ssize(assets_)));
      continue;
    }
    try {
      if (!has(Standing::tradable))
        throw Refused("NO_ASSETS", "none of the portfolio's assets has a fresh price and enough history");
      if (!checked)
        outlooks_.front().forecasts.view().require_usable(market::kDefaultMaxAgeDays, universe_.mandate.frozen);
      checked = true;
      order(decide(follower, strategies[s], month, known));
      const ForecastFit& scored = fit(outlooks_.front(), strategies[s]);
      path.log_likelihood += scored.log_likelihood;
      path.asset_days += scored.asset_days;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      path.failures.push_back({plan_.days[plan_.decisions[decision_]], error.reason(), error.what(), error.fields()});
      path.failed = decision_ == 0;
      if (follower.regime) follower.regime.emplace();
    }
  }
  if (!outlooks_.empty()) outlooks_.pop_front();
}

Vector PortfolioBacktest::decide(Follower& follower, const Strategy& strategy, Index month,
                                 const strategy::Beliefs& known) {
  forecast::ForecastCache& forecasts = outlooks_.front().forecasts;
  const market::MarketView& view = forecasts.view();
  const strategy::ModelPortfolio model =
      strategy.takes_target ? plan_.target_on(view.as_of()) : strategy::ModelPortfolio();
  std::optional<Strategy> adapted;
  if (!model.empty()) strategy::adopt_limits_of(model, adapted.emplace(strategy));
  const Strategy& deciding = adapted ? *adapted : strategy;
  if (!follower.compiled)
    follower.compiled = mandate::compile(universe_.mandate, view.names(), deciding.default_limits);
  const Vector all_held = follower.walker.weights();
  const Vector held = all_held(universe_.members);
  const strategy::DecisionRequest asked{.mandate = universe_.mandate,
                                        .compiled = *follower.compiled,
                                        .beliefs = known,
                                        .held = held,
                                        .liquidated = held.size() == all_held.size() ? 0 : all_held.sum() - held.sum(),
                                        .goal = goal(follower, strategy, month),
                                        .target = model.empty() ? std::nullopt : std::optional(target_in(view, model)),
                                        .allow_in_sample = plan_.request.in_sample};
  BacktestPath& path = follower.walker.path();
  Vector target = Vector::Zero(all_held.size());
  const auto take = [&](const Vector& weights, bool in_sample, bool used_signal,
                        const std::optional<forecast::Regime>& regime) {
    target(universe_.members) = weights;
    ++path.decisions;
    path.forecast_variance += 12 * forecasts.forecast(strategy.forecaster).risk.variance(weights);
    path.effective_assets += effective_number(weights);
    path.in_sample = path.in_sample || in_sample;
    path.used_signal = path.used_signal || used_signal;
    if (portfolio_ == 0 && regime) follower.regime = regime;
  };
  if (plan_.request.value > 0) {
    const strategy::RebalanceResult result = decide_in_lots(plan_, portfolio_, deciding, forecasts, asked, model,
                                                            plan_.request.value * follower.walker.wealth());
    take(filled_weights(result, held), result.in_sample, result.expected_returns.has_value(), result.regime);
  } else {
    const strategy::Decision decision = strategy::decide(deciding, forecasts, asked);
    take(decision.weights, decision.in_sample, decision.plan.expected_returns.has_value(), decision.regime());
  }
  return target;
}

// An account's orders are in shares, so they are worth more or less by the day of the trade, and its cash pays for
// them.
void PortfolioBacktest::trade_if_due(Follower& follower, std::size_t day) const {
  if (!follower.pending || follower.pending->due > day) return;
  const Pending pending = std::move(*follower.pending);
  follower.pending.reset();
  PathWalker& walker = follower.walker;
  const bool in_shares = plan_.request.value > 0;
  Vector weights = pending.target;
  if (plan_.lag_days > 0 && in_shares) {
    weights =
        (pending.target.array() == pending.decided_from.array())
            .select(walker.weights(), pending.target.cwiseProduct(pending.growth) * (pending.wealth / walker.wealth()));
  } else if (plan_.lag_days > 0) {
    weights = after_lag(pending.target, pending.decided_from, walker.weights());
  }
  if (pending.opens) {
    walker.open(weights);
  } else {
    walker.trade_to(weights, plan_.costs[portfolio_], in_shares ? Simulator::Payer::cash : Simulator::Payer::all);
  }
}

void PortfolioBacktest::record_month_start(Follower& follower, Index month) const {
  BacktestPath& path = follower.walker.path();
  if (plan_.request.keep_weights)
    path.weights.row(month) = follower.pending ? follower.pending->target : follower.walker.weights();
  if (follower.regime) path.regimes.push_back(*follower.regime);
}

}  // namespace ballast::evaluate

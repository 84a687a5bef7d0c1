#include "core/evaluate/tracking.h"

#include <format>
#include <map>
#include <set>
#include <utility>

#include "core/base/statistics.h"
#include "core/base/text.h"
#include "core/evaluate/simulator.h"
#include "core/market/view.h"

namespace ballast::evaluate {
namespace {

using market::SeriesPtr;

/// No figure rests on fewer periods than this, which matters for weekly and monthly prices.
constexpr Index kFewestPeriods = 6;

/// The last `wanted` values; none unless there are as many as `needed`.
std::span<const double> latest(std::span<const double> values, double wanted, double needed) {
  const Index count = std::min(std::ssize(values), std::max<Index>(std::lround(wanted), kFewestPeriods));
  return values.last(count >= std::max<Index>(std::lround(needed), kFewestPeriods) ? count : 0);
}

/// One portfolio's returns from close to close, and its statistics.
class TrackedPortfolio {
 public:
  /// Trades to `weights` of `assets`, and sells all else. The opening purchase is free, as in a backtest.
  void trade_to(const std::vector<SeriesPtr>& assets, const Vector& weights, double cost_rate) {
    if (!returns_.empty()) {
      // For the trade, the assets that leave stand after those that are to be held.
      std::map<const market::Series*, Index> places;
      for (const SeriesPtr& series : assets) places.emplace(series.get(), std::ssize(places));
      for (const SeriesPtr& series : assets_) places.emplace(series.get(), std::ssize(places));
      const Vector drifted = simulator_.weights();
      Vector held = Vector::Zero(std::ssize(places));
      Vector target = held;
      for (Index i = 0; i < drifted.size(); ++i) held[places[assets_[i].get()]] = drifted[i];
      target.head(weights.size()) = weights;
      simulator_ = Simulator(held);
      traded_ += simulator_.trade_to(target, mandate::CostModel(target.size(), cost_rate)).traded;
      simulator_.keep_first(weights.size());
    } else {
      simulator_ = Simulator(weights);
    }
    assets_ = assets;
  }

  /// A portfolio can lose no more than everything, and earns nothing after that.
  void advance(const Eigen::Ref<const Eigen::RowVectorXd>& growth) {
    simulator_.advance(growth);
    const double net_return = simulator_.close_period();
    returns_.push_back(wealth_.growth() > 0 ? std::max(net_return, -1.0) : 0);
    wealth_.compound(returns_.back());
  }

  /// `per_month` is how many closes a month has. It also starts the next count of what is traded.
  Standing take_standing(double per_month) {
    return {wealth_.growth(), wealth_.drawdown(), sharpe(12 * per_month, per_month),
            volatility(3 * per_month, per_month), std::exchange(traded_, 0)};
  }

  /// `closes` are the start and then the date of each return, which is annualised only after about a year.
  [[nodiscard]] TrackSummary summary(double per_month, std::span<const Date> closes) const {
    const auto count = static_cast<double>(returns_.size());
    const double growth = wealth_.growth();
    TrackSummary summary{growth - 1, count >= 11.5 * per_month ? std::pow(growth, 12 * per_month / count) - 1 : NAN,
                         volatility(count, per_month), sharpe(count, per_month), wealth_.max_drawdown()};
    if (summary.max_drawdown > 0)
      summary.drawdown_dates = {closes[wealth_.worst_fall().peak], closes[wealth_.worst_fall().trough]};
    return summary;
  }

 private:
  /// Over the last `periods` returns, of which it needs three months.
  [[nodiscard]] double sharpe(double periods, double per_month) const {
    return sharpe_ratio(latest(returns_, periods, 3 * per_month), 12 * per_month).value_or(NAN);
  }

  /// Over the last `periods` returns, of which it needs a month.
  [[nodiscard]] double volatility(double periods, double per_month) const {
    return std::sqrt(12 * per_month) * root_mean_square(latest(returns_, periods, per_month));
  }

  std::vector<SeriesPtr> assets_;
  Simulator simulator_{Vector()};
  std::vector<double> returns_;
  WealthIndex wealth_;
  double traded_ = 0;
};

/// An allocation's assets that are still stored.
struct Holdings {
  std::vector<SeriesPtr> assets;
  std::vector<double> weights;
  std::vector<std::string> currencies;  ///< Empty where it is not known.
  std::string base;
};

/// A currency that has been declared since the decision overrules the one that it took.
Holdings holdings_of(const Allocation& allocation, const market::PriceHistory& history) {
  Holdings held{.base = allocation.currency};
  for (std::size_t i = 0; i < allocation.series.size(); ++i) {
    SeriesPtr found = history.find(allocation.series[i]);
    if (!found) continue;
    const PriceUnit taken{allocation.currencies.empty() ? allocation.currency : allocation.currencies[i]};
    held.currencies.push_back(market::declared_unit(found->info()).value_or(taken).currency);
    if (held.base.empty()) held.base = held.currencies.back();
    held.assets.push_back(std::move(found));
    held.weights.push_back(allocation.weights[i]);
  }
  return held;
}

/// A portfolio beside 1/N of the same assets.
class TrackBuilder {
 public:
  explicit TrackBuilder(const market::PriceHistory& history) : history_(history) {}

  void hold(const Holdings& held, const Allocation& allocation, Date end) {
    const std::vector<SeriesPtr>& assets = held.assets;
    if (assets.empty() || lacks_rate_) return;
    const Vector weights = Eigen::Map<const Vector>(held.weights.data(), std::ssize(held.weights));
    set_currency(held.base, allocation.start);
    per_month_ = market::dates_per_month(market::calendar(assets, allocation.start - Days(365), allocation.start),
                                         assets.front()->info().frequency);
    if (track_.points.empty()) {
      add_point(last_ = allocation.start);
      closes_.push_back(last_);
    }
    Date last_quoted = allocation.start;
    for (const SeriesPtr& series : assets) last_quoted = std::max(last_quoted, series->rows().back().date);
    std::vector<Date> days = market::calendar(assets, allocation.start + Days(1), std::min(end, last_quoted));
    const std::vector<market::DailyRatesPtr> rates = rates_of(held, allocation.start, days);
    const RowMatrix growth = daily_growth(assets, allocation.start, days, rates);
    for (Index day = 0; day < growth.rows(); ++day) {
      if (month_end(days[day]) != month_end(last_)) add_point(last_);
      if (day == 0) {
        own_.trade_to(assets, weights, allocation.cost_rate);
        equal_.trade_to(assets, Vector::Constant(weights.size(), 1 / static_cast<double>(weights.size())),
                        allocation.cost_rate);
      }
      own_.advance(growth.row(day));
      equal_.advance(growth.row(day));
      forecasts_.push_back(allocation.forecast_volatility);
      last_ = days[day];
      closes_.push_back(last_);
    }
    for (const SeriesPtr& series : assets) note_bad_prices(*series, allocation.start);
  }

  Track finish() {
    if (!track_.points.empty()) add_point(last_);
    track_.own = own_.summary(per_month_, closes_);
    track_.equal_weight = equal_.summary(per_month_, closes_);
    track_.forecast_volatility =
        root_mean_square(latest(forecasts_, static_cast<double>(forecasts_.size()), per_month_));
    if (!jumps_.empty())
      track_.notes.push_back("These quarantined jumps count as returns: " + listed({jumps_.begin(), jumps_.end()}) +
                             ".");
    if (!stale_.empty())
      track_.notes.push_back("These stand at their last price: " + listed({stale_.begin(), stale_.end()}) + ".");
    if (lacks_rate_) track_.notes.push_back(*lacks_rate_);
    return std::move(track_);
  }

 private:
  void set_currency(const std::string& base, Date start) {
    if (!track_.currency.empty() && !base.empty() && base != track_.currency) {
      track_.notes.push_back(
          std::format("The returns are in {} up to {}, and then in {}.", track_.currency, to_string(start), base));
    }
    track_.currency = base;
  }

  /// Each asset's rate to the base currency. If one is missing or stale, `days` are cut short and the track ends.
  std::vector<market::DailyRatesPtr> rates_of(const Holdings& held, Date start, std::vector<Date>& days) {
    const market::Frequency frequency = held.assets.front()->info().frequency;
    market::Converter& converter =
        converters_.try_emplace({held.base, frequency}, history_, held.base, frequency).first->second;
    std::vector<market::DailyRatesPtr> rates;
    for (const std::string& currency : held.currencies) {
      const market::DailyRatesPtr daily = rates.emplace_back(currency.empty() ? nullptr : converter.rates(currency));
      if (!daily) continue;
      const auto is_missing = [&](Date day) { return std::isnan(daily->on(day)); };
      const auto first = is_missing(start) ? days.begin() : std::ranges::find_if(days, is_missing);
      if (first == days.end()) continue;
      lacks_rate_ = std::format("The track ends before {}, when the exchange rate {}{} is missing or stale.",
                                to_string(*first), currency, held.base);
      days.erase(first, days.end());
    }
    return rates;
  }

  void add_point(Date date) {
    if (!track_.points.empty() && track_.points.back().date == date) return;
    track_.points.push_back({date, own_.take_standing(per_month_), equal_.take_standing(per_month_),
                             root_mean_square(latest(forecasts_, 3 * per_month_, per_month_))});
  }

  void note_bad_prices(const market::Series& series, Date start) {
    if (last_ > start && !market::fresh(series, last_, market::kDefaultMaxAgeDays)) stale_.insert(series.name());
    for (const market::Alert& alert : series.info().alerts) {
      if (alert.kind == market::AlertKind::jump && !alert.accepted && alert.date > start && alert.date <= last_)
        jumps_.insert(series.name() + " on " + to_string(alert.date));
    }
  }

  const market::PriceHistory& history_;
  std::map<std::pair<std::string, market::Frequency>, market::Converter> converters_;
  std::optional<std::string> lacks_rate_;  // The note that says so.
  Track track_;
  TrackedPortfolio own_;
  TrackedPortfolio equal_;
  std::vector<double> forecasts_;
  double per_month_ = 1;
  Date last_;
  std::vector<Date> closes_;
  std::set<std::string> jumps_;
  std::set<std::string> stale_;
};

}  // namespace

Track track(const market::PriceHistory& history, std::span<const Allocation> allocations, std::optional<Date> end) {
  TrackBuilder builder(history);
  bool lost = false;
  for (std::size_t k = 0; k < allocations.size(); ++k) {
    const Allocation& allocation = allocations[k];
    const Holdings held = holdings_of(allocation, history);
    lost = lost || held.assets.size() < allocation.series.size();
    const Date next = k + 1 < allocations.size() ? allocations[k + 1].start : Date::max();
    builder.hold(held, allocation, std::min(next, end.value_or(next)));
  }
  Track result = builder.finish();
  if (lost) result.notes.emplace_back("Some holdings have no stored prices, so those count as cash.");
  return result;
}

}  // namespace ballast::evaluate

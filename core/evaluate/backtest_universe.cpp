#include "core/evaluate/backtest_universe.h"

#include <algorithm>

#include "core/market/quality.h"
#include "core/market/view.h"

namespace ballast::evaluate {
namespace {

/// A weekend with a holiday on either side puts five days between two prices. A longer break is a halt.
constexpr Days kLongestHoliday{5};
/// Hong Kong delists a stock after this long a suspension. A longer break is a name that left a file and came back.
constexpr Days kLongestHalt{550};
/// The widest bound that a mandate can state.
constexpr double kAnyWeight = 4;

/// Whether a price follows the first `known` of the rows, which are at least one, soon enough to end a halt.
bool resumes(std::span<const market::Row> rows, std::size_t known) {
  return known < rows.size() && rows[known].date - rows[known - 1].date <= kLongestHalt;
}

/// Whether the series has prices before and after, but none for the decision or none for its trades.
bool is_halted(const market::Series& series, Date decided, Date traded) {
  const auto rows = series.rows();
  const std::size_t known = series.count_until(decided);
  if (known == 0 || !resumes(rows, known)) return false;
  if (!market::fresh(series, decided, market::kDefaultMaxAgeDays)) return true;
  const std::size_t next = series.count_until(traded);
  return series.info().frequency == market::Frequency::daily && next < rows.size() && rows[next - 1].date < traded &&
         rows[next].date - rows[next - 1].date > kLongestHoliday;
}

bool can_be_decided_on(const market::Series& series, Date date) {
  return market::usable(series, date) || (market::quarantining_alert(series, date) != nullptr &&
                                          market::fresh(series, date, market::kDefaultMaxAgeDays));
}

/// Replaces the asset's own bounds, and keeps its own cost.
void bound(mandate::Mandate& mandate, const std::string& asset, double least, double most) {
  auto rule = std::ranges::find(mandate.assets, asset, &mandate::AssetRule::asset);
  if (rule == mandate.assets.end()) rule = mandate.assets.insert(rule, {asset});
  rule->min_weight = least;
  rule->max_weight = most;
}

/// The members that have delisted, or cannot be forecast yet, give their weight to the others.
void follow(const std::map<std::string, double>& benchmark, const std::vector<market::SeriesPtr>& assets,
            Universe& universe) {
  double stated = 0;
  for (const auto& member : benchmark) stated += member.second;
  std::map<std::string, double>& followed = universe.mandate.benchmark;
  followed.clear();
  double kept = 0;
  for (const Index i : universe.members) {
    const auto member = benchmark.find(assets[i]->name());
    if (member != benchmark.end() && member->second != 0) kept += followed[member->first] = member->second;
  }
  if (!(kept > 0) || std::abs(kept - stated) < 1e-12) return;
  for (auto& member : followed) member.second *= stated / kept;
}

}  // namespace

bool has_delisted(const market::Series& series, Date date) {
  const std::size_t known = series.count_until(date);
  return known > 0 && !resumes(series.rows(), known) && !market::fresh(series, date, market::kDefaultMaxAgeDays);
}

Universe universe_at(const BacktestPlan& plan, std::size_t portfolio, std::size_t decision, const Vector& held) {
  const std::vector<market::SeriesPtr>& assets = plan.portfolios[portfolio];
  const Date date = plan.days[plan.decisions[decision]];
  const Date traded = plan.days[plan.trade_day(decision)];
  const DatedTable& signal = plan.request.signal;
  const std::map<std::string, double> signalled = signal.cells(signal.row_on(date));
  Universe universe{.mandate = plan.request.mandate};
  std::map<std::string, double> benchmark;
  if (plan.follows_benchmark || plan.benchmark_is_universe)
    benchmark = plan.benchmark.cells(plan.benchmark.row_on(date));
  const std::map<std::string, double>& followed = plan.follows_benchmark ? benchmark : plan.request.mandate.benchmark;
  const auto holds = [](const std::map<std::string, double>& weights, const std::string& asset) {
    const auto member = weights.find(asset);
    return member != weights.end() && member->second != 0;
  };

  const auto standing_of = [&](Index i) {
    const market::Series& series = *assets[i];
    const bool halted = is_halted(series, date, traded);
    if (halted && held[i] != 0) return Standing::halted;
    if (has_delisted(series, date)) return Standing::delisted;
    if (!halted && !can_be_decided_on(series, date)) return Standing::unlisted;
    const bool wanted = !plan.only_tracked[portfolio].contains(series.name()) &&
                        (signal.empty() || signalled.contains(series.name())) &&
                        (!plan.benchmark_is_universe || holds(benchmark, series.name()));
    if (wanted && !halted) return Standing::tradable;
    return holds(followed, series.name()) && market::usable(series, date) ? Standing::tracked : Standing::excluded;
  };
  for (Index i = 0; i < std::ssize(assets); ++i) {
    const Standing standing = universe.standings.emplace_back(standing_of(i));
    const std::string& name = assets[i]->name();
    if (standing >= Standing::tracked) universe.members.push_back(i);
    if (standing == Standing::tracked) {
      bound(universe.mandate, name, 0, 0);
      if (!universe.mandate.risk_budgets.empty()) universe.mandate.risk_budgets[name] = 0;
    } else if (standing == Standing::halted) {
      bound(universe.mandate, name, -kAnyWeight, kAnyWeight);
      universe.mandate.frozen.push_back(name);
    }
  }
  if (!followed.empty()) follow(followed, assets, universe);
  if (plan.follows_benchmark) universe.benchmark_row = plan.benchmark.row_on(date);
  return universe;
}

}  // namespace ballast::evaluate

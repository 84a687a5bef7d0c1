#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "core/base/errors.h"
#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/market/currency_pairs.h"
#include "core/market/download_alerts.h"
#include "core/market/import_checks.h"
#include "core/market/join.h"
#include "core/market/misspelt_rows.h"
#include "core/market/quality.h"
#include "core/market/revisions.h"

namespace ballast::market {
namespace {

/// The market's move on each date, among the assets as they will be after the import. Any thread may ask.
class MarketMoves {
 public:
  MarketMoves(const PriceHistory& history, const std::vector<JoinedSeries>& imports) {
    auto untouched = history.series();
    for (const JoinedSeries& joined : imports) {
      const SeriesInfo& info = joined.change.info;
      untouched.erase(info.name);
      if (info.kind == Kind::asset) peers_[info.frequency].push_back(joined.rows());
    }
    for (const auto& [name, series] : untouched) {
      if (series->info().kind == Kind::asset) peers_[series->info().frequency].push_back(series->rows());
    }
  }

  /// The median log return of the assets of that frequency that were quoted on `date`.
  double median(Frequency frequency, Date date) {
    // With fewer assets, the one or two that are under suspicion would weigh too much in the median.
    constexpr std::size_t kFewestPeers = 6;
    const std::scoped_lock lock(mutex_);
    const auto [move, is_new] = moves_.try_emplace({frequency, date}, 0);
    if (!is_new) return move->second;
    std::vector<double> ratios;
    for (const std::span<const Row> rows : peers_[frequency]) {
      const std::size_t count = count_until(rows, date);
      if (count > 1 && rows[count - 1].date == date)
        ratios.push_back(rows[count - 1].adjusted / rows[count - 2].adjusted);
    }
    if (ratios.size() >= kFewestPeers) move->second = std::log(quantile(std::move(ratios), 0.5));
    return move->second;
  }

 private:
  std::mutex mutex_;
  std::map<Frequency, std::vector<std::span<const Row>>> peers_;
  std::map<std::pair<Frequency, Date>, double> moves_;
};

/// The alert among `alerts` that is the same finding, or null. Its move may differ by 1%, which allows for a
/// restatement's rounding but not for a different error on the same date.
const Alert* same_finding(const std::vector<Alert>& alerts, const Alert& alert) {
  const auto found = std::ranges::find_if(alerts, [&](const Alert& other) {
    return other.kind == alert.kind && other.date == alert.date && std::abs(other.ratio / alert.ratio - 1) < 0.01;
  });
  return found == alerts.end() ? nullptr : &*found;
}

/// Finds the series' bad prices afresh. One that was accepted stays so.
void update_quality_alerts(JoinedSeries& joined, MarketMoves& market) {
  SeriesInfo& info = joined.change.info;
  // Jumps depend on the other assets, so with the same prices only the flat stretches are judged again.
  const auto is_judged = [&](const Alert& alert) {
    return joined.changes_rows() ? is_quality_alert(alert) : alert.kind == AlertKind::flat;
  };
  if (!joined.changes_rows() && std::ranges::none_of(info.alerts, is_judged)) return;
  const std::vector<Alert> before = info.alerts;
  std::erase_if(info.alerts, is_judged);
  const MarketMove move = [&](Date date) { return market.median(info.frequency, date); };
  for (Alert alert : info.kind == Kind::asset ? find_alerts(joined.rows(), info.frequency, move)
                                              : find_rate_alerts(joined.rows(), info.frequency)) {
    const Alert* old = same_finding(before, alert);
    alert.accepted = old != nullptr && old->accepted;
    if (is_judged(alert)) info.alerts.push_back(alert);
  }
}

void finish_alerts(JoinedSeries& joined, MarketMoves& market) {
  SeriesInfo& info = joined.change.info;
  if (info.kind != Kind::indicator) update_quality_alerts(joined, market);
  std::ranges::stable_sort(info.alerts, {}, [](const Alert& alert) { return std::pair(alert.date, alert.kind); });
  for (const Alert& alert : info.alerts) {
    if (!joined.stored || same_finding(joined.stored->info().alerts, alert) == nullptr)
      joined.summary.new_alerts.push_back(alert);
  }
}

}  // namespace

ImportPlan plan_import(const PriceHistory& history, std::vector<SeriesToImport> incoming, bool replace, Date today,
                       SundayDates sundays) {
  if (incoming.empty()) throw InvalidInput("INVALID_PRICE", "the import has no prices");
  incoming = with_exchange_rates(history, std::move(incoming), replace);
  check_distinct(history, incoming);
  check_no_misspelt_rows(history, incoming);
  std::vector<JoinedSeries> imports(incoming.size());
  parallel_for(incoming.size(), processor_count(), [&](std::size_t i) {
    const SeriesPtr stored = history.find(incoming[i].name);
    imports[i] = join_series(stored, std::move(incoming[i]), {replace, today, sundays});
  });
  MarketMoves market(history, imports);
  parallel_for(imports.size(), processor_count(), [&](std::size_t i) { finish_alerts(imports[i], market); });

  ImportPlan plan;
  std::int64_t last_id = history.last_id();
  for (JoinedSeries& joined : imports) {
    SeriesInfo& info = joined.change.info;
    if (info.id == 0) info.id = ++last_id;
    joined.summary.info = info;
    plan.series.push_back(std::move(joined.summary));
    if (joined.changes_rows() || info != joined.stored->info()) plan.changes.push_back(std::move(joined.change));
  }
  return plan;
}

}  // namespace ballast::market

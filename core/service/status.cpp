#include "core/service/status.h"

#include <algorithm>

#include "core/market/quality.h"
#include "core/market/view.h"
#include "core/service/catalog.h"
#include "core/store/models.h"

namespace ballast::service {
namespace {

/// Lists are cut to this length, which also bounds the number of the metrics' labels.
constexpr std::size_t kMostListed = 20;
/// A portfolio is active for this long after its last live decision.
constexpr Days kActiveDays{100};

bool is_quarantined(const market::Series& series) {
  return market::quarantining_alert(series, series.rows().back().date) != nullptr;
}

PriceStatus price_status(const Context& context, const market::PriceHistory& prices,
                         const std::vector<std::int64_t>& in_use) {
  PriceStatus status{.revision = prices.revision(), .series = static_cast<int>(prices.series().size())};
  for (const auto& [name, series] : prices.series()) {
    if (series->info().kind != market::Kind::asset) continue;
    status.last_date = std::max(status.last_date, std::optional(series->rows().back().date));
    if (is_quarantined(*series)) ++status.quarantined_assets;
  }
  const Date today = context.today();
  for (const std::int64_t id : in_use) {
    const market::SeriesPtr series = prices.find(id);
    if (!series) continue;
    if (is_quarantined(*series) && status.quarantined_in_use.size() < kMostListed)
      status.quarantined_in_use.push_back(series->name());
    if (!market::fresh(*series, today, context.max_price_age_days) && status.stale_in_use.size() < kMostListed)
      status.stale_in_use.push_back(series->name());
  }
  return status;
}

}  // namespace

Status get_status(const Context& context) {
  const auto snapshot = context.catalog.current();
  return context.database.autocommit([&](store::Session& session) {
    Status status{.overview = store::read_overview(session, context.today() - kActiveDays, kMostListed)};
    status.prices = price_status(context, snapshot->prices, status.overview.series_in_use);
    for (const auto& [name, id] : snapshot->serving) {
      if (status.models.size() == kMostListed) break;
      status.models.push_back({name, id, store::get_model(session, id).last_seen});
    }
    status.retraining = retraining_status(context, session);
    return status;
  });
}

}  // namespace ballast::service

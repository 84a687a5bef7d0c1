#include "core/service/dashboards.h"

#include "core/base/errors.h"
#include "core/service/catalog.h"
#include "core/service/outlook.h"
#include "core/service/performance.h"
#include "core/store/regimes.h"
#include "core/strategy/regimes.h"

namespace ballast::service {
namespace {

constexpr int kTracksAtOnce = 500;

/// Writes what was worked out from `snapshot`, unless the database has been restarted or restored since.
void save_from(const Context& context, const Snapshot& snapshot, const std::function<void(store::Session&)>& save) {
  context.database.transaction([&](store::Session& session) {
    if (store::read_version(session).epoch != snapshot.version.epoch)
      throw Unavailable("DATABASE_UNAVAILABLE", "the database has restarted");
    save(session);
  });
}

}  // namespace

bool refresh_some_tracks(const Context& context, const Snapshot& snapshot) {
  const auto outdated = context.database.autocommit([&](store::Session& session) {
    return store::outdated_tracks(session, snapshot.version.revision, kTracksAtOnce);
  });
  for (const store::TrackVersion& version : outdated) {
    const Performance performance = track_portfolio(context, version.portfolio, snapshot.prices);
    save_from(context, snapshot, [&](store::Session& session) {
      store::save_track(session, version, false, performance.allocations.live, performance.live.points);
      store::save_track(session, version, true, performance.allocations.simulated, performance.simulated.points);
    });
  }
  return !outdated.empty();
}

bool refresh_regimes(const Context& context, const Snapshot& snapshot) {
  const auto model = snapshot.serving_model(learn::kNsrdmm);
  const std::int64_t revision = snapshot.version.revision;
  if (!model) return false;
  if (context.database.autocommit(
          [&](store::Session& session) { return store::has_regimes(session, *model, revision); }))
    return true;
  std::vector<store::RegimeRow> rows;
  for (const auto& [date, regime] :
       strategy::regime_history(context.catalog.model(*model), snapshot.prices,
                                {.market = training_market(context, *model, snapshot.prices)}, 1))
    rows.push_back({date, regime.stress.value(), regime.mean});
  save_from(context, snapshot, [&](store::Session& session) { store::save_regimes(session, *model, revision, rows); });
  return !rows.empty();
}

}  // namespace ballast::service

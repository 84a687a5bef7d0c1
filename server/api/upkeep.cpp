#include "server/api/upkeep.h"

#include <sys/resource.h>
#include <unistd.h>

#include "core/base/cancellation.h"
#include "core/evaluate/tracking.h"
#include "core/store/tracks.h"
#include "core/strategy/outlook.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

/// A failure is logged when it first appears; the pulse reports a database that is away.
void every_second(const Backend& backend, const std::function<void()>& work) {
  const CancellationCheck check = [&] {
    if (backend.shutdown.requested()) throw Unavailable("SHUTTING_DOWN", "the server is stopping");
  };
  const CancellationScope scope(&check);
  std::string last;
  do {
    try {
      work();
      last.clear();
    } catch (const Unavailable&) {
      continue;
    } catch (const std::exception& error) {
      if (std::exchange(last, error.what()) != last) log(Level::error, "upkeep failed", {{"message", last}});
    }
  } while (!backend.shutdown.wait(std::chrono::seconds(1)));
}

/// Writes what was worked out from `snapshot`, unless the database has been restarted or restored since.
void save_from(const Backend& backend, const Snapshot& snapshot, const std::function<void(store::Session&)>& save) {
  backend.database.write([&](store::Session& session) {
    if (store::read_head(session).epoch != snapshot.head.epoch)
      throw Unavailable("DATABASE_UNAVAILABLE", "the database has restarted");
    save(session);
  });
}

/// Returns whether any were outdated.
bool refresh_some_tracks(const Backend& backend) {
  const auto snapshot = backend.catalog.loaded();
  const auto outdated = backend.database.read(
      [&](store::Session& session) { return store::outdated_tracks(session, snapshot->head.revision, 500); });
  if (outdated.empty()) return false;
  for (const store::PortfolioState& state : outdated) {
    const store::Histories histories =
        backend.database.read([&](store::Session& session) { return store::load_histories(session, state.name); });
    const evaluate::Track live = evaluate::track(snapshot->prices, histories.live);
    const evaluate::Track simulated = evaluate::track(snapshot->prices, histories.simulated, histories.simulated_end());
    save_from(backend, *snapshot, [&](store::Session& session) {
      store::save_track(session, state, false, histories.live, live.points);
      store::save_track(session, state, true, histories.simulated, simulated.points);
    });
  }
  return true;
}

void refresh_regimes(const Backend& backend, const Snapshot& snapshot) {
  const auto serving = snapshot.serving.find(strategy::kDefaultStrategy);
  if (serving == snapshot.serving.end()) return;
  const std::int64_t model = serving->second;
  const std::int64_t revision = snapshot.head.revision;
  if (backend.database.read([&](store::Session& session) { return store::has_regimes(session, model, revision); }))
    return;
  std::vector<store::RegimeRow> rows;
  for (const auto& [date, regime] :
       strategy::regime_history(backend.catalog.model(model), snapshot.prices, {}, {}, {}, 1))
    rows.push_back({date, regime.stress.value(), regime.mean});
  save_from(backend, snapshot, [&](store::Session& session) { store::save_regimes(session, model, revision, rows); });
}

/// Calls `work` when the database's head has moved, and again only if the database was away.
void on_change(const std::shared_ptr<const Snapshot>& snapshot, std::optional<store::Head>& seen,
               const std::function<void(const Snapshot&)>& work) {
  if (std::exchange(seen, snapshot->head) == snapshot->head) return;
  try {
    work(*snapshot);
  } catch (const Unavailable&) {
    seen.reset();
    throw;
  }
}

}  // namespace

void follow_changes(const Backend& backend, const std::vector<Retraining>& schedule) {
  std::optional<store::Head> seen;
  every_second(backend, [&] {
    on_change(backend.catalog.current(), seen, [&](const Snapshot& snapshot) {
      for (const Retraining& retraining : schedule) fire(retraining, backend.database, snapshot);
      for (const auto& [name, id] : snapshot.serving) std::ignore = backend.catalog.model(id);
    });
  });
}

void keep_histories(const Backend& backend) {
  setpriority(PRIO_PROCESS, gettid(), 10);
  std::optional<store::Head> seen;
  every_second(backend, [&] {
    for (int round = 0; round < 20 && refresh_some_tracks(backend);) ++round;
    on_change(backend.catalog.loaded(), seen, [&](const Snapshot& snapshot) { refresh_regimes(backend, snapshot); });
  });
}

}  // namespace ballast::server

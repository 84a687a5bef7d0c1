#include "server/background/tasks.h"

#include <sys/resource.h>
#include <unistd.h>

#include "core/base/cancellation.h"
#include "core/service/catalog.h"
#include "core/service/dashboards.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

/// Refreshing tracks stops after so many rounds, so that the regimes get their turn.
constexpr int kMostTrackRounds = 20;

/// A failure is logged when it first appears. A database that is away is left to DatabaseMonitor to report.
void every_second(const Shutdown& shutdown, const std::function<void()>& work) {
  const CancellationCheck check = [&] {
    if (shutdown.requested()) throw Unavailable("SHUTTING_DOWN", "the server is stopping");
  };
  const CancellationScope scope(&check);
  std::string last_error;
  do {
    try {
      work();
      last_error.clear();
    } catch (const Unavailable&) {
      continue;
    } catch (const std::exception& error) {
      if (std::exchange(last_error, error.what()) != last_error)
        log(Level::error, "background task failed", {{"message", last_error}});
    }
  } while (!shutdown.wait(std::chrono::seconds(1)));
}

/// Calls `work` once for each version of the prices and models, and again only if the database was away.
void once_per_version(const store::Version& version, std::optional<store::Version>& done,
                      const std::function<void()>& work) {
  if (std::exchange(done, version) == version) return;
  try {
    work();
  } catch (const Unavailable&) {
    done.reset();
    throw;
  }
}

}  // namespace

void follow_changes(const service::Context& context, const std::vector<service::Retraining>& schedule,
                    const Shutdown& shutdown) {
  std::optional<store::Version> done;
  every_second(shutdown, [&] {
    const auto snapshot = context.catalog.current();
    once_per_version(snapshot->version, done, [&] {
      for (const service::Retraining& retraining : schedule) {
        const std::string problem = service::queue_due_retraining(context, retraining, *snapshot);
        if (!problem.empty()) log(Level::error, "cannot retrain", {{"name", retraining.name}, {"message", problem}});
      }
      for (const auto& [name, id] : snapshot->serving) std::ignore = context.catalog.model(id);
    });
  });
}

void refresh_dashboards(const service::Context& context, const Shutdown& shutdown) {
  setpriority(PRIO_PROCESS, gettid(), 10);
  std::optional<store::Version> done;
  every_second(shutdown, [&] {
    for (int round = 0; round < kMostTrackRounds && service::refresh_some_tracks(context, *context.catalog.cached());)
      ++round;
    const auto snapshot = context.catalog.cached();
    once_per_version(snapshot->version, done, [&] {
      // Stored regimes are checked again each second, so that an emptied table is refilled. If they cannot be worked
      // out, the next try waits for new prices or a new model.
      if (service::refresh_regimes(context, *snapshot)) done.reset();
    });
  });
}

}  // namespace ballast::server

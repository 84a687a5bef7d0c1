#include "ballast/v1/job_service.pb.h"
#include "core/base/parallel.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/learn/torch/runtime.h"
#include "core/store/training.h"
#include "server/common/convert.h"
#include "server/common/log.h"
#include "server/trainer/jobs.h"

namespace ballast::server {
namespace {

constexpr int kMostLapses = 4;

struct TrainerOptions {
  std::string device = "auto";
  int threads = 0;
  int lease_seconds = 15;
  int keep_trajectories = 5;
  int jobs = 1;
  int memory_mb = static_cast<int>(0.75 * memory_limit() / 1e6);
};

void dispatch(const Workshop& workshop, const store::Job& job, const store::Lease& lease, const Shutdown& shutdown) {
  if (job.lapses > kMostLapses) {
    throw Refused(
        "TOO_MANY_ATTEMPTS",
        "{} trainers in a row died or stalled on this job without a checkpoint, the last {}; their logs may say why, "
        "and a trainer that ends without a word has most likely run out of memory",
        job.lapses,
        job.progress.stage.empty()
            ? "before it began"
            : std::format("while {}, at {} of {}", job.progress.stage, job.progress.done, job.progress.total));
  }
  Attempt attempt(workshop.database, lease, shutdown);
  try {
    if (job.kind == "train") run_training(workshop, job, attempt);
    if (job.kind == "backtest") run_backtest(workshop, job, attempt);
    if (job.kind == "tune") run_tuning(workshop, job, attempt);
  } catch (const Interrupted&) {
    if (shutdown.requested()) attempt.write([](store::Session&) {});  // waits for the parting checkpoint
    throw;
  }
}

/// A job that is interrupted goes back to the queue, if it is still this trainer's to give; any other failure ends it.
void work_on(const Workshop& workshop, const store::Job& job, const store::Lease& lease, const Shutdown& shutdown) {
  log(Level::info, "job taken", {{"job", job.id}, {"kind", job.kind}, {"attempt", job.attempt}});
  try {
    dispatch(workshop, job, lease, shutdown);
    log(Level::info, "job released", {{"job", job.id}});
  } catch (const std::exception& error) {
    const bool again =
        dynamic_cast<const Interrupted*>(&error) != nullptr || dynamic_cast<const Unavailable*>(&error) != nullptr;
    log(again ? Level::warning : Level::error, again ? "job interrupted" : "job failed",
        {{"job", job.id}, {"message", error.what()}});
    if (again && !shutdown.requested()) return;  // its lease runs out, which counts against it
    v1::Job result;
    if (!again) *result.mutable_failure() = to_failure(error);
    store::write_fenced(workshop.database, lease, [&](store::Session& session) {
      store::release(session, lease, again ? store::JobState::queued : store::JobState::failed,
                     result.SerializeAsString());
    });
  }
}

/// Takes one job after another, until the program stops.
void take_jobs(const Workshop& workshop, const TrainerOptions& options, const Environment& environment) {
  learn::prepare_thread(workshop.device);
  store::Database& database = workshop.database;
  store::QueueListener listener(environment.database_url);
  const std::chrono::seconds lease(options.lease_seconds);

  for (bool healthy = true; !environment.shutdown.requested();) {
    try {
      const auto job = database.read([&](store::Session& session) { return store::claim(session, lease); });
      healthy = true;
      if (job) {
        work_on(workshop, *job, {job->id, job->attempt, lease}, environment.shutdown);
        if (job->kind == "train")
          database.read(
              [&](store::Session& session) { store::prune_trajectories(session, options.keep_trajectories); });
        continue;
      }
      std::ignore = workshop.catalog.current();  // so that the next job finds its prices loaded
    } catch (const Error& error) {
      if (std::exchange(healthy, false)) log(Level::warning, "waiting", {{"message", error.what()}});
    }
    listener.wait(std::chrono::milliseconds(250));
  }
}

void work(const TrainerOptions& options, const Environment& environment) {
  if (options.device != "auto" && options.device != "cpu" && options.device != "cuda") {
    throw InvalidInput("INVALID_ARGUMENT", "--device is {}; it must be auto, cpu or cuda", quote(options.device));
  }
  const int threads = options.threads > 0 ? options.threads : std::clamp(processor_count() / options.jobs, 1, 8);
  const std::string device = learn::prepare_runtime(options.device, threads);
  store::Database database(environment.database_url, 4 * options.jobs);
  Catalog catalog(database);
  const Workshop workshop{database, catalog, device, threads, 1e6 * options.memory_mb / options.jobs};
  log(Level::info, "ready", {{"device", device}, {"threads", threads}, {"jobs", options.jobs}});
  environment.announce_ready(device + "\n");
  parallel_for(options.jobs, options.jobs, [&](std::size_t) { take_jobs(workshop, options, environment); });
  log(Level::info, "stopped");
}

}  // namespace
}  // namespace ballast::server

int main(int argc, char** argv) {
  using namespace ballast::server;
  TrainerOptions options;
  return run_program(argc, argv, "Takes training, tuning and backtest jobs from Ballast's queue.",
                     {{"device", &options.device, "auto, cpu or cuda"},
                      {"threads", &options.threads, "For one job; 0 takes its share of the cores, up to 8", 0, 1024},
                      {"jobs", &options.jobs, "How many to run at once, such as seeds or trials on one GPU", 1, 32},
                      {"memory-mb", &options.memory_mb, "What they may take between them", 16, 100'000'000},
                      {"lease-seconds", &options.lease_seconds, "How long a silent trainer keeps its job", 1, 3600},
                      {"keep-trajectories", &options.keep_trajectories, "For how many ended jobs the replay is kept"}},
                     [&](const Environment& environment) { work(options, environment); });
}

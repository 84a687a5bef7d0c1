#include <atomic>

#include "core/base/parallel.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "core/learn/torch/runtime.h"
#include "core/service/catalog.h"
#include "core/service/trainer/worker.h"
#include "core/store/migrations.h"
#include "core/store/queue_listener.h"
#include "server/common/job_codec.h"
#include "server/common/log.h"
#include "server/common/program.h"

namespace ballast::server {
namespace {

/// The slot for small backtests has this share of the trainer's memory, up to what one on about 1,000 assets takes.
constexpr double kSmallJobShare = 0.125;
constexpr double kMostSmallJobBytes = 256e6;

struct TrainerOptions {
  std::string device = "auto";
  int threads = 0;
  int lease_seconds = 15;
  int keep_trajectories = 5;
  int jobs = 1;
  int memory_mb = static_cast<int>(0.75 * memory_limit() / 1e6);
};

void work_on(const service::TrainerContext& context, const store::Job& job) {
  log(Level::info, "job taken", {{"job", job.id}, {"kind", to_string(job.kind)}, {"attempt", job.attempt}});
  try {
    service::run_job(context, job);
    log(Level::info, "job released", {{"job", job.id}});
  } catch (const std::exception& error) {
    const bool retry = service::is_retryable(error);
    log(retry ? Level::warning : Level::error, retry ? "job interrupted" : "job failed",
        {{"job", job.id}, {"message", error.what()}});
    service::abandon_job(context, job, error);
  }
  service::clean_up_after(context, job);
}

/// Takes one job after another from `claim`, until the program stops. `is_busy` is set while it has one.
void take_jobs(const service::TrainerContext& context, const std::string& database_url,
               const std::function<std::optional<store::Job>()>& claim, std::atomic<bool>& is_busy) {
  learn::prepare_thread(context.device);
  store::QueueListener listener(database_url);
  for (bool healthy = true; !context.shutdown.stop_requested();) {
    try {
      const auto job = claim();
      is_busy = job.has_value();
      healthy = true;
      if (job) {
        work_on(context, *job);
        continue;
      }
      std::ignore = context.catalog.current();  // The next job then finds its prices loaded.
    } catch (const Error& error) {
      if (std::exchange(healthy, false)) log(Level::warning, "waiting", {{"message", error.what()}});
    }
    listener.wait(std::chrono::milliseconds(250));
  }
}

/// Runs `slots` jobs at once. While all are taken, one more slot runs small backtests with `small_context`. It stands
/// back otherwise, since it has only one thread.
void fill_slots(const service::TrainerContext& context, const service::TrainerContext& small_context, std::size_t slots,
                const std::string& database_url) {
  std::vector<std::atomic<bool>> is_busy(slots + 1);
  const auto claim_any = [&] { return service::claim_job(context); };
  const auto claim_small = [&] {
    const bool is_full = std::ranges::all_of(std::span(is_busy).first(slots), std::identity());
    return is_full ? service::claim_small_job(small_context) : std::nullopt;
  };
  parallel_for(slots + 1, static_cast<int>(slots + 1), [&](std::size_t slot) {
    if (slot < slots) {
      take_jobs(context, database_url, claim_any, is_busy[slot]);
    } else {
      take_jobs(small_context, database_url, claim_small, is_busy[slot]);
    }
  });
}

void run_trainer(const TrainerOptions& options, const Environment& environment) {
  if (options.device != "auto" && options.device != "cpu" && options.device != "cuda") {
    throw InvalidInput("INVALID_ARGUMENT", "--device is {}; it must be auto, cpu or cuda", quote(options.device));
  }
  const int threads = options.threads > 0 ? options.threads : std::clamp(processor_count() / options.jobs, 1, 8);
  const std::string device = learn::prepare_runtime(options.device, threads);
  store::Database database(environment.database_url, 4 * (options.jobs + 1));
  store::migrate(database);
  service::Catalog catalog(database);
  const double bytes = 1e6 * options.memory_mb;
  const double small_bytes = std::min(kSmallJobShare * bytes, kMostSmallJobBytes);
  const service::TrainerContext context{.database = database,
                                        .catalog = catalog,
                                        .jobs = protobuf_job_codec(),
                                        .shutdown = environment.shutdown.token(),
                                        .lease_length = std::chrono::seconds(options.lease_seconds),
                                        .device = device == "cpu" ? device : options.device,
                                        .threads = threads,
                                        .bytes_per_job = (bytes - small_bytes) / options.jobs,
                                        .kept_trajectories = options.keep_trajectories};
  service::TrainerContext small_context = context;
  small_context.device = "cpu";
  small_context.threads = 1;
  small_context.bytes_per_job = small_bytes;
  log(Level::info, "ready", {{"device", device}, {"threads", threads}, {"jobs", options.jobs}});
  environment.announce_ready(device + "\n");
  fill_slots(context, small_context, options.jobs, environment.database_url);
  log(Level::info, "stopped");
}

}  // namespace
}  // namespace ballast::server

int main(int argc, char** argv) {
  using namespace ballast::server;
  TrainerOptions options;
  return run_program(argc, argv, "Takes training, tuning and backtest jobs from Ballast's queue.",
                     {{"device", &options.device, "cpu, cuda, or auto: a GPU for the learners that it makes faster"},
                      {"threads", &options.threads, "For one job; 0 takes its share of the cores, up to 8", 0, 1024},
                      {"jobs", &options.jobs, "How many to run at once, such as seeds or trials on one GPU", 1, 32},
                      {"memory-mb", &options.memory_mb, "What they may take between them", 16, 100'000'000},
                      {"lease-seconds", &options.lease_seconds, "How long a silent trainer keeps its job", 1, 3600},
                      {"keep-trajectories", &options.keep_trajectories, "For how many ended jobs the replay is kept"}},
                     [&](const Environment& environment) { run_trainer(options, environment); });
}

#include "core/service/trainer/worker.h"

#include <format>

#include "core/service/job_result.h"
#include "core/service/trainer/attempt.h"
#include "core/service/trainer/backtest_job.h"
#include "core/service/trainer/training_job.h"
#include "core/service/trainer/tuning_job.h"
#include "core/store/training.h"

namespace ballast::service {
namespace {

/// A job that keeps killing its trainers fails once more leases than this have expired without a checkpoint.
constexpr int kMostExpiredLeases = 4;

store::Lease lease_on(const TrainerContext& context, const store::Job& job) {
  return {job.id, job.attempt, context.lease_length};
}

void check_attempts(const store::Job& job) {
  if (job.expired_leases <= kMostExpiredLeases) return;
  const store::Progress& progress = job.progress;
  throw Refused(
      "TOO_MANY_ATTEMPTS",
      "{} trainers in a row died or stalled on this job without a checkpoint, the last {}; their logs may say "
      "why, and a trainer that ends without a word has most likely run out of memory",
      job.expired_leases,
      progress.stage.empty() ? "before it began"
                             : std::format("while {}, at {} of {}", progress.stage, progress.done, progress.total));
}

}  // namespace

std::optional<store::Job> claim_job(const TrainerContext& context) {
  return context.database.autocommit(
      [&](store::Session& session) { return store::claim_job(session, context.lease_length); });
}

std::optional<store::Job> claim_small_job(const TrainerContext& context) {
  return context.database.autocommit([&](store::Session& session) {
    return store::claim_small_job(session, context.lease_length, context.bytes_per_job);
  });
}

void run_job(const TrainerContext& context, const store::Job& job) {
  check_attempts(job);
  Attempt attempt(context, lease_on(context, job));
  try {
    switch (job.kind) {
      case store::JobKind::train:
        run_training(context, job, attempt);
        break;
      case store::JobKind::tune:
        run_tuning(context, job, attempt);
        break;
      case store::JobKind::backtest:
        run_backtest(context, job, attempt);
        break;
    }
  } catch (const Interrupted&) {
    // A training queues a last checkpoint as it stops. The empty write waits until that is stored.
    if (context.shutdown.stop_requested()) attempt.write([](store::Session&) {});
    throw;
  }
}

bool is_retryable(const std::exception& error) {
  const Fault fault = to_failure(error).fault;
  return fault == Fault::interrupted || fault == Fault::unavailable;
}

void abandon_job(const TrainerContext& context, const store::Job& job, const std::exception& error) {
  const bool retry = is_retryable(error);
  if (retry && !context.shutdown.stop_requested()) return;
  const store::Lease lease = lease_on(context, job);
  const std::string result = retry ? "" : context.jobs.encode(JobResult{.failure = to_failure(error)});
  store::write_fenced(context.database, lease, [&](store::Session& session) {
    store::release_job(session, lease, retry ? store::JobState::queued : store::JobState::failed, result);
  });
}

void clean_up_after(const TrainerContext& context, const store::Job& job) {
  if (job.kind != store::JobKind::train) return;
  context.database.autocommit(
      [&](store::Session& session) { store::prune_trajectories(session, context.kept_trajectories); });
}

}  // namespace ballast::service

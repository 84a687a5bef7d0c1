#pragma once

#include <exception>
#include <optional>

#include "core/service/trainer/context.h"
#include "core/store/jobs.h"

// The steps by which a trainer works on one job from the queue.
namespace ballast::service {

/// Takes the oldest job that is queued or whose lease has expired.
[[nodiscard]] std::optional<store::Job> claim_job(const TrainerContext& context);

/// The same, among the small backtests that fit in the memory that `context` has for one job.
[[nodiscard]] std::optional<store::Job> claim_small_job(const TrainerContext& context);

/// Makes one attempt at a claimed job, and releases it. If this throws, pass the error to `abandon_job`.
void run_job(const TrainerContext& context, const store::Job& job);

/// Whether the error comes from the trainer's circumstances and not from the job, so that another attempt may succeed.
[[nodiscard]] bool is_retryable(const std::exception& error);

/// Ends the job as failed, unless the error is retryable. In that case a trainer that is stopping puts the job back in
/// the queue, and any other lets the lease expire, which counts against the job.
void abandon_job(const TrainerContext& context, const store::Job& job, const std::exception& error);

/// Deletes the trajectories that are no longer kept now that the attempt at `job` is over.
void clean_up_after(const TrainerContext& context, const store::Job& job);

}  // namespace ballast::service

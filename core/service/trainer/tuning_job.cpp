#include "core/service/trainer/tuning_job.h"

#include <algorithm>

#include "core/learn/search.h"
#include "core/service/job_result.h"
#include "core/service/tuning_request.h"
#include "core/store/models.h"

namespace ballast::service {
namespace {

/// A trial as its stored job gives it.
struct StoredTrial {
  TrialResult result;
  std::vector<double> values;
  bool ended;
  std::string failure_message;
};

StoredTrial load_trial(const TrainerContext& context, store::Session& session, const TuningRequest& tuning,
                       const store::Job& job) {
  const TrainingRequest request = context.jobs.decode_training(job.request);
  const JobResultSummary summary = context.jobs.decode_result(job.result);
  TrialResult result{.job_id = job.id, .model_id = summary.model_id};
  for (const SettingRange& range : tuning.ranges) result.settings[range.key] = request.settings.at(range.key);
  if (result.model_id)
    result.validation_score = context.jobs.decode_validation_score(store::get_model(session, *result.model_id).details);
  return {std::move(result), trial_values(tuning, request), job.ended(), summary.failure_message};
}

/// The trials from best to worst, with those that failed last.
JobResult rank(const std::vector<StoredTrial>& trials) {
  JobResult result;
  for (const StoredTrial& trial : trials) result.trials.push_back(trial.result);
  std::ranges::stable_sort(result.trials, std::greater(), &TrialResult::validation_score);
  result.model_id = result.trials.front().model_id;
  if (!result.model_id) {
    result.failure = to_failure(
        Refused("ALL_TRIALS_FAILED", "no trial succeeded; the first said: {}", trials.front().failure_message));
  }
  return result;
}

/// Queues new trials until the job has `count` in all.
void queue_trials(const TrainerContext& context, store::Session& session, const store::Job& job,
                  const TuningRequest& tuning, const std::vector<StoredTrial>& stored, std::int64_t count) {
  std::vector<learn::Range> ranges;
  ranges.reserve(tuning.ranges.size());
  for (const SettingRange& range : tuning.ranges) ranges.push_back({range.key, range.min, range.max});
  std::vector<learn::Trial> trials;
  trials.reserve(stored.size());
  for (const StoredTrial& trial : stored) trials.push_back({trial.values, trial.result.validation_score, trial.ended});
  while (std::ssize(trials) < count) {
    trials.push_back({learn::propose_trial(ranges, trials, tuning.training.seed), std::nullopt, false});
    std::ignore =
        store::enqueue_job(session, {.kind = store::JobKind::train,
                                     .parent = job.id,
                                     .request = context.jobs.encode(trial_request(tuning, trials.back().values)),
                                     .revision = job.revision,
                                     .caller = job.caller});
  }
}

}  // namespace

// All of this is one transaction, which locks the job's row. A trial that ends meanwhile waits for the lock and then
// queues the job again, so no ending is missed.
void run_tuning(const TrainerContext& context, const store::Job& job, Attempt& attempt) {
  const TuningRequest tuning = context.jobs.decode_tuning(job.request);
  attempt.write([&](store::Session& session) {
    std::vector<StoredTrial> trials;
    for (const store::Job& child : store::list_children(session, job.id))
      trials.push_back(load_trial(context, session, tuning, child));
    const std::int64_t ended = std::ranges::count_if(trials, &StoredTrial::ended);
    store::set_progress(session, job.id, {"trials", ended, tuning.trials});
    if (ended < tuning.trials) {
      queue_trials(context, session, job, tuning, trials,
                   std::min<std::int64_t>(tuning.trials, ended + tuning.parallel));
      store::release_job(session, attempt.lease(), store::JobState::waiting);
      return;
    }
    const JobResult result = rank(trials);
    store::release_job(session, attempt.lease(), result.failure ? store::JobState::failed : store::JobState::succeeded,
                       context.jobs.encode(result));
  });
}

}  // namespace ballast::service

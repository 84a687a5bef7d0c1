#include <algorithm>

#include "core/base/text.h"
#include "core/learn/search.h"
#include "server/common/convert.h"
#include "server/common/training_request.h"
#include "server/trainer/jobs.h"

namespace ballast::server {
namespace {

v1::Trial describe(store::Session& session, const v1::StartTuningRequest& tuning, const store::Job& child) {
  const auto request = parse<v1::StartTrainingRequest>(child.request);
  v1::Trial trial;
  trial.set_job_id(std::to_string(child.id));
  for (const v1::SettingRange& range : tuning.ranges())
    (*trial.mutable_settings())[range.key()] = request.settings().at(range.key());
  if (child.state != store::JobState::succeeded) return trial;
  trial.set_model_id(parse<v1::Job>(child.result).model_id());
  trial.set_validation_score(
      parse<v1::Model>(store::get_model(session, parse_id("model_id", trial.model_id())).details).validation_score());
  return trial;
}

void conclude(store::Session& session, const store::Lease& lease, v1::Job result, const store::Job& first_trial) {
  std::stable_sort(result.mutable_trials()->begin(), result.mutable_trials()->end(),
                   [](const v1::Trial& a, const v1::Trial& b) {
                     return std::pair(a.has_validation_score(), a.validation_score()) >
                            std::pair(b.has_validation_score(), b.validation_score());
                   });
  result.set_model_id(result.trials(0).model_id());
  const bool any = !result.model_id().empty();
  if (!any) {
    *result.mutable_failure() = to_failure(Refused("ALL_TRIALS_FAILED", "no trial succeeded; the first said: {}",
                                                   parse<v1::Job>(first_trial.result).failure().message()));
  }
  store::release(session, lease, any ? store::JobState::succeeded : store::JobState::failed,
                 result.SerializeAsString());
}

}  // namespace

// All in one transaction, which holds the job's row: a trial that ends meanwhile waits for it, and then wakes the job.
void run_tuning(const Workshop& /*workshop*/, const store::Job& job, Attempt& attempt) {
  const auto tuning = parse<v1::StartTuningRequest>(job.request);
  std::vector<learn::Range> ranges;
  for (const v1::SettingRange& range : tuning.ranges()) ranges.push_back({range.key(), range.min(), range.max()});
  attempt.write([&](store::Session& session) {
    const std::vector<store::Job> children = store::children(session, job.id);
    v1::Job result;
    std::vector<learn::Trial> trials;
    for (const store::Job& child : children) {
      const v1::Trial& message = *result.add_trials() = describe(session, tuning, child);
      learn::Trial& trial = trials.emplace_back(
          std::vector<double>(), if_set(message.has_validation_score(), message.validation_score()), child.ended());
      for (const learn::Range& range : ranges)
        trial.values.push_back(to_number(message.settings().at(range.key)).value());
    }
    const auto ended = std::ranges::count_if(children, &store::Job::ended);
    store::set_progress(session, job.id, {"trials", ended, tuning.trials()});
    if (ended == tuning.trials()) {
      conclude(session, attempt.lease(), std::move(result), children.front());
      return;
    }
    while (std::ssize(trials) < std::min<std::int64_t>(tuning.trials(), ended + tuning.parallel())) {
      trials.push_back({learn::propose_trial(ranges, trials, tuning.training().seed()), std::nullopt, false});
      std::ignore = store::enqueue(session, {.kind = "train",
                                             .parent = job.id,
                                             .request = trial_of(tuning, trials.back().values).SerializeAsString(),
                                             .revision = job.revision,
                                             .caller = job.caller});
    }
    store::release(session, attempt.lease(), store::JobState::waiting);
  });
}

}  // namespace ballast::server

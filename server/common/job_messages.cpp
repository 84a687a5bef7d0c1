#include "server/common/job_messages.h"

#include "server/common/convert.h"
#include "server/common/model_messages.h"

namespace ballast::server {
namespace {

v1::JobState state_message(store::JobState state) {
  switch (state) {
    case store::JobState::queued:
      return v1::JOB_STATE_QUEUED;
    case store::JobState::succeeded:
      return v1::JOB_STATE_SUCCEEDED;
    case store::JobState::failed:
      return v1::JOB_STATE_FAILED;
    case store::JobState::cancelled:
      return v1::JOB_STATE_CANCELLED;
    case store::JobState::running:
    case store::JobState::waiting:
      break;
  }
  return v1::JOB_STATE_RUNNING;
}

}  // namespace

service::TrainingRequest from_message(const v1::StartTrainingRequest& message) {
  return {.algorithm = message.algorithm(),
          .until = optional_date("until", message.until()),
          .assets = to_vector(message.assets()),
          .seed = message.seed(),
          .settings = to_map(message.settings()),
          .name = message.name(),
          .promote = message.promote(),
          .currency = message.currency()};
}

service::TuningRequest from_message(const v1::StartTuningRequest& message) {
  service::TuningRequest request{.training = from_message(message.training())};
  for (const v1::SettingRange& range : message.ranges())
    request.ranges.push_back({range.key(), range.min(), range.max(), range.whole()});
  if (message.trials() != 0) request.trials = message.trials();
  if (message.parallel() != 0) request.parallel = message.parallel();
  return request;
}

v1::StartTrainingRequest to_message(const service::TrainingRequest& request) {
  v1::StartTrainingRequest message;
  message.set_algorithm(request.algorithm);
  if (request.until) message.set_until(to_string(*request.until));
  message.mutable_assets()->Assign(request.assets.begin(), request.assets.end());
  message.set_seed(request.seed);
  message.mutable_settings()->insert(request.settings.begin(), request.settings.end());
  message.set_name(request.name);
  message.set_promote(request.promote);
  message.set_currency(request.currency);
  return message;
}

v1::StartTuningRequest to_message(const service::TuningRequest& request) {
  v1::StartTuningRequest message;
  *message.mutable_training() = to_message(request.training);
  for (const service::SettingRange& range : request.ranges) {
    v1::SettingRange& added = *message.add_ranges();
    added.set_key(range.key);
    added.set_min(range.min);
    added.set_max(range.max);
    added.set_whole(range.whole);
  }
  message.set_trials(request.trials);
  message.set_parallel(request.parallel);
  return message;
}

v1::Job to_message(const service::JobResult& result) {
  v1::Job message;
  if (result.failure) *message.mutable_failure() = to_message(*result.failure);
  if (result.model_id) message.set_model_id(std::to_string(*result.model_id));
  message.set_not_promoted(result.not_promoted);
  for (const service::TrialResult& trial : result.trials) {
    v1::Trial& added = *message.add_trials();
    added.set_job_id(std::to_string(trial.job_id));
    added.mutable_settings()->insert(trial.settings.begin(), trial.settings.end());
    if (trial.validation_score) added.set_validation_score(*trial.validation_score);
    if (trial.model_id) added.set_model_id(std::to_string(*trial.model_id));
  }
  return message;
}

v1::Job to_message(const store::Job& job) {
  auto message = parse<v1::Job>(job.result);
  message.set_job_id(std::to_string(job.id));
  message.set_kind(to_string(job.kind));
  message.set_state(state_message(job.state));
  message.set_stage(job.progress.stage);
  message.set_steps_done(job.progress.done);
  message.set_steps(job.progress.total);
  message.set_attempt(job.attempt);
  message.set_price_revision(job.revision);
  *message.mutable_create_time() = to_message(job.created);
  if (job.parent) message.set_parent_job_id(std::to_string(*job.parent));
  return message;
}

v1::Job to_message(const service::JobReport& report) {
  v1::Job message = to_message(report.job);
  if (report.model) {
    *message.mutable_model() = to_message(*report.model);
    message.set_seconds_per_step(message.model().seconds_per_step());
  }
  return message;
}

}  // namespace ballast::server

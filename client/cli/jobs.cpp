#include "client/cli/jobs.h"

#include <format>

#include "ballast/v1/job_service.grpc.pb.h"
#include "client/cli/backtest_output.h"
#include "client/cli/hints.h"
#include "client/cli/interruption.h"
#include "client/cli/model_output.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

std::string not_promoted(const v1::Job& job) {
  return with_hint(job.not_promoted(), kNotPromoted, {{"model_id", job.model().model_id()}});
}

void print_outcome(const GlobalOptions& globals, const v1::Job& job) {
  if (printed_as_json(globals, job)) return;
  print_line(
      std::format("Job {} ({}): {}{}", job.job_id(), job.kind(), state_of(job),
                  job.stage().empty() ? "" : std::format(", {} {} of {}", job.stage(), job.steps_done(), job.steps())));
  if (job.state() == v1::JOB_STATE_QUEUED) print_line("Follow it with `ballast jobs watch " + job.job_id() + "`.");
  if (job.has_failure()) print_line(explain(job.failure()));
  Rows trials = {{"trial", "model", "validation score", "settings"}};
  for (const v1::Trial& trial : job.trials()) {
    trials.push_back({trial.job_id(), trial.model_id(),
                      trial.has_validation_score() ? as_fixed(trial.validation_score(), 4) : "",
                      as_assignments(trial.settings())});
  }
  if (trials.size() > 1) print_table(trials);
  if (job.has_model()) print(job.model());
  if (job.has_backtest()) print(job.backtest());
}

/// Returns what became of the job, in words.
std::string cancel(const Connection& connection, const std::string& job_id) {
  constexpr std::chrono::seconds kPatience{5};
  v1::CancelJobRequest request;
  request.set_job_id(job_id);
  const auto context = connection.context();
  context->set_deadline(std::chrono::system_clock::now() + kPatience);
  v1::Job job;
  if (!v1::JobService::Stub(connection.channel()).CancelJob(context.get(), request, &job).ok())
    return std::format("job {0} may still be running; `ballast jobs cancel {0}` stops it", job_id);
  if (job.state() == v1::JOB_STATE_CANCELLED) return std::format("job {} was cancelled", job_id);
  return std::format("job {0} had already ended; `ballast jobs show {0}` prints it", job_id);
}

}  // namespace

std::string state_of(const v1::Job& job) {
  return lowercase(std::string_view(v1::JobState_Name(job.state())).substr(std::string_view("JOB_STATE_").size()));
}

void print(const GlobalOptions& globals, const v1::Job& job) {
  if (!job.not_promoted().empty()) print_diagnostic("Not promoted: " + not_promoted(job));
  print_outcome(globals, job);
}

v1::Job wait_for(const Connection& connection, const std::string& job_id, const std::stop_token& cancellation) {
  v1::WatchJobRequest request;
  request.set_job_id(job_id);
  const auto context = connection.context();
  v1::JobService::Stub stub(connection.channel());
  const auto stream = stub.WatchJob(context.get(), request);
  const std::stop_callback stop_watching(cancellation, [&] { context->TryCancel(); });
  v1::Job job;
  for (Progress progress; stream->Read(&job);) {
    if (job.state() == v1::JOB_STATE_QUEUED) progress.show("job " + job_id + " is waiting for a trainer", 0, 0);
    if (job.state() == v1::JOB_STATE_RUNNING && !job.stage().empty())
      progress.show(job.stage(), job.steps_done(), job.steps());
  }
  const grpc::Status status = stream->Finish();
  if (cancellation.stop_requested()) throw InterruptedByUser(cancel(connection, job_id));
  connection.check(status);
  if (job.state() == v1::JOB_STATE_SUCCEEDED) return job;
  throw std::runtime_error(job.has_failure() ? explain(job.failure()) : "job " + job_id + " was cancelled");
}

void follow(const GlobalOptions& globals, const Connection& connection, const std::string& job_id) {
  const v1::Job job = wait_for(connection, job_id);
  print_outcome(globals, job);
  if (!job.not_promoted().empty()) throw std::runtime_error("not promoted: " + not_promoted(job));
}

}  // namespace ballast::cli

#include "ballast/v1/job_service.grpc.pb.h"
#include "core/store/jobs.h"
#include "server/api/service.h"
#include "server/common/training_request.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

v1::JobState to_message(store::JobState state) {
  switch (state) {
    case store::JobState::queued:
      return v1::JOB_STATE_QUEUED;
    case store::JobState::succeeded:
      return v1::JOB_STATE_SUCCEEDED;
    case store::JobState::failed:
      return v1::JOB_STATE_FAILED;
    case store::JobState::cancelled:
      return v1::JOB_STATE_CANCELLED;
    default:
      return v1::JOB_STATE_RUNNING;
  }
}

/// A trainer stores a job's result as the fields of this message that only it knows.
v1::Job to_message(store::Session& session, const store::Job& job) {
  auto message = parse<v1::Job>(job.result);
  message.set_job_id(std::to_string(job.id));
  message.set_kind(job.kind);
  message.set_state(to_message(job.state));
  message.set_stage(job.progress.stage);
  message.set_steps_done(job.progress.done);
  message.set_steps(job.progress.total);
  message.set_attempt(job.attempt);
  message.set_price_revision(job.revision);
  *message.mutable_create_time() = server::to_message(job.created);
  if (job.parent) message.set_parent_job_id(std::to_string(*job.parent));
  if (!message.model_id().empty()) {
    *message.mutable_model() = server::to_message(store::get_model(session, parse_id("model_id", message.model_id())));
    message.set_seconds_per_step(message.model().seconds_per_step());
  }
  return message;
}

/// Refuses now what the trainer would refuse later.
void check_backtest(const Backend& backend, const v1::StartBacktestRequest& request,
                    const std::shared_ptr<const Snapshot>& snapshot) {
  const evaluate::BacktestPlan course = evaluate::plan_backtest(from_message(request), snapshot->prices);
  if (request.retrain_every_months() > 0) return;
  if (!request.training_settings().empty())
    throw InvalidInput("INVALID_ARGUMENT", "training settings need retrain_every_months (--retrain-every)");
  for (const std::string& text : course.request.strategies)
    std::ignore = strategy::make_strategy(text, backend.catalog.lookup(snapshot));
}

class JobService final : public v1::JobService::Service {
 public:
  explicit JobService(const Backend& backend) : backend_(backend) {}

  Status StartTraining(ServerContext* context, const v1::StartTrainingRequest* request, v1::Job* reply) override {
    return serve(backend_, *context, "StartTraining", [&](Caller caller) {
      *reply = start("train", identify(caller, *request),
                     [&](const auto& snapshot) { return complete(*request, snapshot->prices).SerializeAsString(); });
    });
  }

  Status StartTuning(ServerContext* context, const v1::StartTuningRequest* request, v1::Job* reply) override {
    return serve(backend_, *context, "StartTuning", [&](Caller caller) {
      *reply = start("tune", identify(caller, *request),
                     [&](const auto& snapshot) { return complete(*request, snapshot->prices).SerializeAsString(); });
    });
  }

  Status StartBacktest(ServerContext* context, const v1::StartBacktestRequest* request, v1::Job* reply) override {
    return serve(backend_, *context, "StartBacktest", [&](Caller caller) {
      *reply = start("backtest", identify(caller, *request), [&](const auto& snapshot) {
        check_backtest(backend_, *request, snapshot);
        return request->SerializeAsString();
      });
    });
  }

  Status GetJob(ServerContext* context, const v1::GetJobRequest* request, v1::Job* reply) override {
    return serve(backend_, *context, "GetJob", [&](Caller) { *reply = job(parse_id("job_id", request->job_id())); });
  }

  Status ListJobs(ServerContext* context, const v1::ListJobsRequest* request, v1::ListJobsResponse* reply) override {
    return serve(backend_, *context, "ListJobs", [&](Caller) {
      const store::Page page = page_of(request->page_size(), request->page_token());
      *reply = backend_.database.read([&](store::Session& session) {
        const auto rows = store::list_jobs(session, page);
        v1::ListJobsResponse list;
        for (const store::Job& row : rows) *list.add_jobs() = to_message(session, row);
        if (!rows.empty()) continue_after(page, rows.size(), rows.back().id, list);
        return list;
      });
    });
  }

  Status WatchJob(ServerContext* context, const v1::WatchJobRequest* request,
                  grpc::ServerWriter<v1::Job>* stream) override {
    return serve(backend_, *context, "WatchJob", [&](Caller) {
      using std::chrono::milliseconds;
      const std::int64_t id = parse_id("job_id", request->job_id());
      std::string last;
      // Asking less often as time passes keeps the delay to a few percent of the wait.
      for (milliseconds waited(0); !context->IsCancelled();) {
        const v1::Job now = job(id);
        const bool ended = now.state() > v1::JOB_STATE_RUNNING;
        if (ended || std::exchange(last, now.SerializeAsString()) != last) stream->Write(now);
        if (ended) return;
        const milliseconds pause = std::clamp(waited / 25, milliseconds(5), milliseconds(250));
        if (backend_.shutdown.wait(pause))
          throw Unavailable("SHUTTING_DOWN", "the server is stopping; the job goes on, so watch it again");
        waited += pause;
      }
    });
  }

  Status CancelJob(ServerContext* context, const v1::CancelJobRequest* request, v1::Job* reply) override {
    return serve(backend_, *context, "CancelJob", [&](Caller caller) {
      const std::int64_t id = parse_id("job_id", request->job_id());
      *reply = write_once<v1::Job>(backend_, identify(caller, *request), [&](store::Session& session) {
        store::cancel_job(session, id);
        return to_message(session, store::get_job(session, id));
      });
    });
  }

 private:
  [[nodiscard]] v1::Job job(std::int64_t id) const {
    return backend_.database.read(
        [&](store::Session& session) { return to_message(session, store::get_job(session, id)); });
  }

  v1::Job start(const char* kind, const store::Call& call,
                const std::function<std::string(const std::shared_ptr<const Snapshot>&)>& check) const {
    if (const auto first =
            backend_.database.read([&](store::Session& session) { return store::first_answer(session, call); })) {
      return parse<v1::Job>(*first);
    }
    const auto snapshot = backend_.catalog.current();
    const store::Job job{
        .kind = kind, .request = check(snapshot), .revision = snapshot->head.revision, .caller = call.caller};
    return write_once<v1::Job>(
        backend_, call, [&](store::Session& session) { return to_message(session, store::enqueue(session, job)); });
  }

  const Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> job_service(const Backend& backend) {
  return std::make_unique<JobService>(backend);
}

}  // namespace ballast::server

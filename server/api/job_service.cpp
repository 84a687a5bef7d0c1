#include "ballast/v1/job_service.grpc.pb.h"
#include "server/api/call.h"
#include "server/api/paging.h"
#include "server/api/serve.h"
#include "server/api/services.h"
#include "server/common/backtest_messages.h"
#include "server/common/convert.h"
#include "server/common/job_messages.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

class JobService final : public v1::JobService::Service {
 public:
  explicit JobService(const Backend& backend) : backend_(backend), context_(backend.context) {}

  Status StartTraining(ServerContext* rpc, const v1::StartTrainingRequest* request, v1::Job* reply) override {
    return serve(backend_, *rpc, "StartTraining", [&](Caller caller) {
      *reply = parse<v1::Job>(service::start_training(context_, identify(caller, *request), from_message(*request)));
    });
  }

  Status StartTuning(ServerContext* rpc, const v1::StartTuningRequest* request, v1::Job* reply) override {
    return serve(backend_, *rpc, "StartTuning", [&](Caller caller) {
      *reply = parse<v1::Job>(service::start_tuning(context_, identify(caller, *request), from_message(*request)));
    });
  }

  Status StartBacktest(ServerContext* rpc, const v1::StartBacktestRequest* request, v1::Job* reply) override {
    return serve(backend_, *rpc, "StartBacktest", [&](Caller caller) {
      *reply = parse<v1::Job>(service::start_backtest(context_, identify(caller, *request), from_message(*request),
                                                      request->SerializeAsString()));
    });
  }

  Status GetJob(ServerContext* rpc, const v1::GetJobRequest* request, v1::Job* reply) override {
    return serve(backend_, *rpc, "GetJob", [&](Caller) {
      *reply = to_message(service::get_job(context_, service::parse_id("job_id", request->job_id())));
    });
  }

  Status ListJobs(ServerContext* rpc, const v1::ListJobsRequest* request, v1::ListJobsResponse* reply) override {
    return serve(backend_, *rpc, "ListJobs", [&](Caller) {
      const store::Page page = page_of(*request);
      const auto jobs = service::list_jobs(context_, page);
      for (const store::Job& job : jobs) *reply->add_jobs() = to_message(job);
      reply->set_next_page_token(next_page_token(page, jobs, &store::Job::id));
    });
  }

  Status WatchJob(ServerContext* rpc, const v1::WatchJobRequest* request,
                  grpc::ServerWriter<v1::Job>* stream) override {
    return serve(backend_, *rpc, "WatchJob", [&](Caller) {
      using std::chrono::milliseconds;
      const std::int64_t id = service::parse_id("job_id", request->job_id());
      std::string last_sent;
      for (milliseconds waited(0); !rpc->IsCancelled();) {
        const service::JobReport report = service::get_job(context_, id);
        const v1::Job message = to_message(report);
        if (report.job.ended() || std::exchange(last_sent, message.SerializeAsString()) != last_sent)
          stream->Write(message);
        if (report.job.ended()) return;
        // The pause grows with the wait, which keeps the delay in seeing the end to about 4% of it.
        const milliseconds pause = std::clamp(waited / 25, milliseconds(5), milliseconds(250));
        if (backend_.shutdown.wait(pause))
          throw Unavailable("SHUTTING_DOWN", "the server is stopping; the job goes on, so watch it again");
        waited += pause;
      }
    });
  }

  Status CancelJob(ServerContext* rpc, const v1::CancelJobRequest* request, v1::Job* reply) override {
    return serve(backend_, *rpc, "CancelJob", [&](Caller caller) {
      const std::int64_t id = service::parse_id("job_id", request->job_id());
      *reply = parse<v1::Job>(service::cancel_job(context_, identify(caller, *request), id));
    });
  }

 private:
  const Backend& backend_;
  const service::Context& context_;
};

}  // namespace

std::unique_ptr<grpc::Service> job_service(const Backend& backend) {
  return std::make_unique<JobService>(backend);
}

}  // namespace ballast::server

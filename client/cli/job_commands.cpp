#include "ballast/v1/job_service.grpc.pb.h"
#include "client/cli/jobs.h"
#include "client/cli/output.h"

namespace ballast::cli {
namespace {

using Stub = v1::JobService::Stub;

class List final : public Command {
  void run(const GlobalOptions& globals) override {
    const auto reply = Connection(globals).list(&Stub::ListJobs, v1::ListJobsRequest());
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"job", "kind", "state", "done", "of", "attempt", "started"}};
    for (const v1::Job& job : reply.jobs()) {
      rows.push_back({job.job_id(), job.kind(), state_of(job), std::to_string(job.steps_done()),
                      std::to_string(job.steps()), std::to_string(job.attempt()), as_time(job.create_time())});
    }
    print_table(rows);
  }
};

/// A command that calls one method with a job's id, and prints the job.
template <class Request, auto kMethod>
class JobCall final : public Command {
  std::vector<Option> options() override { return {{"id", request_.mutable_job_id(), "The job", kRequired}}; }
  void run(const GlobalOptions& globals) override { print(globals, Connection(globals).call(kMethod, request_)); }

  Request request_;
};

class Watch final : public Command {
  std::vector<Option> options() override { return {{"id", &id_, "The job", kRequired}}; }
  void run(const GlobalOptions& globals) override { follow(globals, Connection(globals), id_); }

  std::string id_;
};

}  // namespace

std::vector<CommandEntry> job_commands() {
  return {{"jobs", "Follow training, tuning and backtest jobs", nullptr},
          entry<List>("jobs list", "List them, newest first"),
          entry<JobCall<v1::GetJobRequest, &Stub::GetJob>>("jobs show", "Show one"),
          entry<Watch>("jobs watch", "Show one's progress until it ends"),
          entry<JobCall<v1::CancelJobRequest, &Stub::CancelJob>>("jobs cancel", "Cancel one")};
}

}  // namespace ballast::cli

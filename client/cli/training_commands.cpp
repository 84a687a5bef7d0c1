#include "ballast/v1/job_service.grpc.pb.h"
#include "client/cli/jobs.h"
#include "client/cli/output.h"
#include "client/cli/progress.h"
#include "core/base/errors.h"
#include "core/base/settings.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::JobService::Stub;

std::string state_of(const v1::Job& job) {
  return lowercase(std::string_view(v1::JobState_Name(job.state())).substr(std::string_view("JOB_STATE_").size()));
}

void print(const Globals& globals, const v1::Job& job) {
  if (!job.not_promoted().empty()) remark("Not promoted: " + job.not_promoted());
  if (printed_as_json(globals, job)) return;
  say(std::format("Job {} ({}): {}{}", job.job_id(), job.kind(), state_of(job),
                  job.stage().empty() ? "" : std::format(", {} {} of {}", job.stage(), job.steps_done(), job.steps())));
  if (job.state() == v1::JOB_STATE_QUEUED) say("Follow it with `ballast jobs watch " + job.job_id() + "`.");
  if (job.has_failure()) say(job.failure().message());
  Rows trials = {{"trial", "model", "validation score", "settings"}};
  for (const v1::Trial& trial : job.trials()) {
    std::vector<std::string> settings;
    for (const auto& [key, value] : SettingMap(trial.settings().begin(), trial.settings().end()))
      settings.push_back(std::format("{}={}", key, value));
    trials.push_back({trial.job_id(), trial.model_id(),
                      trial.has_validation_score() ? as_fixed(trial.validation_score(), 4) : "", listed(settings)});
  }
  if (trials.size() > 1) print_table(trials);
  if (job.has_model()) cli::print(job.model());
  if (job.has_backtest()) cli::print(job.backtest());
}

/// The options that training and tuning share.
class Starter : public Command {
 protected:
  std::vector<Option> options() override {
    return {{"--algorithm", training_.mutable_algorithm(),
             "nsrdmm (the default), nsrdmm-paper, emv, ddpg, sac, reinforce, actor-critic, dqn or q-learning"},
            {"--until", training_.mutable_until(), "The last date that the model may see"},
            {"--assets", &assets_, "A,B,...; by default every daily asset"},
            {"--seed", &seed_, "By default 0"},
            {"--set", &settings_, "KEY=VALUE; docs/learners.md lists them"},
            {"--name", training_.mutable_name(), "What the model serves under; by default the algorithm's name"},
            {"--request-id", &request_id_, "Makes a retry return the first job"},
            {"--wait", &wait_, "Show progress until the job ends"}};
  }

  v1::StartTrainingRequest training() {
    for (const std::string& asset : split(assets_, ',')) training_.add_assets(asset);
    for (const auto& [key, value] : parse_settings(settings_)) (*training_.mutable_settings())[key] = value;
    training_.set_seed(seed_.value_or(0));
    return training_;
  }

  template <class Request>
  void start(const Globals& globals, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, v1::Job*),
             Request request) const {
    request.set_request_id(request_id_);
    const Connection connection(globals);
    const v1::Job job = connection.call(method, request);
    print(globals, wait_ ? wait_for(connection, job.job_id()) : job);
  }

 private:
  v1::StartTrainingRequest training_;
  std::string assets_, request_id_;
  std::vector<std::string> settings_;
  std::optional<int> seed_;
  bool wait_ = false;
};

class Train final : public Starter {
  std::vector<Option> options() override {
    std::vector<Option> all = Starter::options();
    all.push_back({"--promote", &promote_, "Serve the model if it passes the gate"});
    return all;
  }

  void run(const Globals& globals) override {
    v1::StartTrainingRequest request = training();
    request.set_promote(promote_);
    start(globals, &Stub::StartTraining, request);
  }

  bool promote_ = false;
};

class Tune final : public Starter {
  std::vector<Option> options() override {
    std::vector<Option> all = Starter::options();
    all.insert(all.end(), {{"--range", &ranges_,
                            "KEY=MIN:MAX, or KEY=MIN:MAX:int; by default the algorithm's most telling settings"},
                           {"--trials", &trials_, "By default 20"},
                           {"--parallel", &parallel_, "How many trials may run at once; by default 4"}});
    return all;
  }

  void run(const Globals& globals) override {
    v1::StartTuningRequest request;
    *request.mutable_training() = training();
    request.set_trials(trials_.value_or(0));
    request.set_parallel(parallel_.value_or(0));
    for (const auto& [key, text] : parse_settings(ranges_)) {
      const std::vector<std::string> parts = split(text, ':');
      const bool whole = parts.size() == 3 && parts[2] == "int";
      const auto least = parts.size() == 2 || whole ? to_number(parts[0]) : std::nullopt;
      const auto most = least ? to_number(parts[1]) : std::nullopt;
      if (!least || !most)
        throw InvalidInput("INVALID_ARGUMENT", "--range has {}; write KEY=MIN:MAX or KEY=MIN:MAX:int", quote(text));
      v1::SettingRange& range = *request.add_ranges();
      range.set_key(key);
      range.set_min(*least);
      range.set_max(*most);
      range.set_whole(whole);
    }
    start(globals, &Stub::StartTuning, request);
  }

  std::vector<std::string> ranges_;
  std::optional<int> trials_, parallel_;
};

class List final : public Command {
  void run(const Globals& globals) override {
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

template <class Request, auto kMethod>
class OnJob final : public Command {
  std::vector<Option> options() override { return {{"id", request_.mutable_job_id(), "The job", kRequired}}; }
  void run(const Globals& globals) override { print(globals, Connection(globals).call(kMethod, request_)); }

  Request request_;
};

class Watch final : public Command {
  std::vector<Option> options() override { return {{"id", &id_, "The job", kRequired}}; }
  void run(const Globals& globals) override { print(globals, wait_for(Connection(globals), id_)); }

  std::string id_;
};

}  // namespace

v1::Job wait_for(const Connection& connection, const std::string& job_id) {
  v1::WatchJobRequest request;
  request.set_job_id(job_id);
  const auto context = connection.context();
  Stub stub(connection.channel());
  const auto stream = stub.WatchJob(context.get(), request);
  v1::Job job;
  for (Progress progress; stream->Read(&job);) {
    if (job.state() == v1::JOB_STATE_QUEUED) progress.show("job " + job_id + " is waiting for a trainer", 0, 0);
    if (job.state() == v1::JOB_STATE_RUNNING && !job.stage().empty())
      progress.show(job.stage(), job.steps_done(), job.steps());
  }
  connection.check(stream->Finish());
  if (job.state() == v1::JOB_STATE_SUCCEEDED) return job;
  throw std::runtime_error(job.has_failure() ? job.failure().message() : "job " + job_id + " was cancelled");
}

std::vector<Entry> training_commands() {
  return {entry<Train>("train", "Train a model"),
          entry<Tune>("tune", "Search an algorithm's settings on its validation months"),
          {"jobs", "Follow training, tuning and backtest jobs", nullptr},
          entry<List>("jobs list", "List them, newest first"),
          entry<OnJob<v1::GetJobRequest, &Stub::GetJob>>("jobs show", "Show one"),
          entry<Watch>("jobs watch", "Show one's progress until it ends"),
          entry<OnJob<v1::CancelJobRequest, &Stub::CancelJob>>("jobs cancel", "Cancel one")};
}

}  // namespace ballast::cli

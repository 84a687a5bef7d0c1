#include "ballast/v1/job_service.grpc.pb.h"
#include "client/cli/jobs.h"
#include "client/cli/output.h"
#include "client/cli/setting_lists.h"
#include "core/base/errors.h"
#include "core/base/settings.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::JobService::Stub;

/// The options that training and tuning share.
class TrainingCommand : public Command {
 protected:
  std::vector<Option> options() override {
    return {{"--algorithm", training_.mutable_algorithm(), "One of those listed below; by default nsrdmm"},
            {"--until", training_.mutable_until(), "The last date that the model may see"},
            {"--assets", &assets_, "A,B,...; by default every daily asset"},
            {"--currency", training_.mutable_currency(), "Learn from returns in it; by default the commonest"},
            {"--seed", &seed_, "By default 0"},
            {"--set", &settings_, "KEY=VALUE, for a setting listed below"},
            {"--name", training_.mutable_name(), "What the model serves under; by default the algorithm's name"},
            {"--request-id", &request_id_, "Makes a retry return the first job"},
            {"--wait", &wait_, "Show progress until the job ends"}};
  }

  [[nodiscard]] std::string help_footer() const override { return algorithm_settings_help(); }

  v1::StartTrainingRequest training() {
    for (const std::string& asset : split(assets_, ',')) training_.add_assets(asset);
    for (const auto& [key, value] : parse_settings(settings_)) (*training_.mutable_settings())[key] = value;
    training_.set_seed(seed_.value_or(0));
    return training_;
  }

  template <class Request>
  void start(const GlobalOptions& globals, grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, v1::Job*),
             Request request) const {
    request.set_request_id(request_id_);
    const Connection connection(globals);
    const v1::Job job = connection.call(method, request);
    if (wait_) {
      follow(globals, connection, job.job_id());
    } else {
      print(globals, job);
    }
  }

 private:
  v1::StartTrainingRequest training_;
  std::string assets_, request_id_;
  std::vector<std::string> settings_;
  std::optional<int> seed_;
  bool wait_ = false;
};

class Train final : public TrainingCommand {
  std::vector<Option> options() override {
    std::vector<Option> all = TrainingCommand::options();
    all.push_back({"--promote", &promote_, "Serve the model if it passes the gate; with --wait, exit with 1 if not"});
    return all;
  }

  void run(const GlobalOptions& globals) override {
    v1::StartTrainingRequest request = training();
    request.set_promote(promote_);
    start(globals, &Stub::StartTraining, request);
  }

  bool promote_ = false;
};

class Tune final : public TrainingCommand {
  std::vector<Option> options() override {
    std::vector<Option> all = TrainingCommand::options();
    all.insert(all.end(), {{"--range", &ranges_,
                            "KEY=MIN:MAX, or KEY=MIN:MAX:int; by default the algorithm's most telling settings"},
                           {"--trials", &trials_, "By default 20"},
                           {"--parallel", &parallel_, "How many trials may run at once; by default 4"}});
    return all;
  }

  void run(const GlobalOptions& globals) override {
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

}  // namespace

std::vector<CommandEntry> training_commands() {
  return {entry<Train>("train", "Train a model"),
          entry<Tune>("tune", "Search an algorithm's settings on its validation months")};
}

}  // namespace ballast::cli

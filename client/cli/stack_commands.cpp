#include <google/protobuf/struct.pb.h>

#include "ballast/v1/job_service.grpc.pb.h"
#include "ballast/v1/market_data_service.grpc.pb.h"
#include "ballast/v1/model_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "client/stack/stack.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Facts = std::vector<std::pair<std::string, std::string>>;

void print_facts(const Globals& globals, const Facts& facts) {
  google::protobuf::Struct message;
  for (const auto& [name, value] : facts) (*message.mutable_fields())[name].set_string_value(value);
  if (printed_as_json(globals, message)) return;
  for (const auto& [name, value] : facts) say(std::format("{:<9} {}", name, value));
}

Facts stack_facts(const stack::Stack& local) {
  const auto addresses = local.addresses();
  return {{"home", local.home()},
          {"server", addresses ? addresses->server : "not running"},
          {"metrics", addresses ? "http://" + addresses->metrics + "/metrics" : "not running"},
          {"trainer", local.process("trainer") ? "running" : "not running"}};
}

class Up final : public Command {
  std::vector<Option> options() override {
    return {{"--no-trainer", &no_trainer_, "Leave jobs to trainers that run elsewhere"}};
  }

  void run(const Globals& globals) override {
    const stack::Stack local(stack::default_home());
    local.up(!no_trainer_);
    print_facts(globals, stack_facts(local));
  }

  bool no_trainer_ = false;
};

class Down final : public Command {
  void run(const Globals& globals) override {
    const stack::Stack local(stack::default_home());
    local.down();
    print_facts(globals, {{"stopped", local.home()}});
  }
};

class Status final : public Command {
  void run(const Globals& globals) override {
    const Connection connection(globals);
    Facts facts =
        globals.server.empty() ? stack_facts(stack::Stack(stack::default_home())) : Facts{{"server", globals.server}};
    v1::ListAssetsRequest all;
    all.set_page_size(1000);
    const auto assets = connection.list(&v1::MarketDataService::Stub::ListAssets, all);
    std::string last = "nothing";
    int held = 0;
    for (const v1::Asset& asset : assets.assets()) {
      if (last == "nothing" || asset.last_date() > last) last = asset.last_date();
      for (const v1::PriceAlert& alert : asset.alerts()) held += alert.state() == "held" ? 1 : 0;
    }
    facts.emplace_back("prices", std::format("{} series up to {}, revision {}, {} held", assets.assets_size(), last,
                                             assets.price_revision(), held));

    std::vector<std::string> serving;
    const auto models = connection.list(&v1::ModelService::Stub::ListModels, v1::ListModelsRequest());
    for (const v1::Model& model : models.models()) {
      if (model.serving())
        serving.push_back(
            std::format("{} (model {}, prices to {})", model.name(), model.model_id(), model.last_seen_date()));
    }
    facts.emplace_back("serving", serving.empty() ? "no model" : listed(serving, 20));

    std::map<v1::JobState, int> counts;
    v1::ListJobsRequest latest;
    latest.set_page_size(1000);
    const auto jobs = connection.call(&v1::JobService::Stub::ListJobs, latest);
    for (const v1::Job& job : jobs.jobs()) ++counts[job.state()];
    facts.emplace_back(
        "jobs", std::format("{} running, {} queued", counts[v1::JOB_STATE_RUNNING], counts[v1::JOB_STATE_QUEUED]));
    print_facts(globals, facts);
  }
};

}  // namespace

std::vector<Entry> stack_commands() {
  return {entry<Up>("up", "Start a private PostgreSQL, a server and a trainer under $BALLAST_HOME"),
          entry<Down>("down", "Stop them; the data stays"),
          entry<Status>("status", "Show what runs, and the state of prices, models and jobs")};
}

}  // namespace ballast::cli

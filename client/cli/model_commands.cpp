#include <format>

#include "ballast/v1/model_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/model_output.h"
#include "client/cli/output.h"

namespace ballast::cli {
namespace {

using Stub = v1::ModelService::Stub;

class List final : public Command {
  void run(const GlobalOptions& globals) override {
    const auto reply = Connection(globals).list(&Stub::ListModels, v1::ListModelsRequest());
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"model", "name", "algorithm", "prices to", "gate", "serving", "trained"}};
    for (const v1::Model& model : reply.models()) {
      rows.push_back({model.model_id(), model.name(), model.algorithm(), model.last_seen_date(),
                      model.gate().passed() ? "passed" : "failed", model.serving() ? "yes" : "",
                      as_time(model.create_time())});
    }
    print_table(rows);
  }
};

class Show final : public Command {
  std::vector<Option> options() override {
    return {{"model", request_.mutable_model(), "An id, or a name for the model serving under it", kRequired}};
  }

  void run(const GlobalOptions& globals) override {
    const v1::Model model = Connection(globals).call(&Stub::GetModel, request_);
    if (printed_as_json(globals, model)) return;
    print(model);
    print_line(std::format("Seed {}; {}", model.seed(), as_assignments(model.settings())));
    Rows rows = {{"loss", "first", "last"}};
    for (const v1::LossCurve& curve : model.losses())
      rows.push_back({curve.name(), as_fixed(curve.values(0), 4), as_fixed(curve.values(curve.values_size() - 1), 4)});
    print_table(rows);
    for (const v1::Promotion& one : model.promotions()) {
      print_line(std::format("{} by {} at {}.",
                             one.rollback() ? "Restored"
                             : one.forced() ? "FORCED into service"
                                            : "Promoted",
                             one.caller(), as_time(one.time())));
    }
  }

  v1::GetModelRequest request_;
};

void print_serving(const GlobalOptions& globals, const v1::Model& model) {
  if (!printed_as_json(globals, model))
    print_line(std::format("Model {} now serves as {}.", model.model_id(), model.name()));
}

class Promote final : public Command {
  std::vector<Option> options() override {
    return {{"id", request_.mutable_model_id(), "The model", kRequired},
            {"--force", &force_, "Overrule the gate; this is recorded with your name"},
            {"--request-id", request_.mutable_request_id(), "Makes a retry return the first answer"}};
  }

  void run(const GlobalOptions& globals) override {
    request_.set_force(force_);
    print_serving(globals, Connection(globals).call(&Stub::PromoteModel, request_));
  }

  v1::PromoteModelRequest request_;
  bool force_ = false;
};

class RollBack final : public Command {
  std::vector<Option> options() override {
    return {{"name", request_.mutable_name(), "By default nsrdmm"},
            {"--request-id", request_.mutable_request_id(), "Makes a retry return the first answer"}};
  }

  void run(const GlobalOptions& globals) override {
    print_serving(globals, Connection(globals).call(&Stub::RollBackModel, request_));
  }

  v1::RollBackModelRequest request_;
};

}  // namespace

std::vector<CommandEntry> model_commands() {
  return {{"models", "See which models serve, and change that", nullptr},
          entry<List>("models list", "List them, newest first"),
          entry<Show>("models show", "Show one's verdict, settings and losses"),
          entry<Promote>("models promote", "Serve one under its name"),
          entry<RollBack>("models rollback", "Undo a name's last promotion")};
}

}  // namespace ballast::cli

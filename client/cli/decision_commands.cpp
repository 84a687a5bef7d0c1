#include "ballast/v1/allocation_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/decision_output.h"
#include "client/cli/orders_file.h"
#include "client/cli/output.h"
#include "client/files/output_file.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::AllocationService::Stub;

class List final : public Command {
  std::vector<Option> options() override {
    return {{"--portfolio", request_.mutable_portfolio(), "Only this portfolio's"},
            {"--limit", &limit_, "How many; by default 100, and at most 1,000"},
            {"--page-token", request_.mutable_page_token(), "Carry on from an earlier page"}};
  }

  void run(const GlobalOptions& globals) override {
    request_.set_page_size(limit_.value_or(0));
    const auto reply = Connection(globals).call(&Stub::ListDecisions, request_);
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"decision", "made", "as of", "portfolio", "strategy", "superseded by"}};
    for (const v1::Decision& one : reply.decisions()) {
      rows.push_back({one.decision_id(), as_time(one.create_time()), one.as_of(), one.portfolio(),
                      split(one.strategy(), ':').front(), one.superseded_by()});
    }
    print_table(rows);
    if (!reply.next_page_token().empty())
      print_diagnostic("For older ones, add --page-token " + reply.next_page_token());
  }

  v1::ListDecisionsRequest request_;
  std::optional<int> limit_;
};

class Show final : public Command {
  std::vector<Option> options() override {
    return {{"id", request_.mutable_decision_id(), "The decision", kRequired},
            output_file("--orders", &orders_, "Write its orders to this CSV file")};
  }

  void run(const GlobalOptions& globals) override {
    const v1::Decision decision = Connection(globals).call(&Stub::GetDecision, request_);
    if (!orders_.empty()) {
      check_not_superseded(decision.decision_id(), decision.superseded_by());
      check_decision_may_replace(orders_, decision.request());
      files::OutputFile file(orders_);
      write_orders(decision.request(), decision.reply(), file);
    }
    if (printed_as_json(globals, decision)) return;
    print(decision.reply());
    print_line(std::format("Made at {} for {}, by build {}.", as_time(decision.create_time()), decision.caller(),
                           decision.build()));
    if (!decision.superseded_by().empty()) print_line("Superseded by " + decision.superseded_by() + ".");
  }

  v1::GetDecisionRequest request_;
  std::string orders_;
};

class Replay final : public Command {
  std::vector<Option> options() override { return {{"id", request_.mutable_decision_id(), "The decision", kRequired}}; }

  void run(const GlobalOptions& globals) override {
    const auto reply = Connection(globals).call(&Stub::ReplayDecision, request_);
    if (!printed_as_json(globals, reply)) print_replay(reply);
    if (!reply.identical() && reply.build() == reply.original_build()) {
      throw Corrupt("REPLAY_DIFFERS",
                    "the replay differs from decision {}, though the same build made both; the stored decision, prices "
                    "or model may have been altered",
                    reply.decision_id());
    }
  }

  static void print_replay(const v1::ReplayDecisionResponse& reply) {
    Rows rows = {{"asset", "weight"}};
    for (const v1::Position& position : reply.positions())
      rows.push_back({position.asset(), as_percent(position.weight(), 4)});
    print_table(rows);
    const std::string difference =
        reply.max_weight_difference() == 0
            ? "the orders differ"
            : std::format("the weights differ by up to {:.3g}", reply.max_weight_difference());
    print_line(reply.identical() ? "Identical to the stored decision."
                                 : std::format("Not identical: {}. It was made by {}, and this is {}.", difference,
                                               reply.original_build(), reply.build()));
  }

  v1::ReplayDecisionRequest request_;
};

}  // namespace

std::vector<CommandEntry> decision_commands() {
  return {{"decisions", "Look at stored decisions", nullptr},
          entry<List>("decisions list", "List them, newest first"),
          entry<Show>("decisions show", "Show one"),
          entry<Replay>("decisions replay", "Decide one again from its stored request, prices and model")};
}

}  // namespace ballast::cli

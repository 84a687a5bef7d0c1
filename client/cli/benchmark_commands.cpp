#include <map>
#include <span>

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/hints.h"
#include "client/cli/json_file.h"
#include "client/cli/output.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::AllocationService::Stub;

class Benchmarks final : public Command {
  std::vector<Option> options() override {
    return {{"--assets", &assets_, "A,B,...", kRequired},
            {"--as-of", request_.mutable_as_of(), "YYYY-MM-DD; by default today"},
            {"--risk", request_.mutable_risk(), "The forecaster; by default auto"},
            {"--currency", request_.mutable_currency(), "The base currency; by default the assets' one currency"},
            {"--mandate", &mandate_, "A JSON file of limits"},
            {"--beside", &beside_, "Show this stored decision in the first column"}};
  }

  void run(const GlobalOptions& globals) override {
    for (const std::string& asset : split(assets_, ',')) request_.add_assets(asset);
    if (!mandate_.empty()) read_json(mandate_, *request_.mutable_mandate());
    const Connection connection(globals);
    const auto reply = connection.call(&Stub::GetBenchmarkAllocations, request_);
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"asset"}};
    for (const std::string& asset : request_.assets()) rows.push_back({asset});
    rows.push_back({"volatility"});
    if (!beside_.empty()) {
      v1::GetDecisionRequest stored;
      stored.set_decision_id(beside_);
      const v1::Decision decision = connection.call(&Stub::GetDecision, stored);
      add_column(split(decision.strategy(), ':').front(), decision.reply(), rows);
    }
    for (const v1::Outcome& outcome : reply.allocations()) {
      outcome.has_failure() ? print_diagnostic(outcome.name() + ": " + explain(outcome.failure()))
                            : add_column(outcome.name(), outcome.decision(), rows);
    }
    print_table(rows);
    print_notes(reply.allocations(0).decision().notes());
  }

  static void add_column(const std::string& name, const v1::RebalanceResponse& decision, Rows& rows) {
    std::map<std::string, double> weights;
    for (const v1::Position& position : decision.positions()) weights[position.asset()] = position.weight();
    rows.front().push_back(name);
    for (auto& row : std::span(rows).subspan(1, rows.size() - 2)) row.push_back(as_percent(weights[row.front()]));
    rows.back().push_back(as_percent(decision.forecast_volatility()));
  }

  v1::GetBenchmarkAllocationsRequest request_;
  std::string assets_, mandate_, beside_;
};

}  // namespace

std::vector<CommandEntry> benchmark_commands() {
  return {entry<Benchmarks>("benchmarks", "Show every classical strategy's weights side by side")};
}

}  // namespace ballast::cli

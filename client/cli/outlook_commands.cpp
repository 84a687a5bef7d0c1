#include "ballast/v1/allocation_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/decision_output.h"
#include "client/cli/output.h"
#include "client/files/holdings.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::AllocationService::Stub;

class Regimes final : public Command {
  std::vector<Option> options() override {
    return {{"--assets", &assets_, "A,B,...; by default those that the model was trained on"},
            {"--currency", request_.mutable_currency(), "The base currency; by default the assets' one currency"},
            {"--from", request_.mutable_from_date(), "YYYY-MM-DD"},
            {"--to", request_.mutable_to_date(), "YYYY-MM-DD"},
            {"--model", request_.mutable_model(), "A name or id; by default nsrdmm"}};
  }

  void run(const GlobalOptions& globals) override {
    for (const std::string& asset : split(assets_, ',')) request_.add_assets(asset);
    const auto reply = Connection(globals).call(&Stub::GetRegimeHistory, request_);
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"date", "stress", "regime", ""}};
    for (const v1::RegimeMonth& month : reply.months()) {
      rows.push_back({month.date(), as_fixed(month.regime().stress()), month.regime().label(),
                      month.in_sample() ? "in sample" : ""});
    }
    print_table(rows);
  }

  v1::GetRegimeHistoryRequest request_;
  std::string assets_;
};

class Scenarios final : public Command {
  std::vector<Option> options() override {
    return {{"--weights", &weights_, "A file of asset,weight"},
            {"--assets", &assets_, "A,B,... in equal weights"},
            {"--decision", &decision_, "A stored decision's weights and date"},
            {"--as-of", request_.mutable_as_of(), "YYYY-MM-DD; by default today"},
            {"--currency", request_.mutable_currency(), "The base currency; by default the assets' one currency"},
            {"--months", &months_, "The horizon; by default 1"},
            {"--paths", &paths_, "By default 5,000"},
            {"--seed", &seed_, "By default 0"},
            {"--model", request_.mutable_model(), "A name or id; by default nsrdmm"},
            {"--in-sample", &in_sample_, "Allow a model that has seen later prices"}};
  }

  void run(const GlobalOptions& globals) override {
    const Connection connection(globals);
    choose_weights(connection);
    request_.set_horizon_months(months_.value_or(1));
    request_.set_paths(paths_.value_or(0));
    request_.set_seed(seed_.value_or(0));
    request_.set_in_sample(in_sample_);
    const auto reply = connection.call(&Stub::SimulateScenarios, request_);
    if (printed_as_json(globals, reply)) return;
    print_line(std::format("Over {} month(s): mean return {}, volatility {}{}.", request_.horizon_months(),
                           as_percent(reply.mean_return()), as_percent(reply.volatility()),
                           reply.in_sample() ? " (in sample)" : ""));
    Rows rows = {{"confidence", "value at risk", "CVaR", "drawdown"}};
    for (const v1::TailRisk& risk : reply.risks()) {
      rows.push_back({as_percent(risk.confidence(), 0), as_percent(risk.value_at_risk()), as_percent(risk.cvar()),
                      as_percent(risk.max_drawdown())});
    }
    print_table(rows);
    print_line("That share of the paths loses no more than the value at risk, and CVaR is the mean loss of the rest.");
    print_line("A path's drawdown is its worst fall from a peak, on daily prices; the same share falls no further.");
    print_line("Regime: " + describe(reply.regime()) + ".");
    print_notes(reply.notes());
  }

  void choose_weights(const Connection& connection) {
    if (std::ranges::count(std::array{weights_.empty(), assets_.empty(), decision_.empty()}, false) != 1) {
      throw InvalidInput("INVALID_ARGUMENT", "give one of --weights, --assets and --decision");
    }
    auto& weights = *request_.mutable_weights();
    const std::vector<std::string> assets = split(assets_, ',');
    for (const std::string& asset : assets) weights[asset] += 1 / static_cast<double>(assets.size());
    if (!weights_.empty()) {
      const files::HoldingsFile file = files::read_holdings(files::read_table(weights_));
      if (!file.weights) throw InvalidInput("INVALID_FILE", "{} lists shares; head it asset,weight", weights_);
      for (const files::HoldingsRow& position : file.positions) weights[position.asset] += position.amount;
    }
    if (decision_.empty()) return;
    v1::GetDecisionRequest stored;
    stored.set_decision_id(decision_);
    const v1::Decision decision = connection.call(&Stub::GetDecision, stored);
    for (const v1::Position& position : decision.reply().positions())
      weights[position.asset()] = position.weight_after();
    if (request_.as_of().empty()) request_.set_as_of(decision.as_of());
    // Only a base that was asked for is passed on, since one that the holdings stated is not declared.
    if (request_.currency().empty()) request_.set_currency(decision.request().currency());
  }

  v1::SimulateScenariosRequest request_;
  std::string weights_, assets_, decision_;
  std::optional<int> months_, paths_, seed_;
  bool in_sample_ = false;
};

}  // namespace

std::vector<CommandEntry> outlook_commands() {
  return {entry<Regimes>("regimes", "Show the market's regime, month by month"),
          entry<Scenarios>("scenarios", "Simulate an allocation's value at risk, CVaR and drawdown")};
}

}  // namespace ballast::cli

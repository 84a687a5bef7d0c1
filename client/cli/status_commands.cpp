#include <format>

#include "ballast/v1/operations_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "client/stack/stack.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

void print_portfolios(const v1::ServiceStatus& status) {
  std::string active = std::format("{} active", status.active_portfolios());
  if (const v1::PortfolioStatus& one = status.longest_undecided(); status.has_longest_undecided())
    active += std::format("; longest undecided {} (since {})", one.portfolio(), one.last_decision_date());
  if (const v1::PortfolioStatus& one = status.highest_risk_ratio(); status.has_highest_risk_ratio())
    active += std::format("; most above its risk forecast {} ({:.2f} times)", one.portfolio(), one.risk_ratio());
  print_fact("portfolios", active);
  if (status.portfolios().empty()) return;
  Rows rows = {{"portfolio", "history", "decided", "Sharpe", "1/N's", "below peak", "risk / forecast"}};
  for (const v1::PortfolioStatus& one : status.portfolios()) {
    rows.push_back({one.portfolio(), one.simulated() ? "simulated" : "live", one.last_decision_date(),
                    fixed_if(one.has_sharpe(), one.sharpe()),
                    fixed_if(one.has_equal_weight_sharpe(), one.equal_weight_sharpe()),
                    percent_if(one.has_drawdown(), one.drawdown()), fixed_if(one.has_risk_ratio(), one.risk_ratio())});
  }
  print_line("");
  print_table(rows);
}

class Status final : public Command {
  void run(const GlobalOptions& globals) override {
    const auto status = Connection(globals).call(&v1::OperationsService::Stub::GetStatus, v1::GetStatusRequest());
    if (printed_as_json(globals, status)) return;
    if (globals.server.empty()) {
      const stack::Stack local(stack::default_home());
      print_fact("server", std::format("{}, under {}", local.addresses().value_or(stack::Addresses()).server,
                                       local.home().string()));
      print_fact("trainer", local.process("trainer") ? "running" : "not running here");
    }
    print_fact("prices", status.series() == 0
                             ? "none"
                             : std::format("{} series up to {}, revision {}, {} quarantined", status.series(),
                                           status.last_price_date(), status.price_revision(), status.held_assets()));
    for (const auto& [name, assets] :
         {std::pair("quarantined", &status.held_assets_in_use()), std::pair("stale", &status.stale_assets_in_use())}) {
      if (!assets->empty()) print_fact(name, "in active portfolios: " + listed({assets->begin(), assets->end()}, 20));
    }
    std::vector<std::string> serving;
    for (const v1::ServingModel& model : status.models())
      serving.push_back(
          std::format("{} (model {}, prices to {})", model.name(), model.model_id(), model.last_seen_date()));
    print_fact("serving", serving.empty() ? "no model" : listed(serving, 20));
    for (const v1::RetrainingStatus& entry : status.retraining()) {
      const std::string last_job = entry.job_id().empty() ? "" : ", last by job " + entry.job_id();
      print_fact("retraining",
                 std::format("{} every {} month{}{}", entry.name(), entry.months(), entry.months() == 1 ? "" : "s",
                             entry.problem().empty() ? last_job : " is FAILING: " + entry.problem()));
    }
    if (status.has_stress())
      print_fact("regime",
                 std::format("{} (stress {:.2f}) on {}", status.regime_label(), status.stress(), status.regime_date()));
    print_fact("jobs", std::format("{} running, {} queued{}", status.running_jobs(), status.queued_jobs(),
                                   status.stalled_seconds() >= 60
                                       ? std::format("; none has advanced for {:.0f} s", status.stalled_seconds())
                                       : ""));
    print_portfolios(status);
  }
};

}  // namespace

std::vector<CommandEntry> status_commands() {
  return {entry<Status>("status", "Show the state of prices, models, jobs, the regime and the portfolios")};
}

}  // namespace ballast::cli

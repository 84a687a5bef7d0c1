#include <format>

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "ballast/v1/operations_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "client/stack/stack.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

void fact(const char* name, const std::string& value) {
  say(std::format("{:<10} {}", name, value));
}

std::string fixed_if(bool is_set, double value) {
  return is_set ? as_fixed(value) : "";
}

std::string percent_if(bool is_set, double value) {
  return is_set ? as_percent(value) : "";
}

void print_portfolios(const v1::ServiceStatus& status) {
  std::string active = std::format("{} active", status.active_portfolios());
  if (const v1::PortfolioStatus& one = status.longest_undecided(); status.has_longest_undecided())
    active += std::format("; longest undecided {} (since {})", one.portfolio(), one.last_decision_date());
  if (const v1::PortfolioStatus& one = status.highest_risk_ratio(); status.has_highest_risk_ratio())
    active += std::format("; most above its risk forecast {} ({:.2f} times)", one.portfolio(), one.risk_ratio());
  fact("portfolios", active);
  if (status.portfolios().empty()) return;
  Rows rows = {{"portfolio", "history", "decided", "Sharpe", "1/N's", "drawdown", "risk / forecast"}};
  for (const v1::PortfolioStatus& one : status.portfolios()) {
    rows.push_back({one.portfolio(), one.simulated() ? "simulated" : "live", one.last_decision_date(),
                    fixed_if(one.has_sharpe(), one.sharpe()),
                    fixed_if(one.has_equal_weight_sharpe(), one.equal_weight_sharpe()),
                    percent_if(one.has_drawdown(), one.drawdown()), fixed_if(one.has_risk_ratio(), one.risk_ratio())});
  }
  say("");
  print_table(rows);
}

class Status final : public Command {
  void run(const Globals& globals) override {
    const auto status = Connection(globals).call(&v1::OperationsService::Stub::GetStatus, v1::GetStatusRequest());
    if (printed_as_json(globals, status)) return;
    if (globals.server.empty()) {
      const stack::Stack local(stack::default_home());
      fact("server",
           std::format("{}, under {}", local.addresses().value_or(stack::Addresses()).server, local.home().string()));
      fact("trainer", local.process("trainer") ? "running" : "not running here");
    }
    fact("prices", status.series() == 0
                       ? "none"
                       : std::format("{} series up to {}, revision {}, {} held", status.series(),
                                     status.last_price_date(), status.price_revision(), status.held_assets()));
    for (const auto& [name, assets] :
         {std::pair("held", &status.held_assets_in_use()), std::pair("stale", &status.stale_assets_in_use())}) {
      if (!assets->empty()) fact(name, "in active portfolios: " + listed({assets->begin(), assets->end()}, 20));
    }
    std::vector<std::string> serving;
    for (const v1::ServingModel& model : status.models())
      serving.push_back(
          std::format("{} (model {}, prices to {})", model.name(), model.model_id(), model.last_seen_date()));
    fact("serving", serving.empty() ? "no model" : listed(serving, 20));
    if (status.has_stress())
      fact("regime",
           std::format("{} (stress {:.2f}) on {}", status.regime_label(), status.stress(), status.regime_date()));
    fact("jobs", std::format("{} running, {} queued{}", status.running_jobs(), status.queued_jobs(),
                             status.stalled_seconds() >= 60
                                 ? std::format("; none has advanced for {:.0f} s", status.stalled_seconds())
                                 : ""));
    print_portfolios(status);
  }
};

void print_track(const char* title, const v1::Track& track) {
  if (track.points().empty()) return;
  say(std::format("{}: {} decisions, from {} to {}.", title, track.decisions(), track.points(0).date(),
                  track.points().rbegin()->date()));
  Rows rows = {{"", "return", "a year", "volatility", "Sharpe", "drawdown"}};
  for (const auto& [name, one] :
       {std::pair("portfolio", &track.portfolio()), std::pair("1/N", &track.equal_weight())}) {
    rows.push_back({name, as_percent(one->total_return()), percent_if(one->has_annual_return(), one->annual_return()),
                    percent_if(one->has_volatility(), one->volatility()), fixed_if(one->has_sharpe(), one->sharpe()),
                    as_percent(one->max_drawdown())});
  }
  print_table(rows);
  if (track.has_forecast_volatility())
    say("The decisions forecast a volatility of " + as_percent(track.forecast_volatility()) + ".");
  for (const std::string& note : track.notes()) say("Note: " + note);
}

class Performance final : public Command {
  std::vector<Option> options() override {
    return {{"portfolio", request_.mutable_portfolio(), "Its name", kRequired}};
  }

  void run(const Globals& globals) override {
    const auto reply = Connection(globals).call(&v1::AllocationService::Stub::GetPerformance, request_);
    if (printed_as_json(globals, reply)) return;
    print_track("Live", reply.live());
    if (reply.has_live() && reply.has_simulated()) say("");
    print_track("Simulated (back-dated)", reply.simulated());
  }

  v1::GetPerformanceRequest request_;
};

}  // namespace

std::vector<Entry> status_commands() {
  return {entry<Status>("status", "Show the state of prices, models, jobs, the regime and the portfolios"),
          entry<Performance>("performance", "Show a named portfolio's return and risk beside 1/N's")};
}

}  // namespace ballast::cli

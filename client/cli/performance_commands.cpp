#include <format>

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"

namespace ballast::cli {
namespace {

void print_track(const char* title, const v1::Track& track) {
  if (track.points().empty()) return;
  print_line(std::format("{}: {} decisions, from {} to {}{}.", title, track.decisions(), track.points(0).date(),
                         track.points().rbegin()->date(), track.currency().empty() ? "" : ", in " + track.currency()));
  Rows rows = {{"", "return", "a year", "volatility", "Sharpe", "drawdown", "peak", "trough"}};
  for (const auto& [name, one] :
       {std::pair("portfolio", &track.portfolio()), std::pair("1/N", &track.equal_weight())}) {
    rows.push_back({name, as_percent(one->total_return()), percent_if(one->has_annual_return(), one->annual_return()),
                    percent_if(one->has_volatility(), one->volatility()), fixed_if(one->has_sharpe(), one->sharpe()),
                    as_percent(one->max_drawdown()), one->drawdown_peak_date(), one->drawdown_trough_date()});
  }
  print_table(rows);
  print_line("The drawdown is the worst fall from a peak, on daily prices.");
  if (track.has_forecast_volatility())
    print_line("The decisions forecast a volatility of " + as_percent(track.forecast_volatility()) + ".");
  print_notes(track.notes());
}

class Performance final : public Command {
  std::vector<Option> options() override {
    return {{"portfolio", request_.mutable_portfolio(), "Its name", kRequired}};
  }

  void run(const GlobalOptions& globals) override {
    const auto reply = Connection(globals).call(&v1::AllocationService::Stub::GetPerformance, request_);
    if (printed_as_json(globals, reply)) return;
    print_track("Live", reply.live());
    if (reply.has_live() && reply.has_simulated()) print_line("");
    print_track("Simulated (back-dated)", reply.simulated());
  }

  v1::GetPerformanceRequest request_;
};

}  // namespace

std::vector<CommandEntry> performance_commands() {
  return {entry<Performance>("performance", "Show a named portfolio's return and risk beside 1/N's")};
}

}  // namespace ballast::cli

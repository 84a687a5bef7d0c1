#include <csignal>
#include <fstream>
#include <iostream>

#include <sys/wait.h>
#include <unistd.h>

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "ballast/v1/market_data_service.grpc.pb.h"
#include "ballast/v1/model_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "client/cli/price_alerts.h"
#include "client/cli/price_simulation.h"
#include "client/files/output_file.h"
#include "client/stack/stack.h"
#include "core/base/date.h"
#include "core/base/errors.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

constexpr int kAssets = 10;
constexpr int kBacktestMonths = 60;
constexpr int kTrainingMonths = 72;  // Left for training before the backtest, where the history allows.
constexpr const char* kOrdersFile = "ballast-demo-orders.csv";
constexpr const char* kReportFile = "ballast-demo-report.html";

/// Shows a command and runs it. Returns whether it succeeded.
bool show_and_try(const std::vector<std::string>& arguments) {
  std::string shown;
  for (const std::string& argument : arguments) shown += " " + argument;
  std::cout << "\n$ ballast" << printable(shown) << '\n' << std::flush;
  return run_command(arguments) == 0;
}

void show_and_run(const std::vector<std::string>& arguments) {
  if (!show_and_try(arguments)) throw std::runtime_error("the demo stopped at that step");
}

struct DemoPortfolio {
  std::string assets;
  Date first;
  Date last;
};

/// Ten of the assets with the longest histories to the file's last date, and no quarantined price.
DemoPortfolio choose_portfolio(const Connection& connection) {
  const auto all = connection.list(&v1::MarketDataService::Stub::ListAssets, v1::ListAssetsRequest());
  std::string last;
  for (const v1::Asset& asset : all.assets()) last = std::max(last, asset.last_date());
  std::vector<const v1::Asset*> usable;
  for (const v1::Asset& asset : all.assets()) {
    if (asset.last_date() == last && std::ranges::none_of(asset.alerts(), is_quarantined)) usable.push_back(&asset);
  }
  if (usable.size() < 2)
    throw Refused("TOO_FEW_ASSETS", "the demo needs two or more assets with usable prices up to {}", last);
  std::ranges::stable_sort(usable, {}, [](const v1::Asset* asset) { return asset->first_date(); });
  const std::size_t count = std::min<std::size_t>(kAssets, usable.size());
  const std::string first = usable[count - 1]->first_date();
  std::erase_if(usable, [&](const v1::Asset* asset) { return asset->first_date() > first; });
  DemoPortfolio portfolio{{}, parse_date("first_date", first), parse_date("last_date", last)};
  for (std::size_t i = 0; i < count; ++i)
    portfolio.assets += (i == 0 ? "" : ",") + usable[i * usable.size() / count]->asset();
  return portfolio;
}

/// Decisions for the month ends before the last date, so that the portfolio has a history to show.
void make_past_decisions(const Connection& connection, const std::string& strategy, const DemoPortfolio& portfolio,
                         Date first) {
  v1::RebalanceRequest request;
  for (const std::string& asset : split(portfolio.assets, ',')) request.add_assets(asset);
  request.set_strategy(strategy);
  request.set_portfolio("demo");
  request.mutable_mandate()->set_cost_bps(10);
  std::cout << "\nMaking back-dated decisions for the portfolio `demo`, one a month from " << to_string(first) << ".\n";
  for (Date date = first; date < portfolio.last - Days(7); date = month_end(date, 1)) {
    request.set_as_of(to_string(date));
    try {
      connection.call(&v1::AllocationService::Stub::Rebalance, request);
    } catch (const CallFailed& failure) {
      print_line(std::format("None for {}: {}", request.as_of(), failure.what()));
    }
  }
}

void tour(const std::string& prices, const std::string& server) {
  show_and_run({"prices", "import", prices});
  const Connection connection({.server = server});
  const DemoPortfolio portfolio = choose_portfolio(connection);
  const std::string last = to_string(portfolio.last);
  const Date until =
      std::min(std::max(month_end(portfolio.last, -kBacktestMonths), month_end(portfolio.first, kTrainingMonths)),
               month_end(portfolio.last, -4));
  std::cout << "\nThis is a shortened schedule: 400 steps, where the default is 2,000.\n";
  if (!show_and_try({"train", "--until", to_string(until), "--set", "steps=400", "--promote", "--wait"}) &&
      connection.call(&v1::ModelService::Stub::ListModels, v1::ListModelsRequest()).models().empty())
    throw std::runtime_error("the demo stopped at that step");
  // Named by its id, so that the tour goes on, having said so, even if the gate turned the model down.
  const std::string strategy = "nsrdmm:model=1";
  show_and_run({"rebalance", "--strategy", strategy, "--assets", portfolio.assets, "--as-of", last, "--cash", "1000000",
                "--portfolio", "demo", "--orders", kOrdersFile});
  const auto decisions = connection.call(&v1::AllocationService::Stub::ListDecisions, v1::ListDecisionsRequest());
  show_and_run(
      {"benchmarks", "--assets", portfolio.assets, "--as-of", last, "--beside", decisions.decisions(0).decision_id()});
  make_past_decisions(connection, strategy, portfolio, until);
  show_and_run({"performance", "demo"});
  show_and_run({"backtest", "--strategy", strategy, "equal-risk", "min-variance", "--assets", portfolio.assets,
                "--from", to_string(until + Days(1)), "--to", last, "--report", kReportFile});
  std::cout << "\nThe orders are in " << kOrdersFile << " and the report is " << kReportFile << ".\n";
}

/// Runs `work` in a child process, and returns whether it succeeded. An interrupt ends the child, and not this
/// process, which then has things to stop.
bool run_in_child(const std::function<void()>& work, const sigset_t& awaited) {
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    sigprocmask(SIG_UNBLOCK, &awaited, nullptr);
    try {
      work();
      _exit(std::cout.flush() ? 0 : 1);
    } catch (const std::exception& error) {
      print_diagnostic(std::string("ballast: ") + error.what());
      _exit(1);
    }
  }
  int status = 1;
  for (int signal = 0; child > 0 && waitpid(child, &status, WNOHANG) == 0;) {
    if (sigwait(&awaited, &signal) == 0 && signal != SIGCHLD) kill(child, SIGTERM);
  }
  return status == 0;
}

class Demo final : public Command {
  std::vector<Option> options() override {
    return {{"prices", &prices_, "A file of daily prices; by default a simulated market"},
            {"--keep", &kept_home_, "Run in this new folder, and leave the stack running there"}};
  }

  void run(const GlobalOptions& /*globals*/) override {
    for (const char* output : {kOrdersFile, kReportFile}) {
      if (!prices_.empty() && files::is_same_file(output, prices_))
        throw InvalidInput("INVALID_ARGUMENT", "the demo would overwrite {}; give the prices another name", prices_);
    }
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGCHLD}) sigaddset(&awaited, signal);
    sigprocmask(SIG_BLOCK, &awaited, nullptr);
    std::string home = std::filesystem::temp_directory_path() / "ballast-demo-XXXXXX";
    if (!kept_home_.empty()) {
      home = std::filesystem::absolute(kept_home_);
      if (!std::filesystem::create_directories(home))
        throw InvalidInput("INVALID_ARGUMENT", "--keep names {}, which exists; name a new folder", home);
    } else if (mkdtemp(home.data()) == nullptr) {
      throw Unavailable("CANNOT_START", "cannot make the folder {}", home);
    }
    std::vector<std::string> names;
    for (char** entry = environ; *entry != nullptr; ++entry) names.emplace_back(*entry, std::strcspn(*entry, "="));
    for (const std::string& name : names) {
      if (name.starts_with("BALLAST_") && name != "BALLAST_DEVICE") unsetenv(name.c_str());
    }
    for (const char* name : {"BALLAST_LISTEN", "BALLAST_METRICS_LISTEN"}) setenv(name, "127.0.0.1:0", 1);
    setenv("BALLAST_HOME", home.c_str(), 1);
    const stack::Stack local(home);
    const bool succeeded = run_in_child(
        [&] {
          if (prices_.empty()) {
            print_line(
                "No file was given, so these prices are SIMULATED: two regimes, fat tails and clustered volatility.");
            prices_ = home + "/simulated.csv";
            std::ofstream file(prices_);
            write_simulated_prices(file);
          }
          show_and_run({"up"});
          tour(prices_, local.addresses().value_or(stack::Addresses()).server);
        },
        awaited);
    if (succeeded && !kept_home_.empty()) {
      print_line("The stack is still running. Set BALLAST_HOME to " + home +
                 " to use it, and stop it with `ballast down`.");
      return;
    }
    local.down();
    std::filesystem::remove_all(home);
    if (!succeeded) throw std::runtime_error("the demo did not finish; what it started has been stopped");
    print_line("The demo's database, server and trainer have been stopped and removed.");
  }

  std::string prices_;
  std::string kept_home_;
};

}  // namespace

std::vector<CommandEntry> demo_commands() {
  return {entry<Demo>("demo", "Import, train, rebalance and backtest, on a stack of its own")};
}

}  // namespace ballast::cli

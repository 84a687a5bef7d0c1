#include <csignal>
#include <fstream>
#include <iostream>

#include <sys/wait.h>
#include <unistd.h>

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "ballast/v1/market_data_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "client/stack/stack.h"
#include "core/base/errors.h"
#include "core/base/text.h"
#include "core/market/simulation.h"

namespace ballast::cli {
namespace {

constexpr int kAssets = 10;
constexpr int kBacktestMonths = 60;
constexpr int kTrainingMonths = 72;  // left before the backtest, where the history allows

void write_simulation(const market::SimulationOptions& options, std::ostream& out) {
  const market::Simulation simulation = market::simulate(options);
  out << "date";
  for (const auto& [name, series] : simulation.history.series()) out << ',' << name;
  for (std::size_t day = 0; day < simulation.dates.size(); ++day) {
    out << '\n' << to_string(simulation.dates[day]);
    for (const auto& [name, series] : simulation.history.series())
      out << std::format(",{:.7g}", series->rows()[day].adjusted);
  }
  out << '\n';
}

/// Shows a command and runs it.
void step(const std::vector<std::string>& arguments) {
  std::string shown;
  for (const std::string& argument : arguments) shown += " " + argument;
  std::cout << "\n$ ballast" << printable(shown) << '\n' << std::flush;
  if (run_command(arguments) != 0) throw std::runtime_error("the demo stopped at that step");
}

struct Choice {
  std::string assets;
  Date first;
  Date last;
};

/// Ten of the assets with the longest histories to the file's last date, and no held price.
Choice choose(const Connection& connection) {
  const auto all = connection.list(&v1::MarketDataService::Stub::ListAssets, v1::ListAssetsRequest());
  std::string last;
  for (const v1::Asset& asset : all.assets()) last = std::max(last, asset.last_date());
  std::vector<const v1::Asset*> sound;
  for (const v1::Asset& asset : all.assets()) {
    const bool held =
        std::ranges::any_of(asset.alerts(), [](const v1::PriceAlert& alert) { return alert.state() == "held"; });
    if (asset.last_date() == last && !held) sound.push_back(&asset);
  }
  if (sound.size() < 2)
    throw Refused("TOO_FEW_ASSETS", "the demo needs two or more assets with sound prices up to {}", last);
  std::ranges::stable_sort(sound, {}, [](const v1::Asset* asset) { return asset->first_date(); });
  const std::size_t count = std::min<std::size_t>(kAssets, sound.size());
  const std::string first = sound[count - 1]->first_date();
  std::erase_if(sound, [&](const v1::Asset* asset) { return asset->first_date() > first; });
  Choice choice{{}, parse_date("first_date", first), parse_date("last_date", last)};
  for (std::size_t i = 0; i < count; ++i)
    choice.assets += (i == 0 ? "" : ",") + sound[i * sound.size() / count]->asset();
  return choice;
}

/// Decisions for the month ends before the last date, so that the portfolio has a history to show.
void back_date(const Connection& connection, const std::string& strategy, const Choice& choice, Date first) {
  v1::RebalanceRequest request;
  for (const std::string& asset : split(choice.assets, ',')) request.add_assets(asset);
  request.set_strategy(strategy);
  request.set_portfolio("demo");
  request.mutable_mandate()->set_cost_bps(10);
  std::cout << "\nMaking back-dated decisions for the portfolio `demo`, one a month from " << to_string(first) << ".\n";
  for (Date date = first; date < choice.last - Days(7); date = month_end(date, 1)) {
    request.set_as_of(to_string(date));
    try {
      connection.call(&v1::AllocationService::Stub::Rebalance, request);
    } catch (const CallFailed& failure) {
      say(std::format("None for {}: {}", request.as_of(), failure.what()));
    }
  }
}

void tour(const std::string& prices, const std::string& server) {
  step({"prices", "import", prices});
  const Connection connection({.server = server});
  const Choice choice = choose(connection);
  const std::string last = to_string(choice.last);
  const Date until =
      std::min(std::max(month_end(choice.last, -kBacktestMonths), month_end(choice.first, kTrainingMonths)),
               month_end(choice.last, -4));
  std::cout << "\nThis is a shortened schedule: 400 steps, where the default is 2,000.\n";
  step({"train", "--until", to_string(until), "--set", "steps=400", "--promote", "--wait"});
  // Named by its id, so that the tour goes on, having said so, even if the gate turned the model down.
  const std::string strategy = "nsrdmm:model=1";
  step({"rebalance", "--strategy", strategy, "--assets", choice.assets, "--as-of", last, "--cash", "1000000",
        "--portfolio", "demo", "--orders", "ballast-demo-orders.csv"});
  const auto decisions = connection.call(&v1::AllocationService::Stub::ListDecisions, v1::ListDecisionsRequest());
  step({"benchmarks", "--assets", choice.assets, "--as-of", last, "--beside", decisions.decisions(0).decision_id()});
  back_date(connection, strategy, choice, until);
  step({"performance", "demo"});
  step({"backtest", "--strategy", strategy, "equal-risk", "min-variance", "--assets", choice.assets, "--from",
        to_string(until + Days(1)), "--to", last, "--report", "ballast-demo-report.html"});
  std::cout << "\nThe orders are in ballast-demo-orders.csv and the report is ballast-demo-report.html.\n";
}

/// Runs `work` in a child process, and returns whether it succeeded. An interrupt ends the child, and not this
/// process, which then has things to stop.
bool in_child(const std::function<void()>& work, const sigset_t& awaited) {
  std::cout.flush();
  const pid_t child = fork();
  if (child == 0) {
    sigprocmask(SIG_UNBLOCK, &awaited, nullptr);
    try {
      work();
      _exit(std::cout.flush() ? 0 : 1);
    } catch (const std::exception& error) {
      remark(std::string("ballast: ") + error.what());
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

  void run(const Globals& /*globals*/) override {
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
    const bool succeeded = in_child(
        [&] {
          if (prices_.empty()) {
            say("No file was given, so these prices are SIMULATED: two regimes, fat tails and clustered volatility.");
            prices_ = home + "/simulated.csv";
            std::ofstream file(prices_);
            write_simulation({}, file);
          }
          step({"up"});
          tour(prices_, local.addresses().value_or(stack::Addresses()).server);
        },
        awaited);
    if (succeeded && !kept_home_.empty()) {
      say("The stack is still running. Set BALLAST_HOME to " + home + " to use it, and stop it with `ballast down`.");
      return;
    }
    local.down();
    std::filesystem::remove_all(home);
    if (!succeeded) throw std::runtime_error("the demo did not finish; what it started has been stopped");
    say("The demo's database, server and trainer have been stopped and removed.");
  }

  std::string prices_;
  std::string kept_home_;
};

class Simulate final : public Command {
  std::vector<Option> options() override {
    return {{"--assets", &assets_, "How many; by default 40"},
            {"--years", &years_, "Ending with 2023; by default 20"},
            {"--seed", &seed_, "By default 1"}};
  }

  void run(const Globals& /*globals*/) override {
    const int assets = assets_.value_or(40);
    const int years = years_.value_or(20);
    if (assets < 1 || assets > 5000 || years < 1 || years > 40)
      throw InvalidInput("INVALID_ARGUMENT", "--assets must be from 1 to 5,000 and --years from 1 to 40");
    write_simulation({.assets = assets,
                      .years = years,
                      .first_year = 2024 - years,
                      .seed = static_cast<std::uint64_t>(seed_.value_or(1))},
                     std::cout);
  }

  std::optional<int> assets_, years_, seed_;
};

}  // namespace

std::vector<Entry> demo_commands() {
  return {entry<Simulate>("prices simulate", "Print the prices of a simulated market"),
          entry<Demo>("demo", "Import, train, rebalance and backtest, on a stack of its own")};
}

}  // namespace ballast::cli

#include "server/common/program.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>

#include <CLI/CLI.hpp>

#include "core/base/errors.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "server/common/build.h"
#include "server/common/log.h"

namespace ballast::server {

Shutdown::Shutdown() {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  waiter_ = std::thread([this, signals] {
    int received = 0;
    sigwait(&signals, &received);
    const std::scoped_lock lock(mutex_);
    source_.request_stop();
    changed_.notify_all();
  });
}

Shutdown::~Shutdown() {
  pthread_kill(waiter_.native_handle(), SIGINT);
  waiter_.join();
}

bool Shutdown::wait(std::chrono::milliseconds timeout) const {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, timeout, [this] { return requested(); });
}

void Environment::announce_ready(const std::string& text) const {
  if (ready_file.empty()) return;
  std::ofstream(ready_file + ".new") << text;
  std::filesystem::rename(ready_file + ".new", ready_file);
}

int run_program(int argc, char** argv, const std::string& description, std::vector<Option> options,
                const std::function<void(const Environment&)>& body) {
  const Shutdown shutdown;
  Environment environment{.shutdown = shutdown};
  std::string level = "info";
  options.push_back({"database-url", &environment.database_url,
                     "A libpq address. Prefer the variable: arguments are visible to other users"});
  std::string url_file;
  options.push_back({"database-url-file", &url_file, "Or a file that holds it"});
  options.push_back({"ready-file", &environment.ready_file, "Written once the program is ready"});
  CLI::App app(description);
  app.set_version_flag("--version", build_description());
  app.add_option("--log-level", level)
      ->check(CLI::IsMember({"debug", "info", "warning", "error"}))
      ->envname("BALLAST_LOG_LEVEL");
  for (const Option& option : options) {
    std::string variable = "BALLAST_" + option.name;
    std::ranges::transform(variable, variable.begin(),
                           [](char c) { return c == '-' ? '_' : static_cast<char>(std::toupper(c)); });
    CLI::Option* added =
        std::visit([&](auto* value) { return app.add_option("--" + option.name, *value, option.help); }, option.value);
    added->envname(variable)->capture_default_str();
    if (std::holds_alternative<int*>(option.value)) added->check(CLI::Range(option.least, option.most));
  }
  CLI11_PARSE(app, argc, argv);
  start_log(level);
  try {
    if (environment.database_url.empty() && !url_file.empty())
      environment.database_url = trim(read_file("the file that --database-url-file names", url_file));
    if (environment.database_url.empty()) {
      throw InvalidInput("NO_DATABASE", "set BALLAST_DATABASE_URL, or run `ballast up` for a private database");
    }
    body(environment);
    return 0;
  } catch (const std::exception& error) {
    log(Level::error, "failed", {{"message", error.what()}});
    return 1;
  }
}

}  // namespace ballast::server

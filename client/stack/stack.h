#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/stack/process.h"

namespace ballast::stack {

/// $BALLAST_HOME, or ~/.local/share/ballast.
[[nodiscard]] Path default_home();

struct Addresses {
  std::string server;
  std::string metrics;
};

/// How much of a stack to start; each includes those before it.
enum class Parts : std::uint8_t { database, server, trainer };

/// A server, a trainer and, unless BALLAST_DATABASE_URL names one, a private PostgreSQL, all under one folder.
class Stack {
 public:
  explicit Stack(const Path& home) : home_(std::filesystem::absolute(home)) {}

  /// Starts whatever is not running. If that fails, what it started is stopped again.
  void up(Parts parts) const;
  void down() const;

  /// Nothing if the server is not running.
  [[nodiscard]] std::optional<Addresses> addresses() const;
  /// The process of "postgres", "server" or "trainer", if it runs.
  [[nodiscard]] std::optional<Process> process(const std::string& name) const;
  [[nodiscard]] const Path& home() const { return home_; }
  /// An operator's token, which only this user can read.
  [[nodiscard]] Path token_file() const { return home_ / "run/token"; }

 private:
  [[nodiscard]] Process launch(const std::string& name, std::map<std::string, std::string> environment) const;
  [[nodiscard]] std::map<std::string, std::string> server_environment(const std::string& url) const;
  void wait_until_ready(const std::string& name, const Process& process) const;

  Path home_;
};

}  // namespace ballast::stack

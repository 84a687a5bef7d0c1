#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

namespace ballast::stack {

using Path = std::filesystem::path;

/// How to start a program.
struct Launch {
  std::vector<std::string> arguments;  ///< The first is the program's path.
  Path log;                            ///< Its output is added to this file.
  std::map<std::string, std::string> environment;
  std::function<bool()> prepare;  ///< Runs in the new process before the program, which is not started if it fails.
};

/// A process that may have been started by an earlier command. Its start time guards against a reused id.
class Process {
 public:
  /// Starts it in a session of its own. The caller must have no other threads.
  [[nodiscard]] static Process start(const Launch& launch);
  /// The process that `record` wrote to this file, if it still runs.
  [[nodiscard]] static std::optional<Process> find(const Path& file);

  void record(const Path& file) const;
  [[nodiscard]] pid_t id() const { return id_; }
  [[nodiscard]] bool running() const;
  /// For a process that this one started: waits, and returns whether it exited with 0.
  [[nodiscard]] bool succeeds() const;
  /// Sends `signal`, and SIGKILL if it still runs after `timeout`.
  void stop(int signal, std::chrono::seconds timeout) const;

 private:
  Process(pid_t id, std::string started) : id_(id), started_(std::move(started)) {}

  pid_t id_;
  std::string started_;
};

/// Waits until `condition` is true, and returns false if it still is not after `timeout`.
bool wait_until(const std::function<bool()>& condition, std::chrono::seconds timeout);

/// The lines of a small file; none if it does not exist.
[[nodiscard]] std::vector<std::string> read_lines(const Path& file);

}  // namespace ballast::stack

#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <variant>
#include <vector>

namespace ballast::server {

/// An option of a program. It can also be set by the variable BALLAST_ and its name in capitals.
struct Option {
  std::string name;
  std::variant<std::string*, int*> value;  ///< It starts out as the default.
  std::string help;
  int least = 0;
  int most = 1'000'000;
};

/// Turns SIGTERM and SIGINT into something to wait for.
class Shutdown {
 public:
  /// Blocks the two signals, so it must be made before any other thread.
  Shutdown();
  Shutdown(const Shutdown&) = delete;
  Shutdown& operator=(const Shutdown&) = delete;
  ~Shutdown();

  [[nodiscard]] bool requested() const { return source_.stop_requested(); }
  [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

  /// Returns `requested()`, as soon as it is true or after `timeout`.
  bool wait(std::chrono::milliseconds timeout) const;

 private:
  std::stop_source source_;
  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  std::thread waiter_;
};

/// What both programs are given.
struct Environment {
  std::string database_url;
  std::string ready_file;
  const Shutdown& shutdown;

  /// Writes `text` to the ready file, if one was asked for. A reader never sees it half written.
  void announce_ready(const std::string& text) const;
};

/// Reads the options, starts the log and runs `body`. Returns the process's exit code.
int run_program(int argc, char** argv, const std::string& description, std::vector<Option> options,
                const std::function<void(const Environment&)>& body);

}  // namespace ballast::server

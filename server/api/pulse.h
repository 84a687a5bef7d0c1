#pragma once

#include <atomic>
#include <functional>
#include <thread>

#include "core/store/database.h"
#include "server/common/program.h"

namespace ballast::server {

/// Asks the database four times a second whether it is there, on a connection and a thread of its own, so that one
/// which hangs is noticed too.
class Pulse {
 public:
  Pulse(const std::string& database_url, const Shutdown& shutdown);

  [[nodiscard]] bool up() const { return answered_ && !hanging(); }
  /// Whether a question has gone unanswered for seconds. A call that asked now would only hang as well.
  [[nodiscard]] bool hanging() const;

 private:
  void listen(const std::stop_token& stop, const Shutdown& shutdown);

  store::Database database_;
  std::atomic<bool> answered_ = true;
  // Counted in ticks that this process saw, so that its own pause does not pass for the database's.
  std::atomic<int> silent_ticks_ = 0;
  std::jthread listener_;
  std::jthread ticker_;
};

}  // namespace ballast::server

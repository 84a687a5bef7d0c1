#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "core/store/database.h"
#include "server/common/program.h"

namespace ballast::server {

/// Probes the database four times a second. It has a connection and a thread of its own, so that it does not wait
/// behind calls, and so that a database which hangs is noticed too.
class DatabaseMonitor {
 public:
  DatabaseMonitor(const std::string& database_url, const Shutdown& shutdown);

  [[nodiscard]] bool up() const { return answered_ && !hanging(); }

  /// Whether a probe has gone unanswered for five seconds. A call that used the database now would hang as well.
  [[nodiscard]] bool hanging() const;

 private:
  void probe();

  store::Database connection_;
  std::atomic<bool> answered_ = true;
  // Time is counted in ticks that this process has seen, so that a pause of its own is not blamed on the database.
  std::atomic<int> unanswered_ticks_ = 0;
  std::jthread prober_;
  std::jthread ticker_;
};

}  // namespace ballast::server

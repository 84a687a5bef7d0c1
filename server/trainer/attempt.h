#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "core/store/jobs.h"
#include "server/common/program.h"

namespace ballast::server {

/// A trainer's hold on one job. One background thread keeps the lease alive and another makes the job's writes, in
/// order, so that the work itself never waits for the database.
class Attempt {
 public:
  using Write = std::function<void(store::Session&)>;

  Attempt(store::Database& database, const store::Lease& lease, const Shutdown& shutdown);
  Attempt(const Attempt&) = delete;
  Attempt& operator=(const Attempt&) = delete;
  /// Drops the writes that are still waiting.
  ~Attempt() = default;

  [[nodiscard]] const store::Lease& lease() const { return lease_; }

  /// Notes how far the work is. From any thread. Throws if the work should stop: Interrupted if the lease is lost or
  /// the program is stopping, or whatever made a write fail.
  void report(std::string_view stage, std::int64_t done, std::int64_t total);

  /// Queues a fenced write, and waits only if many are queued already.
  void write_later(Write write);

  /// Waits for the queued writes, and then makes this one.
  void write(const Write& write);

 private:
  void beat(const std::stop_token& stop);
  void drain(const std::stop_token& stop);
  void fail();

  store::Database& database_;
  store::Lease lease_;
  const Shutdown& shutdown_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  store::Progress progress_;
  std::deque<Write> writes_;  // the first stays here while it is being made
  std::exception_ptr failure_;
  std::jthread heart_;
  std::jthread writer_;
};

}  // namespace ballast::server

#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "core/service/trainer/context.h"
#include "core/store/jobs.h"

namespace ballast::service {

/// One attempt at a claimed job. One background thread renews the lease and another makes the job's writes in order,
/// so that the work itself never waits for the database. Writes that are still queued at destruction are dropped.
class Attempt {
 public:
  using Write = std::function<void(store::Session&)>;

  Attempt(const TrainerContext& context, const store::Lease& lease);

  [[nodiscard]] const store::Lease& lease() const { return lease_; }

  /// Notes how far the work is, and may be called from any thread. Throws if the work should stop: Interrupted if the
  /// lease is lost or the program is stopping, or whatever made a write fail.
  void report(std::string_view stage, std::int64_t done, std::int64_t total);

  /// Queues a fenced write. It waits only if many are queued already.
  void write_later(Write write);

  /// Waits for the queued writes, and then makes this one.
  void write(const Write& write);

 private:
  void renew_lease(const std::stop_token& stop);
  void write_queued(const std::stop_token& stop);
  /// Keeps the exception in flight, for the working thread to throw.
  void record_failure();

  const TrainerContext& context_;
  store::Lease lease_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  store::Progress progress_;
  std::deque<Write> writes_;  // The first stays here while it is being made.
  std::exception_ptr failure_;
  std::jthread heartbeat_;
  std::jthread writer_;
};

}  // namespace ballast::service

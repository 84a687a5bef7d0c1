#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>

namespace ballast::store {

/// A connection in use, which the functions of this folder take. It is defined in session.h, with libpqxx.
class Session;

using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// A pool of connections to one PostgreSQL database. It may be used from any thread.
///
/// Work is run again if its connection turns out to have died in the pool, so it must do nothing but return its
/// result. Failures of the database are thrown as Unavailable.
class Database {
 public:
  /// Connects, and applies the migrations that the database lacks. Throws Refused if it is newer than this build.
  Database(std::string url, int most_connections);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// Each statement on its own.
  template <class Work>
  auto read(const Work& work) {
    return result_of(false, work);
  }

  /// One transaction, committed if `work` returns.
  template <class Work>
  auto write(const Work& work) {
    return result_of(true, work);
  }

 private:
  template <class Work>
  auto result_of(bool transaction, const Work& work) {
    using Result = std::invoke_result_t<Work, Session&>;
    if constexpr (std::is_void_v<Result>) {
      run(transaction, work);
    } else {
      Result result{};
      run(transaction, [&](Session& session) { result = work(session); });
      return result;
    }
  }

  void run(bool transaction, const std::function<void(Session&)>& work);

  class Pool;
  std::unique_ptr<Pool> pool_;
};

/// Wakes a trainer when a job is queued.
class QueueListener {
 public:
  explicit QueueListener(std::string url);
  QueueListener(const QueueListener&) = delete;
  QueueListener& operator=(const QueueListener&) = delete;
  ~QueueListener();

  /// Returns on a notification, after `patience`, or at once when it has only just begun to listen.
  void wait(std::chrono::milliseconds patience);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// One page of a list that runs from the newest entry back.
struct Page {
  std::int64_t before = INT64_MAX;
  int size = 100;
};

}  // namespace ballast::store

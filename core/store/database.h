#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <type_traits>

namespace ballast::store {

/// A connection in use, which the functions of this folder take. It is defined in session.h, with libpqxx.
class Session;

using Timestamp = std::chrono::sys_time<std::chrono::microseconds>;

/// A pool of connections to one PostgreSQL database. It may be used from any thread.
///
/// If a connection turns out to have died in the pool, its work is run again on a new one, so the work must be safe to
/// repeat. A database that is away or busy is reported as Unavailable, and a statement that it refuses as
/// InternalError.
class Database {
 public:
  /// Connections are opened as they are needed. A program calls `migrate` before any other use.
  Database(std::string url, int most_connections);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// Runs `work` outside a transaction: each statement commits on its own, and sees what was committed before it.
  template <class Work>
  auto autocommit(const Work& work) {
    return result_of(false, work);
  }

  /// Runs `work` in one transaction, which commits if `work` returns and the call has not been cancelled.
  template <class Work>
  auto transaction(const Work& work) {
    return result_of(true, work);
  }

 private:
  template <class Work>
  auto result_of(bool in_transaction, const Work& work) {
    using Result = std::invoke_result_t<Work, Session&>;
    if constexpr (std::is_void_v<Result>) {
      run(in_transaction, work);
    } else {
      Result result{};
      run(in_transaction, [&](Session& session) { result = work(session); });
      return result;
    }
  }

  void run(bool in_transaction, const std::function<void(Session&)>& work);

  class Pool;
  std::unique_ptr<Pool> pool_;
};

/// One page of a list that runs from the newest entry back: up to `size` entries whose keys are below `before`.
struct Page {
  std::int64_t before = INT64_MAX;
  int size = 100;
};

}  // namespace ballast::store

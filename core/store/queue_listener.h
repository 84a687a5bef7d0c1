#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace ballast::store {

/// Wakes a trainer when a job is queued. It has a connection of its own, and is for one thread.
class QueueListener {
 public:
  explicit QueueListener(std::string url);
  QueueListener(const QueueListener&) = delete;
  QueueListener& operator=(const QueueListener&) = delete;
  ~QueueListener();

  /// Returns on a notification or after `timeout`. If it has only just begun to listen it returns at once, since a job
  /// may have been queued before that.
  void wait(std::chrono::milliseconds timeout);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ballast::store

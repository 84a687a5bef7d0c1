#include "core/store/queue_listener.h"

#include <optional>
#include <thread>

#include "core/store/session.h"

namespace ballast::store {

struct QueueListener::State {
  std::string url;
  std::optional<pqxx::connection> connection;
};

QueueListener::QueueListener(std::string url) : state_(std::make_unique<State>(std::move(url))) {}

QueueListener::~QueueListener() = default;

void QueueListener::wait(std::chrono::milliseconds timeout) {
  try {
    if (state_->connection) {
      state_->connection->await_notification(timeout.count() / 1000, timeout.count() % 1000 * 1000);
    } else {
      state_->connection.emplace(connect(state_->url)).listen("ballast_jobs", [](const pqxx::notification&) {});
    }
  } catch (const pqxx::failure&) {  // The caller polls the queue too, and so reports a database that is away.
    state_->connection.reset();
    std::this_thread::sleep_for(timeout);
  }
}

}  // namespace ballast::store

#include "core/service/trainer/attempt.h"

#include "core/base/errors.h"

namespace ballast::service {
namespace {

constexpr std::size_t kMostQueuedWrites = 32;

}  // namespace

Attempt::Attempt(const TrainerContext& context, const store::Lease& lease)
    : context_(context),
      lease_(lease),
      heartbeat_([this](const std::stop_token& stop) { renew_lease(stop); }),
      writer_([this](const std::stop_token& stop) { write_queued(stop); }) {}

void Attempt::report(std::string_view stage, std::int64_t done, std::int64_t total) {
  if (context_.shutdown.stop_requested()) throw Interrupted("SHUTTING_DOWN", "the trainer is stopping");
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  progress_.stage = stage;
  progress_.done = done;
  progress_.total = total;
}

void Attempt::write_later(Write write) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || writes_.size() < kMostQueuedWrites; });
  if (failure_) std::rethrow_exception(failure_);
  writes_.push_back(std::move(write));
  changed_.notify_all();
}

void Attempt::write(const Write& write) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || writes_.empty(); });
  if (failure_) std::rethrow_exception(failure_);
  const store::Progress progress = progress_;
  lock.unlock();
  store::heartbeat(context_.database, lease_, progress);
  store::write_fenced(context_.database, lease_, write);
}

void Attempt::record_failure() {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  changed_.notify_all();
}

void Attempt::renew_lease(const std::stop_token& stop) {
  // A heartbeat also carries the progress, so it is sent at least four times a second whatever the lease.
  const auto pause = std::min(lease_.length / 4, std::chrono::milliseconds(250));
  while (true) {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) return;
    const store::Progress progress = progress_;
    lock.unlock();
    try {
      store::heartbeat(context_.database, lease_, progress);
    } catch (const Unavailable&) {  // The database may be back before the lease expires.
      continue;
    } catch (...) {
      record_failure();
      return;
    }
  }
}

void Attempt::write_queued(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !writes_.empty(); }) || stop.stop_requested()) return;
    const Write write = std::move(writes_.front());
    lock.unlock();
    try {
      store::write_fenced(context_.database, lease_, write);
    } catch (...) {
      record_failure();
      return;
    }
    lock.lock();
    writes_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace ballast::service

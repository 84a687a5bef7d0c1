#include "server/trainer/attempt.h"

#include "core/base/errors.h"

namespace ballast::server {
namespace {

constexpr std::size_t kMostWaiting = 32;

}  // namespace

Attempt::Attempt(store::Database& database, const store::Lease& lease, const Shutdown& shutdown)
    : database_(database),
      lease_(lease),
      shutdown_(shutdown),
      heart_([this](const std::stop_token& stop) { beat(stop); }),
      writer_([this](const std::stop_token& stop) { drain(stop); }) {}

void Attempt::report(std::string_view stage, std::int64_t done, std::int64_t total) {
  if (shutdown_.requested()) throw Interrupted("SHUTTING_DOWN", "the trainer is stopping");
  const std::scoped_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  progress_.stage = stage;
  progress_.done = done;
  progress_.total = total;
}

void Attempt::write_later(Write write) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || writes_.size() < kMostWaiting; });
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
  store::heartbeat(database_, lease_, progress);
  store::write_fenced(database_, lease_, write);
}

void Attempt::fail() {
  const std::scoped_lock lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  changed_.notify_all();
}

void Attempt::beat(const std::stop_token& stop) {
  const auto pause = std::min(lease_.length / 4, std::chrono::milliseconds(250));
  while (true) {
    std::unique_lock lock(mutex_);
    if (changed_.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) return;
    const store::Progress progress = progress_;
    lock.unlock();
    try {
      store::heartbeat(database_, lease_, progress);
    } catch (const Unavailable&) {  // the database may be back before the lease runs out
      continue;
    } catch (...) {
      fail();
      return;
    }
  }
}

void Attempt::drain(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait(lock, stop, [&] { return !writes_.empty(); }) || stop.stop_requested()) return;
    const Write write = std::move(writes_.front());
    lock.unlock();
    try {
      store::write_fenced(database_, lease_, write);
    } catch (...) {
      fail();
      return;
    }
    lock.lock();
    writes_.pop_front();
    changed_.notify_all();
  }
}

}  // namespace ballast::server

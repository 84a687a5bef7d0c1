#pragma once

#include <atomic>
#include <cstdint>
#include <utility>

namespace ballast::service {

/// A limit on what the calls in progress may use between them, such as memory. It may be used from any thread.
class Quota {
 public:
  /// `unit` names what is counted in messages, and must be a string literal.
  Quota(const char* unit, std::int64_t limit) : unit_(unit), limit_(limit) {}

  /// A part of the quota, which is given back when the reservation is destroyed.
  class Reservation {
   public:
    Reservation(Quota& quota, double amount);
    Reservation(Reservation&& other) noexcept : quota_(other.quota_), amount_(std::exchange(other.amount_, 0)) {}
    ~Reservation() { quota_.used_ -= amount_; }

    /// Raises the reservation to `amount`, rounded up. It never waits, and throws TooLarge if that much is not free.
    void grow_to(double amount);

   private:
    Quota& quota_;
    std::int64_t amount_ = 0;
  };

  /// Throws as `Reservation::grow_to` does.
  [[nodiscard]] Reservation reserve(double amount) { return {*this, amount}; }
  [[nodiscard]] std::int64_t used() const { return used_; }

 private:
  const char* unit_;
  std::int64_t limit_;
  std::atomic<std::int64_t> used_ = 0;
};

}  // namespace ballast::service

#pragma once

#include <atomic>
#include <cstdint>

namespace ballast::server {

/// Something of which the calls in progress may have only so much between them. For any thread.
class Budget {
 public:
  /// `what` names it in messages, and must be a string literal.
  Budget(const char* what, double limit) : what_(what), limit_(static_cast<std::int64_t>(limit)) {}

  /// A part of the budget, held until it is destroyed.
  class Share {
   public:
    Share(Budget& budget, double amount);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share() { budget_.used_ -= amount_; }

    /// Raises it to `amount`. Throws TooLarge at once, and never waits, if that much is not free.
    void grow_to(double amount);

   private:
    Budget& budget_;
    std::int64_t amount_ = 0;
  };

  [[nodiscard]] Share take(double amount) { return {*this, amount}; }
  [[nodiscard]] double used() const { return static_cast<double>(used_); }

 private:
  const char* what_;
  std::int64_t limit_;
  std::atomic<std::int64_t> used_ = 0;
};

}  // namespace ballast::server

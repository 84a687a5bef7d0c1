#pragma once

#include <atomic>
#include <csignal>
#include <stdexcept>
#include <stop_token>
#include <thread>

namespace ballast::cli {

/// Ends a command that has tidied up after Ctrl-C. The program prints the message and then dies of the signal, so that
/// a shell's loop stops too.
struct InterruptedByUser : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// While one exists, the first Ctrl-C requests a stop, and only a second ends the program. It must be made before any
/// other thread, since those inherit the signal mask. If the program was started with SIGINT ignored, it stays so.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  [[nodiscard]] std::stop_token token() const { return requested_.get_token(); }

 private:
  void wait_for_signals();

  sigset_t interrupt_{}, previous_mask_{};
  std::stop_source requested_;
  std::atomic<bool> is_over_ = false;
  std::jthread waiter_;
};

/// Dies of SIGINT, as if it had never been caught.
[[noreturn]] void die_of_interrupt();

}  // namespace ballast::cli

#include "client/cli/interruption.h"

#include <cstdlib>
#include <tuple>

namespace ballast::cli {

Interruption::Interruption() {
  sigemptyset(&interrupt_);
  sigaddset(&interrupt_, SIGINT);
  struct sigaction current{};
  sigaction(SIGINT, nullptr, &current);
  if (current.sa_handler == SIG_IGN) return;
  pthread_sigmask(SIG_BLOCK, &interrupt_, &previous_mask_);
  waiter_ = std::jthread([this] { wait_for_signals(); });
}

Interruption::~Interruption() {
  if (!waiter_.joinable()) return;
  is_over_ = true;
  pthread_kill(waiter_.native_handle(), SIGINT);
  waiter_.join();
  pthread_sigmask(SIG_SETMASK, &previous_mask_, nullptr);
}

void Interruption::wait_for_signals() {
  for (int signal = 0; sigwait(&interrupt_, &signal) == 0 && !is_over_;) {
    if (!requested_.request_stop()) die_of_interrupt();
  }
}

void die_of_interrupt() {
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::ignore = std::raise(SIGINT);
  std::_Exit(128 + SIGINT);  // The first process of a container is immune to the signal.
}

}  // namespace ballast::cli

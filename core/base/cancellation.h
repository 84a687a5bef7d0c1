#pragma once

#include <functional>

namespace ballast {

/// Throws if the work should stop. It may be called from any thread.
using CancellationCheck = std::function<void()>;

/// While it lives, `check_cancellation` runs `check` in this thread and in the helpers of its `parallel_for`s. The
/// check travels with the thread so that the numerical code need not pass it along; it can never change a result.
class CancellationScope {
 public:
  explicit CancellationScope(const CancellationCheck* check);
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;
  ~CancellationScope();

  [[nodiscard]] static const CancellationCheck* current();

 private:
  const CancellationCheck* outer_;
};

/// Long loops call this now and then.
void check_cancellation();

}  // namespace ballast

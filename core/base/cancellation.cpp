#include "core/base/cancellation.h"

#include <utility>

namespace ballast {
namespace {

thread_local const CancellationCheck* innermost = nullptr;

}  // namespace

CancellationScope::CancellationScope(const CancellationCheck* check) : outer_(std::exchange(innermost, check)) {}

CancellationScope::~CancellationScope() {
  innermost = outer_;
}

const CancellationCheck* CancellationScope::current() {
  return innermost;
}

void check_cancellation() {
  if (innermost != nullptr) (*innermost)();
}

}  // namespace ballast

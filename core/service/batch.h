#pragma once

#include <functional>
#include <string>

#include "core/service/decisions.h"
#include "core/service/failure.h"

namespace ballast::service {

/// Many accounts in one call. Each account is read when its turn comes and reported as soon as it is decided, so only a
/// few are in memory at once. The functions are called from several threads, each time for a different account.
struct Batch {
  std::string request_id;
  std::size_t accounts = 0;
  /// An account that has no request id of its own takes `default_request_id`, which may be empty too.
  std::function<DecisionCall(std::size_t account, const std::string& default_request_id)> read;
  std::function<void(std::size_t account, const DecisionReply& reply)> on_decision;
  std::function<void(std::size_t account, const Failure& failure)> on_failure;
};

/// Throws TooLarge if a batch may not have so many accounts.
void check_batch_size(std::size_t accounts);

/// Decides and records each account on its own, so that one bad account does not fail the rest. Throws Cancelled if the
/// call is cancelled, and what `check_batch_size` throws.
void decide_batch(const Context& context, const Batch& batch);

}  // namespace ballast::service

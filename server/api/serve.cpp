#include "server/api/serve.h"

#include <atomic>
#include <chrono>

#include "core/base/cancellation.h"
#include "google/rpc/status.pb.h"
#include "server/api/access.h"
#include "server/common/convert.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

/// Asking gRPC whether a call is cancelled polls its sockets, and threads that ask at once wait for each other.
constexpr std::chrono::milliseconds kPollInterval{5};

grpc::Status to_status(const v1::Failure& failure) {
  google::rpc::ErrorInfo info;
  info.set_reason(failure.reason());
  info.set_domain("ballast");
  *info.mutable_metadata() = failure.fields();
  google::rpc::Status details;
  details.set_code(failure.code());
  details.set_message(failure.message());
  std::ignore = details.add_details()->PackFrom(info);
  return {static_cast<grpc::StatusCode>(failure.code()), failure.message(), details.SerializeAsString()};
}

}  // namespace

grpc::Status serve(const Backend& backend, const grpc::ServerContext& rpc, const char* method,
                   const std::function<void(Caller)>& handler) {
  const auto start = std::chrono::steady_clock::now();
  v1::Failure failure;
  std::string caller;
  try {
    const service::Quota::Reservation slot = backend.calls.reserve(1);
    caller = authorise(backend, rpc.client_metadata(), method);
    std::atomic<std::chrono::steady_clock::time_point> next_poll = start;
    std::atomic<bool> gave_up = false;
    const CancellationCheck check = [&] {
      if (const auto now = std::chrono::steady_clock::now(); now >= next_poll.load()) {
        next_poll = now + kPollInterval;
        if (rpc.IsCancelled()) gave_up = true;
      }
      if (gave_up || std::chrono::system_clock::now() > rpc.deadline())
        throw Cancelled("CANCELLED", "the caller gave up, or its deadline passed");
    };
    const CancellationScope scope(&check);
    handler(caller);
  } catch (const std::exception& error) {
    failure = to_message(service::to_failure(error));
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  backend.metrics.count_call(method, failure.code(), elapsed.count());
  if (failure.code() == grpc::OK) {
    log(Level::info, "call", {{"method", method}, {"caller", caller}, {"seconds", elapsed.count()}});
    return grpc::Status::OK;
  }
  const bool is_server_fault =
      failure.code() == grpc::INTERNAL || failure.code() == grpc::DATA_LOSS || failure.code() == grpc::UNAVAILABLE;
  log(is_server_fault ? Level::error : Level::info, "call",
      {{"method", method},
       {"caller", caller},
       {"seconds", elapsed.count()},
       {"reason", failure.reason()},
       {"message", failure.message()}});
  return to_status(failure);
}

}  // namespace ballast::server

#include "server/api/service.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include "core/base/cancellation.h"
#include "core/base/text.h"
#include "google/rpc/status.pb.h"
#include "server/api/access.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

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

std::string_view value_of(const std::multimap<grpc::string_ref, grpc::string_ref>& metadata, const char* key) {
  const auto found = metadata.find(key);
  return found == metadata.end() ? "" : std::string_view(found->second.data(), found->second.size());
}

grpc::Status serve(const Backend& backend, const grpc::ServerContext& context, const char* method,
                   const std::function<void(Caller)>& handler) {
  const auto start = std::chrono::steady_clock::now();
  v1::Failure failure;
  std::string caller;
  try {
    const Budget::Share place = backend.calls.take(1);
    if (backend.pulse.hanging())
      throw Unavailable("DATABASE_UNAVAILABLE", "the database does not answer; retry with the same request_id");
    caller = authorise(backend.database, value_of(context.client_metadata(), "authorization"), method);
    const CancellationCheck check = [&] {
      if (std::chrono::system_clock::now() > context.deadline() || context.IsCancelled())
        throw Cancelled("CANCELLED", "the caller gave up, or its deadline passed");
    };
    const CancellationScope scope(&check);
    handler(caller);
  } catch (const std::exception& error) {
    failure = to_failure(error);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  backend.metrics.count_call(method, failure.code(), elapsed.count());
  if (failure.code() == grpc::OK) {
    log(Level::info, "call", {{"method", method}, {"caller", caller}, {"seconds", elapsed.count()}});
    return grpc::Status::OK;
  }
  const bool ours =
      failure.code() == grpc::INTERNAL || failure.code() == grpc::DATA_LOSS || failure.code() == grpc::UNAVAILABLE;
  log(ours ? Level::error : Level::info, "call",
      {{"method", method},
       {"caller", caller},
       {"seconds", elapsed.count()},
       {"reason", failure.reason()},
       {"message", failure.message()}});
  return to_status(failure);
}

std::uint64_t fingerprint(const google::protobuf::MessageLite& message) {
  std::string bytes(message.GetTypeName());
  {
    google::protobuf::io::StringOutputStream stream(&bytes);
    google::protobuf::io::CodedOutputStream coded(&stream);
    coded.SetSerializationDeterministic(true);  // maps in the order of their keys
    std::ignore = message.SerializeToCodedStream(&coded);
  }
  return checksum(bytes);
}

store::Call make_call(std::string caller, const std::string& request_id, const google::protobuf::MessageLite& request) {
  if (request_id.empty()) return {.caller = std::move(caller)};
  check_name("request_id", request_id);
  return {std::move(caller), request_id, fingerprint(request)};
}

int page_size(int asked) {
  if (asked < 0) throw InvalidInput("INVALID_ARGUMENT", "page_size is {}; it must not be negative", asked);
  return asked == 0 ? 100 : std::min(asked, 1000);
}

store::Page page_of(int size, const std::string& token) {
  return {token.empty() ? store::Page().before : parse_id("page_token", token), page_size(size)};
}

}  // namespace ballast::server

#pragma once

#include <functional>
#include <memory>
#include <string>

#include <google/protobuf/message_lite.h>
#include <grpcpp/impl/service_type.h>
#include <grpcpp/server_context.h>

#include "core/store/requests.h"
#include "server/api/backend.h"
#include "server/common/convert.h"

namespace ballast::server {

/// Empty if the call has no such metadata.
[[nodiscard]] std::string_view value_of(const std::multimap<grpc::string_ref, grpc::string_ref>& metadata,
                                        const char* key);

/// The name of the token that made a call.
using Caller = const std::string&;

/// Every call goes through here. It checks the limits and the token, runs the handler until the caller gives up, times
/// and logs it, and turns what it throws into a status.
grpc::Status serve(const Backend& backend, const grpc::ServerContext& context, const char* method,
                   const std::function<void(Caller)>& handler);

/// Runs `write` in a transaction, unless the call has been answered before.
template <class Reply>
Reply write_once(const Backend& backend, const store::Call& call, const std::function<Reply(store::Session&)>& write) {
  return parse<Reply>(backend.database.write([&](store::Session& session) {
    return store::answer_once(session, call, [&] { return write(session).SerializeAsString(); });
  }));
}

/// A checksum of the message's type and contents.
[[nodiscard]] std::uint64_t fingerprint(const google::protobuf::MessageLite& message);

[[nodiscard]] store::Call make_call(std::string caller, const std::string& request_id,
                                    const google::protobuf::MessageLite& request);

/// Identifies a call whose request has a `request_id`.
template <class Request>
[[nodiscard]] store::Call identify(Caller caller, const Request& request) {
  return make_call(caller, request.request_id(), request);
}

[[nodiscard]] int page_size(int asked);
[[nodiscard]] store::Page page_of(int size, const std::string& token);

/// Points the reply to the next page if this one was full. `last` is the key of its last entry.
template <class Reply>
void continue_after(const store::Page& page, std::size_t entries, std::int64_t last, Reply& reply) {
  if (entries == static_cast<std::size_t>(page.size)) reply.set_next_page_token(std::to_string(last));
}

[[nodiscard]] std::unique_ptr<grpc::Service> allocation_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> job_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> model_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> market_data_service(const Backend& backend);
[[nodiscard]] std::unique_ptr<grpc::Service> operations_service(const Backend& backend);

/// A stored model's message, without its losses and promotions.
[[nodiscard]] v1::Model to_message(const store::Model& model);

}  // namespace ballast::server

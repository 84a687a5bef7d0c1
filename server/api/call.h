#pragma once

#include <cstdint>
#include <string>

#include <google/protobuf/message_lite.h>

#include "core/store/requests.h"

namespace ballast::server {

/// A checksum of the message's type and contents. It is stored with each request id, so it must never change: a retry
/// would no longer match a call that an earlier release answered.
[[nodiscard]] std::uint64_t fingerprint(const google::protobuf::MessageLite& message);

/// Identifies a call whose request has a `request_id` field.
template <class Request>
[[nodiscard]] store::Call identify(const std::string& caller, const Request& request) {
  return {caller, request.request_id(), request.request_id().empty() ? 0 : fingerprint(request)};
}

/// Takes a further message of a stream into the call's fingerprint.
void extend(store::Call& call, const google::protobuf::MessageLite& message);

}  // namespace ballast::server

#pragma once

#include <map>
#include <string>
#include <string_view>

#include <grpcpp/support/string_ref.h>

#include "server/api/backend.h"

namespace ballast::server {

using Metadata = std::multimap<grpc::string_ref, grpc::string_ref>;

/// Empty if the call has no such metadata.
[[nodiscard]] std::string_view value_of(const Metadata& metadata, const char* key);

/// The name of the caller. Throws Unauthenticated, Forbidden if its role may not call `method`, or Unavailable.
[[nodiscard]] std::string authorise(const Backend& backend, const Metadata& metadata, std::string_view method);

/// A first check, for use before a call's message is read. It throws as `authorise` does unless the token is valid, or
/// was at its last call. A returning caller therefore costs one look-up in the database, the one in `authorise`.
void require_known_caller(const Backend& backend, const Metadata& metadata);

}  // namespace ballast::server

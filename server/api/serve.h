#pragma once

#include <functional>
#include <string>

#include <grpcpp/server_context.h>

#include "server/api/backend.h"

namespace ballast::server {

/// The name of the token that made a call.
using Caller = const std::string&;

/// Every call goes through here. It checks the limit on calls and the token, runs the handler until the caller gives
/// up, times and logs it, and turns what it throws into a status.
grpc::Status serve(const Backend& backend, const grpc::ServerContext& rpc, const char* method,
                   const std::function<void(Caller)>& handler);

}  // namespace ballast::server

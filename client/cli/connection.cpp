#include "client/cli/connection.h"

#include <algorithm>

#include <grpcpp/create_channel.h>
#include <pwd.h>
#include <unistd.h>

#include "client/stack/stack.h"
#include "core/base/errors.h"
#include "google/rpc/status.pb.h"

namespace ballast::cli {

Connection::Connection(const Globals& globals) : address_(globals.server) {
  if (address_.empty()) {
    const stack::Stack local(stack::default_home());
    const auto addresses = local.addresses();
    if (!addresses) {
      throw Unavailable("NO_SERVER",
                        "the server is not running (under {}); start it with `ballast up`, or name one with --server",
                        local.home().string());
    }
    address_ = addresses->server;
  }
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // which would keep a copy of each import
  channel_ = grpc::CreateCustomChannel(address_, grpc::InsecureChannelCredentials(), arguments);
}

std::unique_ptr<grpc::ClientContext> Connection::context() {
  const passwd* user = getpwuid(geteuid());
  std::string name = user == nullptr ? std::format("user-{}", geteuid()) : user->pw_name;
  std::ranges::replace_if(name, [](char c) { return c < '!' || c > '~'; }, '_');
  auto context = std::make_unique<grpc::ClientContext>();
  context->AddMetadata("ballast-caller", name);
  return context;
}

void Connection::check(const grpc::Status& status) const {
  if (status.ok()) return;
  if (status.error_code() == grpc::UNAVAILABLE && status.error_details().empty()) {
    throw Unavailable("NO_SERVER", "the server at {} is not running or cannot be reached; `ballast up` starts one",
                      address_);
  }
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  const bool has_reason = details.ParseFromString(status.error_details()) && !details.details().empty() &&
                          details.details(0).UnpackTo(&info);
  throw CallFailed(status.error_message(), has_reason ? info.reason() : "");
}

}  // namespace ballast::cli

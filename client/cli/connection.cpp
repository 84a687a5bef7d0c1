#include "client/cli/connection.h"

#include <cstdlib>

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include "client/cli/hints.h"
#include "client/stack/stack.h"
#include "core/base/errors.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "google/rpc/status.pb.h"

namespace ballast::cli {
namespace {

std::shared_ptr<grpc::ChannelCredentials> credentials(const GlobalOptions& globals, const std::string& address) {
  if (globals.cert_file.empty() != globals.key_file.empty())
    throw InvalidInput("INVALID_ARGUMENT", "a client certificate needs both --cert-file and --key-file");
  if (is_loopback(address) && globals.ca_file.empty() && globals.cert_file.empty())
    return grpc::InsecureChannelCredentials();
  const auto pem = [](const std::string& option, const std::string& path) {
    return path.empty() ? path : read_file("the file that " + option + " names", path);
  };
  return grpc::SslCredentials(
      {pem("--ca-file", globals.ca_file), pem("--key-file", globals.key_file), pem("--cert-file", globals.cert_file)});
}

std::string find_token(const GlobalOptions& globals, const std::string& address) {
  if (!globals.token_file.empty()) return read_secret("the file that --token-file names", globals.token_file);
  if (const char* given = std::getenv("BALLAST_TOKEN"); given != nullptr && *given != '\0')
    return parse_secret("BALLAST_TOKEN", trim(given));
  if (!is_loopback(address)) return {};
  const stack::Stack local(stack::default_home());
  const auto addresses = local.addresses();
  return addresses && addresses->server == address ? read_secret(local.token_file(), local.token_file()) : "";
}

}  // namespace

Connection::Connection(const GlobalOptions& globals) : address_(globals.server) {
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
  token_ = find_token(globals, address_);
  setenv("GRPC_VERBOSITY", "NONE", 0);  // A failed handshake is reported once, by `check`.
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);  // Retries would keep a copy of each import.
  // A new connection then dials at once, and does not wait out the back-off of one that has just failed.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  channel_ = grpc::CreateCustomChannel(address_, credentials(globals, address_), arguments);
}

std::unique_ptr<grpc::ClientContext> Connection::context() const {
  auto context = std::make_unique<grpc::ClientContext>();
  if (!token_.empty()) context->AddMetadata("authorization", "Bearer " + token_);
  return context;
}

void Connection::check(const grpc::Status& status) const {
  if (status.ok()) return;
  if (status.error_code() == grpc::UNAVAILABLE && status.error_details().empty()) {
    if (status.error_message().find("Connection refused") != std::string::npos)
      throw Unavailable("NO_SERVER", "the server at {} is not running; `ballast up` starts one", address_);
    throw Unavailable("NO_SERVER",
                      "the server at {} cannot be reached; if it uses TLS, check --ca-file and --cert-file ({})",
                      address_, status.error_message());
  }
  google::rpc::Status details;
  google::rpc::ErrorInfo info;
  if (details.ParseFromString(status.error_details()) && !details.details().empty())
    std::ignore = details.details(0).UnpackTo(&info);
  // Over TLS a call without a valid token is turned away before it reaches the code that gives reasons.
  if (status.error_code() == grpc::UNAUTHENTICATED && info.reason().empty()) info.set_reason("NO_TOKEN");
  const grpc::StatusCode code = status.error_code();
  const bool is_temporary =
      code == grpc::UNAVAILABLE || code == grpc::ABORTED || code == grpc::CANCELLED || info.reason() == "OVERLOADED";
  const ErrorFields fields(info.metadata().begin(), info.metadata().end());
  throw CallFailed(with_hint(status.error_message(), info.reason(), fields), info.reason(), is_temporary, fields);
}

}  // namespace ballast::cli

#pragma once

#include <memory>
#include <stdexcept>
#include <string>

#include <grpcpp/channel.h>
#include <grpcpp/client_context.h>

#include "client/cli/command_line.h"
#include "core/base/errors.h"

namespace ballast::cli {

/// The server's answer to a call that failed. The message ends with the command line's hint.
struct CallFailed : std::runtime_error {
  CallFailed(const std::string& message, std::string why, bool temporary, ErrorFields about)
      : std::runtime_error(message), reason(std::move(why)), is_temporary(temporary), fields(std::move(about)) {}

  std::string reason;
  bool is_temporary;  ///< Whether the same call may succeed in a moment.
  ErrorFields fields;
};

/// A channel to the server that --server or BALLAST_SERVER names, or else to the local stack's. Beyond loopback it
/// always uses TLS, and the local stack's token goes to the local stack alone.
class Connection {
 public:
  /// Throws Unavailable if no server is named and the local one is not running.
  explicit Connection(const GlobalOptions& globals);

  [[nodiscard]] const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  /// A context for one call, which carries the token.
  [[nodiscard]] std::unique_ptr<grpc::ClientContext> context() const;
  /// Throws CallFailed unless the call succeeded.
  void check(const grpc::Status& status) const;

  template <class Stub, class Request, class Reply>
  Reply call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*), const Request& request) const {
    Reply reply;
    check((Stub(channel_).*method)(context().get(), request, &reply));
    return reply;
  }

  /// Follows a list's pages to the end, and returns them as one.
  template <class Stub, class Request, class Reply>
  Reply list(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Reply*), Request request) const {
    Reply all = call(method, request);
    while (!all.next_page_token().empty()) {
      request.set_page_token(all.next_page_token());
      all.clear_next_page_token();
      all.MergeFrom(call(method, request));
    }
    return all;
  }

 private:
  std::string address_;
  std::string token_;
  std::shared_ptr<grpc::Channel> channel_;
};

}  // namespace ballast::cli

#include <array>
#include <format>

#include "ballast/v1/operations_service.grpc.pb.h"
#include "client/cli/connection.h"
#include "client/cli/output.h"
#include "core/base/text.h"

namespace ballast::cli {
namespace {

using Stub = v1::OperationsService::Stub;

/// By their numbers in the API. Asking Protobuf for the names would build its descriptors, and add a tenth to the start
/// of every command.
constexpr std::array<const char*, v1::Role_ARRAYSIZE> kRoleNames = {"unspecified", "read", "allocate", "operate"};

std::string role_name(int role) {
  return kRoleNames.at(v1::Role_IsValid(role) ? role : v1::ROLE_UNSPECIFIED);
}

class Create final : public Command {
  std::vector<Option> options() override {
    std::vector<std::string> roles;
    for (int role = v1::ROLE_READ; role <= v1::Role_MAX; ++role) roles.push_back(role_name(role));
    return {{"name", request_.mutable_name(), "Who will call with it", kRequired},
            {"--role", &role_, "What the caller may do", kRequired, roles}};
  }

  void run(const GlobalOptions& globals) override {
    for (int role = v1::ROLE_READ; role <= v1::Role_MAX; ++role) {
      if (role_name(role) == role_) request_.set_role(static_cast<v1::Role>(role));
    }
    const v1::Token token = Connection(globals).call(&Stub::CreateToken, request_);
    if (printed_as_json(globals, token)) return;
    print_diagnostic(
        std::format("Token {} lets {} {}. It cannot be shown again.", token.token_id(), token.name(), role_));
    print_line(token.secret());
  }

  v1::CreateTokenRequest request_;
  std::string role_;
};

class List final : public Command {
  void run(const GlobalOptions& globals) override {
    const auto reply = Connection(globals).list(&Stub::ListTokens, v1::ListTokensRequest());
    if (printed_as_json(globals, reply)) return;
    Rows rows = {{"token", "name", "role", "made", "by", "revoked by"}};
    for (const v1::Token& token : reply.tokens())
      rows.push_back({token.token_id(), token.name(), role_name(token.role()), as_time(token.create_time()),
                      token.created_by(), token.revoked_by()});
    print_table(rows);
  }
};

class Revoke final : public Command {
  std::vector<Option> options() override {
    return {{"id", request_.mutable_token_id(), "As in `tokens list`", kRequired}};
  }

  void run(const GlobalOptions& globals) override {
    const v1::Token token = Connection(globals).call(&Stub::RevokeToken, request_);
    if (!printed_as_json(globals, token))
      print_line(std::format("Token {} of {} is revoked.", token.token_id(), token.name()));
  }

  v1::RevokeTokenRequest request_;
};

}  // namespace

std::vector<CommandEntry> token_commands() {
  return {{"tokens", "Say who may call", nullptr},
          entry<Create>("tokens create", "Make one, and print it"),
          entry<List>("tokens list", "List them, newest first"),
          entry<Revoke>("tokens revoke", "Revoke one")};
}

}  // namespace ballast::cli

#include "ballast/v1/operations_service.grpc.pb.h"
#include "core/base/system.h"
#include "core/base/text.h"
#include "server/api/access.h"
#include "server/api/service.h"
#include "server/api/status.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

v1::Token to_message(const store::Token& token) {
  v1::Token message;
  message.set_token_id(std::to_string(token.id));
  message.set_name(token.name);
  message.set_role(static_cast<v1::Role>(v1::ROLE_READ + static_cast<int>(token.role)));
  message.set_created_by(token.caller);
  *message.mutable_create_time() = server::to_message(token.created);
  message.set_revoked_by(token.revoked_by);
  return message;
}

class OperationsService final : public v1::OperationsService::Service {
 public:
  explicit OperationsService(const Backend& backend) : backend_(backend) {}

  Status GetStatus(ServerContext* context, const v1::GetStatusRequest* /*request*/, v1::ServiceStatus* reply) override {
    return serve(backend_, *context, "GetStatus", [&](Caller) { *reply = read_status(backend_); });
  }

  Status CreateToken(ServerContext* context, const v1::CreateTokenRequest* request, v1::Token* reply) override {
    return serve(backend_, *context, "CreateToken", [&](Caller caller) {
      check_name("name", request->name());
      if (request->role() < v1::ROLE_READ || request->role() > v1::ROLE_OPERATE)
        throw InvalidInput("INVALID_ARGUMENT", "role must be read, allocate or operate");
      const store::Token token{
          .name = request->name(), .role = static_cast<store::Role>(request->role() - v1::ROLE_READ), .caller = caller};
      const std::string secret = "ballast_" + random_hex(32);
      std::string made;
      *reply = write_once<v1::Token>(backend_, identify(caller, *request), [&](store::Session& session) {
        v1::Token stored = to_message(store::add_token(session, token, token_digest(secret)));
        made = stored.token_id();
        return stored;
      });
      if (made == reply->token_id()) reply->set_secret(secret);
    });
  }

  Status ListTokens(ServerContext* context, const v1::ListTokensRequest* request,
                    v1::ListTokensResponse* reply) override {
    return serve(backend_, *context, "ListTokens", [&](Caller) {
      const store::Page page = page_of(request->page_size(), request->page_token());
      const auto rows =
          backend_.database.read([&](store::Session& session) { return store::list_tokens(session, page); });
      for (const store::Token& row : rows) *reply->add_tokens() = to_message(row);
      if (!rows.empty()) continue_after(page, rows.size(), rows.back().id, *reply);
    });
  }

  Status RevokeToken(ServerContext* context, const v1::RevokeTokenRequest* request, v1::Token* reply) override {
    return serve(backend_, *context, "RevokeToken", [&](Caller caller) {
      if (!is_id(request->token_id()) || request->token_id().size() > 18)  // not quoted, as it may be the token itself
        throw InvalidInput("INVALID_ARGUMENT", "token_id must be a token's number, as `ballast tokens list` shows it");
      const std::int64_t id = parse_id("token_id", request->token_id());
      *reply = write_once<v1::Token>(backend_, identify(caller, *request), [&](store::Session& session) {
        return to_message(store::revoke_token(session, id, caller));
      });
    });
  }

 private:
  const Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> operations_service(const Backend& backend) {
  return std::make_unique<OperationsService>(backend);
}

}  // namespace ballast::server

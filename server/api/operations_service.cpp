#include "ballast/v1/operations_service.grpc.pb.h"
#include "core/service/tokens.h"
#include "server/api/call.h"
#include "server/api/operations_messages.h"
#include "server/api/paging.h"
#include "server/api/serve.h"
#include "server/api/services.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

class OperationsService final : public v1::OperationsService::Service {
 public:
  explicit OperationsService(const Backend& backend) : backend_(backend), context_(backend.context) {}

  Status GetStatus(ServerContext* rpc, const v1::GetStatusRequest* /*request*/, v1::ServiceStatus* reply) override {
    return serve(backend_, *rpc, "GetStatus", [&](Caller) { *reply = to_message(service::get_status(context_)); });
  }

  Status CreateToken(ServerContext* rpc, const v1::CreateTokenRequest* request, v1::Token* reply) override {
    return serve(backend_, *rpc, "CreateToken", [&](Caller caller) {
      const service::CreatedToken created =
          service::create_token(context_, identify(caller, *request), request->name(), from_message(request->role()));
      *reply = parse<v1::Token>(created.reply);
      if (created.secret) reply->set_secret(*created.secret);
    });
  }

  Status ListTokens(ServerContext* rpc, const v1::ListTokensRequest* request, v1::ListTokensResponse* reply) override {
    return serve(backend_, *rpc, "ListTokens", [&](Caller) {
      const store::Page page = page_of(*request);
      const auto tokens = service::list_tokens(context_, page);
      for (const store::Token& token : tokens) *reply->add_tokens() = to_message(token);
      reply->set_next_page_token(next_page_token(page, tokens, &store::Token::id));
    });
  }

  Status RevokeToken(ServerContext* rpc, const v1::RevokeTokenRequest* request, v1::Token* reply) override {
    return serve(backend_, *rpc, "RevokeToken", [&](Caller caller) {
      const auto id = service::to_id(request->token_id());
      // The error does not quote what was sent, since that may be the token itself.
      if (!id) throw InvalidInput("INVALID_ARGUMENT", "token_id must be a token's number").with("field", "token_id");
      *reply = parse<v1::Token>(service::revoke_token(context_, identify(caller, *request), *id));
    });
  }

 private:
  const Backend& backend_;
  const service::Context& context_;
};

}  // namespace

std::unique_ptr<grpc::Service> operations_service(const Backend& backend) {
  return std::make_unique<OperationsService>(backend);
}

}  // namespace ballast::server

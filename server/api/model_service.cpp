#include "ballast/v1/model_service.grpc.pb.h"
#include "core/service/models.h"
#include "server/api/call.h"
#include "server/api/paging.h"
#include "server/api/serve.h"
#include "server/api/services.h"
#include "server/common/convert.h"
#include "server/common/model_messages.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

class ModelService final : public v1::ModelService::Service {
 public:
  explicit ModelService(const Backend& backend) : backend_(backend), context_(backend.context) {}

  Status ListModels(ServerContext* rpc, const v1::ListModelsRequest* request, v1::ListModelsResponse* reply) override {
    return serve(backend_, *rpc, "ListModels", [&](Caller) {
      const store::Page page = page_of(*request);
      const auto models = service::list_models(context_, page);
      for (const store::Model& model : models) *reply->add_models() = to_message(model);
      reply->set_next_page_token(next_page_token(page, models, &store::Model::id));
    });
  }

  Status GetModel(ServerContext* rpc, const v1::GetModelRequest* request, v1::Model* reply) override {
    return serve(backend_, *rpc, "GetModel",
                 [&](Caller) { *reply = to_message(service::get_model(context_, request->model())); });
  }

  Status PromoteModel(ServerContext* rpc, const v1::PromoteModelRequest* request, v1::Model* reply) override {
    return serve(backend_, *rpc, "PromoteModel", [&](Caller caller) {
      const std::int64_t id = service::parse_id("model_id", request->model_id());
      *reply = parse<v1::Model>(service::promote_model(context_, identify(caller, *request), id, request->force()));
    });
  }

  Status RollBackModel(ServerContext* rpc, const v1::RollBackModelRequest* request, v1::Model* reply) override {
    return serve(backend_, *rpc, "RollBackModel", [&](Caller caller) {
      *reply = parse<v1::Model>(service::roll_back_model(context_, identify(caller, *request), request->name()));
    });
  }

 private:
  const Backend& backend_;
  const service::Context& context_;
};

}  // namespace

std::unique_ptr<grpc::Service> model_service(const Backend& backend) {
  return std::make_unique<ModelService>(backend);
}

}  // namespace ballast::server

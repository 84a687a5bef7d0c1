#include "ballast/v1/model_service.grpc.pb.h"
#include "core/base/text.h"
#include "core/learn/checkpoint.h"
#include "server/api/service.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

v1::Model in_full(store::Session& session, std::int64_t id) {
  const store::Model row = store::get_model(session, id);
  v1::Model model = to_message(row);
  add_losses(session, row.job, *model.mutable_losses());
  for (const store::Promotion& promotion : store::list_promotions(session, id)) {
    v1::Promotion& message = *model.add_promotions();
    *message.mutable_time() = to_message(promotion.time);
    message.set_caller(promotion.caller);
    message.set_forced(promotion.forced);
    message.set_rollback(promotion.rollback);
  }
  return model;
}

class ModelService final : public v1::ModelService::Service {
 public:
  explicit ModelService(const Backend& backend) : backend_(backend) {}

  Status ListModels(ServerContext* context, const v1::ListModelsRequest* request,
                    v1::ListModelsResponse* reply) override {
    return serve(backend_, *context, "ListModels", [&](Caller) {
      const store::Page page = page_of(request->page_size(), request->page_token());
      const auto rows =
          backend_.database.read([&](store::Session& session) { return store::list_models(session, page); });
      for (const store::Model& row : rows) *reply->add_models() = to_message(row);
      if (!rows.empty()) continue_after(page, rows.size(), rows.back().id, *reply);
    });
  }

  Status GetModel(ServerContext* context, const v1::GetModelRequest* request, v1::Model* reply) override {
    return serve(backend_, *context, "GetModel", [&](Caller) {
      const std::int64_t id = model_id(*backend_.catalog.current(), request->model(), "ALGORITHM");
      *reply = backend_.database.read([&](store::Session& session) { return in_full(session, id); });
    });
  }

  Status PromoteModel(ServerContext* context, const v1::PromoteModelRequest* request, v1::Model* reply) override {
    return serve(backend_, *context, "PromoteModel", [&](Caller caller) {
      const std::int64_t id = parse_id("model_id", request->model_id());
      std::ignore = backend_.catalog.model(id);  // one that cannot be loaded must not replace one that can
      const store::Call call = identify(caller, *request);
      *reply = write_once<v1::Model>(backend_, call, [&](store::Session& session) {
        store::promote(session, id, request->force(), call.caller);
        return in_full(session, id);
      });
    });
  }

  Status RollBackModel(ServerContext* context, const v1::RollBackModelRequest* request, v1::Model* reply) override {
    return serve(backend_, *context, "RollBackModel", [&](Caller caller) {
      const std::string name = request->name().empty() ? strategy::kDefaultStrategy : request->name();
      check_name("name", name);
      const store::Call call = identify(caller, *request);
      *reply = write_once<v1::Model>(backend_, call, [&](store::Session& session) {
        const std::int64_t id = store::roll_back(session, name, call.caller);
        std::ignore = learn::decode(store::load_checkpoint(session, id));  // a damaged one must not come back
        return in_full(session, id);
      });
    });
  }

 private:
  const Backend& backend_;
};

}  // namespace

v1::Model to_message(const store::Model& model) {
  auto message = parse<v1::Model>(model.details);
  message.set_model_id(std::to_string(model.id));
  message.set_name(model.name);
  message.set_algorithm(model.algorithm);
  message.set_serving(model.serving);
  message.set_last_seen_date(to_string(model.last_seen));
  message.set_job_id(std::to_string(model.job));
  *message.mutable_create_time() = to_message(model.created);
  return message;
}

std::unique_ptr<grpc::Service> model_service(const Backend& backend) {
  return std::make_unique<ModelService>(backend);
}

}  // namespace ballast::server

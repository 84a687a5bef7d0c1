#include "ballast/v1/market_data_service.grpc.pb.h"
#include "core/base/parallel.h"
#include "core/service/price_amendments.h"
#include "server/api/call.h"
#include "server/api/paging.h"
#include "server/api/price_messages.h"
#include "server/api/serve.h"
#include "server/api/services.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

class MarketDataService final : public v1::MarketDataService::Service {
 public:
  explicit MarketDataService(const Backend& backend) : backend_(backend), context_(backend.context) {}

  Status ImportPrices(ServerContext* rpc, grpc::ServerReader<v1::ImportPricesRequest>* stream,
                      v1::ImportPricesResponse* reply) override {
    return serve(backend_, *rpc, "ImportPrices", [&](Caller caller) {
      service::PriceImport pending(context_);
      bool complete = false;
      const auto add = [&](const v1::ImportPricesRequest& message) {
        std::vector<market::SeriesToImport> pieces(message.series_size());
        parallel_for(pieces.size(), processor_count(),
                     [&](std::size_t i) { pieces[i] = from_message(message.series(static_cast<int>(i))); });
        for (market::SeriesToImport& piece : pieces) pending.add(std::move(piece));
        complete = message.last();
      };
      v1::ImportPricesRequest message;
      stream->Read(&message);
      store::Call call = identify(caller, message);
      const service::ImportOptions options = import_options(message);
      add(message);
      while (stream->Read(&message)) {
        extend(call, message);
        add(message);
      }
      if (!complete) {
        throw InvalidInput("IMPORT_INCOMPLETE",
                           "the stream ended without a message marked `last`, so nothing was stored");
      }
      *reply = parse<v1::ImportPricesResponse>(std::move(pending).commit(call, options));
    });
  }

  Status GetPrices(ServerContext* rpc, const v1::GetPricesRequest* request, v1::GetPricesResponse* reply) override {
    return serve(backend_, *rpc, "GetPrices",
                 [&](Caller) { *reply = to_message(service::get_prices(context_, from_message(*request))); });
  }

  Status ListAssets(ServerContext* rpc, const v1::ListAssetsRequest* request, v1::ListAssetsResponse* reply) override {
    return serve(backend_, *rpc, "ListAssets", [&](Caller) {
      *reply = to_message(service::list_assets(context_, request->page_token(), page_size(request->page_size())));
    });
  }

  Status ResolvePriceAlert(ServerContext* rpc, const v1::ResolvePriceAlertRequest* request,
                           v1::Revision* reply) override {
    return serve(backend_, *rpc, "ResolvePriceAlert", [&](Caller caller) {
      const service::AlertSelection alerts{request->asset(), optional_date("date", request->date()), request->all(),
                                           if_set(request->has_unit_changed(), request->unit_changed())};
      *reply = parse<v1::Revision>(service::accept_prices(context_, identify(caller, *request), alerts));
    });
  }

  Status UpdateAssets(ServerContext* rpc, const v1::UpdateAssetsRequest* request, v1::Revision* reply) override {
    return serve(backend_, *rpc, "UpdateAssets", [&](Caller caller) {
      *reply = parse<v1::Revision>(service::update_assets(context_, identify(caller, *request),
                                                          to_vector(request->assets()), from_message(*request)));
    });
  }

  Status RenameAsset(ServerContext* rpc, const v1::RenameAssetRequest* request, v1::Revision* reply) override {
    return serve(backend_, *rpc, "RenameAsset", [&](Caller caller) {
      *reply = parse<v1::Revision>(
          service::rename_asset(context_, identify(caller, *request), request->asset(), request->new_name()));
    });
  }

  Status UndoRevision(ServerContext* rpc, const v1::UndoRevisionRequest* request, v1::Revision* reply) override {
    return serve(backend_, *rpc, "UndoRevision", [&](Caller caller) {
      *reply =
          parse<v1::Revision>(service::undo_revision(context_, identify(caller, *request), request->price_revision()));
    });
  }

  Status ListRevisions(ServerContext* rpc, const v1::ListRevisionsRequest* request,
                       v1::ListRevisionsResponse* reply) override {
    return serve(backend_, *rpc, "ListRevisions", [&](Caller) {
      const store::Page page = page_of(*request);
      const auto revisions = service::list_revisions(context_, page);
      for (const store::Revision& revision : revisions) *reply->add_revisions() = to_message(revision);
      reply->set_next_page_token(next_page_token(page, revisions, &store::Revision::id));
    });
  }

 private:
  const Backend& backend_;
  const service::Context& context_;
};

}  // namespace

std::unique_ptr<grpc::Service> market_data_service(const Backend& backend) {
  return std::make_unique<MarketDataService>(backend);
}

}  // namespace ballast::server

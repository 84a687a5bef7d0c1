#include "ballast/v1/market_data_service.grpc.pb.h"
#include "core/base/text.h"
#include "core/store/prices.h"
#include "server/api/price_messages.h"
#include "server/api/service.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;
using Changes = std::vector<market::Change>;

constexpr std::size_t kPageRows = 1'000'000;

v1::Revision to_message(const store::Revision& revision) {
  v1::Revision message;
  message.set_price_revision(revision.id);
  message.set_description(revision.description);
  message.set_series_changed(revision.series_changed);
  message.set_caller(revision.caller);
  if (revision.series_changed > 0) *message.mutable_create_time() = server::to_message(revision.created);
  return message;
}

class MarketDataService final : public v1::MarketDataService::Service {
 public:
  explicit MarketDataService(const Backend& backend) : backend_(backend) {}

  Status ImportPrices(ServerContext* context, grpc::ServerReader<v1::ImportPricesRequest>* stream,
                      v1::ImportPricesResponse* reply) override {
    return serve(backend_, *context, "ImportPrices", [&](Caller caller) {
      ImportCollector collector;
      v1::ImportPricesRequest first;
      stream->Read(&first);
      store::Call call = make_call(caller, first.dry_run() ? std::string() : first.request_id(), first);
      for (const v1::PriceSeries& piece : first.series()) collector.add(piece);
      bool complete = first.last();
      Budget::Share room = backend_.megabytes.take(collector.megabytes());
      for (v1::ImportPricesRequest next; stream->Read(&next);) {
        if (!call.request_id.empty()) call.fingerprint = 31 * call.fingerprint + fingerprint(next);
        for (const v1::PriceSeries& piece : next.series()) collector.add(piece);
        room.grow_to(collector.megabytes());
        complete = next.last();
      }
      if (!complete)
        throw InvalidInput("IMPORT_INCOMPLETE",
                           "the stream ended without a message marked `last`, so nothing was stored");
      *reply = import(call, first, collector);
    });
  }

  Status GetPrices(ServerContext* context, const v1::GetPricesRequest* request, v1::GetPricesResponse* reply) override {
    return serve(backend_, *context, "GetPrices", [&](Caller) {
      const std::vector<std::string> token =
          request->page_token().empty() ? std::vector<std::string>() : split(request->page_token(), ':');
      std::int64_t revision = token.empty() ? request->price_revision() : parse_id("page_token", token.front());
      if (revision == 0) revision = backend_.catalog.current()->head.revision;
      const auto prices = backend_.catalog.prices_at(revision);
      const Budget::Share room =
          backend_.megabytes.take(request->assets_size() > 0 && request->assets_size() < 20 ? 4 : 64);
      std::vector<market::SeriesPtr> wanted;
      for (const std::string& name : request->assets()) wanted.push_back(prices->get(name));
      if (wanted.empty()) std::ranges::copy(prices->series() | std::views::values, std::back_inserter(wanted));
      const Date from =
          request->from_date().empty() ? Date::min() + Days(1) : parse_date("from_date", request->from_date());
      const Date to = request->to_date().empty() ? Date::max() : parse_date("to_date", request->to_date());

      std::size_t next = token.empty() ? 0 : parse_id("page_token", token.back());
      for (std::size_t rows = 0; next < wanted.size() && rows < kPageRows; ++next) {
        const market::Series& series = *wanted[next];
        const std::size_t end = series.count_until(to);
        const auto range = series.rows().first(end).subspan(std::min(end, series.count_until(from - Days(1))));
        *reply->add_series() = server::to_message(series.info(), range);
        rows += range.size();
      }
      reply->set_price_revision(revision);
      if (next < wanted.size()) reply->set_next_page_token(std::format("{}:{}", revision, next));
    });
  }

  Status ListAssets(ServerContext* context, const v1::ListAssetsRequest* request,
                    v1::ListAssetsResponse* reply) override {
    return serve(backend_, *context, "ListAssets", [&](Caller) {
      const auto snapshot = backend_.catalog.current();
      const auto& all = snapshot->prices.series();
      auto next = all.lower_bound(request->page_token());
      for (int left = page_size(request->page_size()); next != all.end() && left > 0; ++next, --left)
        *reply->add_assets() = server::to_message(*next->second);
      if (next != all.end()) reply->set_next_page_token(next->first);
      reply->set_price_revision(snapshot->head.revision);
    });
  }

  Status ResolvePriceAlert(ServerContext* context, const v1::ResolvePriceAlertRequest* request,
                           v1::Revision* reply) override {
    return serve(backend_, *context, "ResolvePriceAlert", [&](Caller caller) {
      if (request->all() == !request->asset().empty() || (request->all() && !request->date().empty())) {
        throw InvalidInput("INVALID_ARGUMENT", "name an asset, with or without a date, or accept all");
      }
      const auto date = request->date().empty() ? std::nullopt : std::optional(parse_date("date", request->date()));
      const std::string what =
          request->all() ? "all held prices" : std::string(trim(request->asset() + " " + request->date()));
      *reply = amend(identify(caller, *request), "accepted " + what, [&](store::Session&, const auto& prices) {
        return market::plan_acceptance(prices, request->asset(), date);
      });
    });
  }

  Status RenameAsset(ServerContext* context, const v1::RenameAssetRequest* request, v1::Revision* reply) override {
    return serve(backend_, *context, "RenameAsset", [&](Caller caller) {
      *reply = amend(identify(caller, *request), std::format("renamed {} to {}", request->asset(), request->new_name()),
                     [&](store::Session&, const auto& prices) {
                       return market::plan_rename(prices, request->asset(), request->new_name());
                     });
    });
  }

  Status UndoRevision(ServerContext* context, const v1::UndoRevisionRequest* request, v1::Revision* reply) override {
    return serve(backend_, *context, "UndoRevision", [&](Caller caller) {
      const std::int64_t id = request->price_revision();
      if (id < 1) throw InvalidInput("INVALID_ARGUMENT", "price_revision is {}; revisions are counted from 1", id);
      *reply = amend(identify(caller, *request), std::format("undid revision {}", id),
                     [&](store::Session& session, const auto& prices) {
                       const auto before = backend_.catalog.prices_at(session, std::min(id - 1, prices.revision()));
                       return market::plan_undo(prices, *before, *backend_.catalog.prices_at(session, id));
                     });
    });
  }

  Status ListRevisions(ServerContext* context, const v1::ListRevisionsRequest* request,
                       v1::ListRevisionsResponse* reply) override {
    return serve(backend_, *context, "ListRevisions", [&](Caller) {
      const store::Page page = page_of(request->page_size(), request->page_token());
      const auto rows =
          backend_.database.read([&](store::Session& session) { return store::list_revisions(session, page); });
      for (const store::Revision& row : rows) *reply->add_revisions() = to_message(row);
      if (!rows.empty()) continue_after(page, rows.size(), rows.back().id, *reply);
    });
  }

 private:
  /// The current prices, which stay current until the transaction ends.
  std::shared_ptr<const market::PriceHistory> locked_prices(store::Session& session) const {
    return backend_.catalog.prices_at(session, store::lock_prices(session));
  }

  v1::Revision amend(const store::Call& call, const std::string& description,
                     const std::function<Changes(store::Session&, const market::PriceHistory&)>& plan) const {
    return write_once<v1::Revision>(backend_, call, [&](store::Session& session) {
      const auto prices = locked_prices(session);
      const Changes changes = plan(session, *prices);
      if (changes.empty()) return to_message({.id = prices->revision(), .description = "nothing changed"});
      store::Revision revision{.id = prices->revision() + 1, .description = description, .caller = call.caller};
      store::add_revision(session, revision, changes);
      return to_message(revision);
    });
  }

  v1::ImportPricesResponse import(const store::Call& call, const v1::ImportPricesRequest& first,
                                  ImportCollector& collector) const {
    std::shared_ptr<const market::PriceHistory> base;
    std::optional<market::ImportPlan> plan;
    auto reply = write_once<v1::ImportPricesResponse>(backend_, call, [&](store::Session& session) {
      base = locked_prices(session);
      if (plan)
        throw Unavailable("DATABASE_UNAVAILABLE",
                          "the database went away during the import, and nothing was stored; retry it");
      plan = market::plan_import(*base, collector.take(), first.replace(), today());
      v1::ImportPricesResponse planned = server::to_message(*plan);
      planned.set_stored(!first.dry_run() && !plan->changes.empty());
      store::Revision revision{.id = base->revision() + 1,
                               .description = first.source().empty() ? "imported" : "imported " + quote(first.source()),
                               .caller = call.caller};
      if (planned.stored()) store::add_revision(session, revision, plan->changes);
      planned.set_price_revision(planned.stored() ? revision.id : base->revision());
      return planned;
    });
    if (plan && reply.stored()) backend_.catalog.adopt(*base, std::move(plan->changes));
    return reply;
  }

  const Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> market_data_service(const Backend& backend) {
  return std::make_unique<MarketDataService>(backend);
}

}  // namespace ballast::server

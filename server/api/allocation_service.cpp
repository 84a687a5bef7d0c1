#include "ballast/v1/allocation_service.grpc.pb.h"
#include "core/service/batch.h"
#include "server/api/decision_messages.h"
#include "server/api/outlook_messages.h"
#include "server/api/paging.h"
#include "server/api/performance_messages.h"
#include "server/api/serve.h"
#include "server/api/services.h"
#include "server/common/convert.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

/// A batch that reads its accounts from `request` and writes their outcomes into `reply`.
service::Batch to_batch(Caller caller, const v1::BatchRebalanceRequest& request, v1::BatchRebalanceResponse& reply) {
  service::Batch batch{.request_id = request.request_id(),
                       .accounts = static_cast<std::size_t>(request.requests_size())};
  service::check_batch_size(batch.accounts);  // This comes before the reply takes memory for each account.
  for (const v1::RebalanceRequest& account : request.requests()) reply.add_results()->set_name(account.portfolio());
  batch.read = [&](std::size_t account, const std::string& default_request_id) {
    v1::RebalanceRequest message = request.requests(static_cast<int>(account));
    if (message.request_id().empty()) message.set_request_id(default_request_id);
    return decision_call(caller, std::move(message));
  };
  batch.on_decision = [&](std::size_t account, const service::DecisionReply& decision) {
    *reply.mutable_results(static_cast<int>(account))->mutable_decision() = to_message(decision);
  };
  batch.on_failure = [&](std::size_t account, const service::Failure& failure) {
    *reply.mutable_results(static_cast<int>(account))->mutable_failure() = to_message(failure);
  };
  return batch;
}

class AllocationService final : public v1::AllocationService::Service {
 public:
  explicit AllocationService(const Backend& backend) : backend_(backend), context_(backend.context) {}

  Status Rebalance(ServerContext* rpc, const v1::RebalanceRequest* request, v1::RebalanceResponse* reply) override {
    return serve(backend_, *rpc, "Rebalance", [&](Caller caller) {
      *reply = to_message(service::decide(context_, decision_call(caller, *request)));
    });
  }

  Status BatchRebalance(ServerContext* rpc, const v1::BatchRebalanceRequest* request,
                        v1::BatchRebalanceResponse* reply) override {
    return serve(backend_, *rpc, "BatchRebalance",
                 [&](Caller caller) { service::decide_batch(context_, to_batch(caller, *request, *reply)); });
  }

  Status GetBenchmarkAllocations(ServerContext* rpc, const v1::GetBenchmarkAllocationsRequest* request,
                                 v1::GetBenchmarkAllocationsResponse* reply) override {
    return serve(backend_, *rpc, "GetBenchmarkAllocations", [&](Caller) {
      for (const auto& allocation : service::benchmark_allocations(context_, from_message(*request), request->risk()))
        *reply->add_allocations() = to_message(allocation);
    });
  }

  Status GetDecision(ServerContext* rpc, const v1::GetDecisionRequest* request, v1::Decision* reply) override {
    return serve(backend_, *rpc, "GetDecision",
                 [&](Caller) { *reply = to_message(service::get_decision(context_, request->decision_id())); });
  }

  Status ListDecisions(ServerContext* rpc, const v1::ListDecisionsRequest* request,
                       v1::ListDecisionsResponse* reply) override {
    return serve(backend_, *rpc, "ListDecisions", [&](Caller) {
      const store::Page page = page_of(*request);
      const auto records = service::list_decisions(context_, request->portfolio(), page);
      for (const store::DecisionRecord& record : records) *reply->add_decisions() = to_message(record);
      reply->set_next_page_token(next_page_token(page, records, &store::DecisionRecord::position));
    });
  }

  Status ReplayDecision(ServerContext* rpc, const v1::ReplayDecisionRequest* request,
                        v1::ReplayDecisionResponse* reply) override {
    return serve(backend_, *rpc, "ReplayDecision",
                 [&](Caller) { *reply = to_message(service::replay_decision(context_, request->decision_id())); });
  }

  Status GetPerformance(ServerContext* rpc, const v1::GetPerformanceRequest* request,
                        v1::GetPerformanceResponse* reply) override {
    return serve(backend_, *rpc, "GetPerformance",
                 [&](Caller) { *reply = to_message(service::get_performance(context_, request->portfolio())); });
  }

  Status GetRegimeHistory(ServerContext* rpc, const v1::GetRegimeHistoryRequest* request,
                          v1::GetRegimeHistoryResponse* reply) override {
    return serve(backend_, *rpc, "GetRegimeHistory",
                 [&](Caller) { *reply = to_message(service::regime_history(context_, from_message(*request))); });
  }

  Status SimulateScenarios(ServerContext* rpc, const v1::SimulateScenariosRequest* request,
                           v1::SimulateScenariosResponse* reply) override {
    return serve(backend_, *rpc, "SimulateScenarios",
                 [&](Caller) { *reply = to_message(service::simulate_scenarios(context_, from_message(*request))); });
  }

 private:
  const Backend& backend_;
  const service::Context& context_;
};

}  // namespace

std::unique_ptr<grpc::Service> allocation_service(const Backend& backend) {
  return std::make_unique<AllocationService>(backend);
}

}  // namespace ballast::server

#include "ballast/v1/allocation_service.grpc.pb.h"
#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/strategy/outlook.h"
#include "server/api/decisions.h"
#include "server/api/performance.h"
#include "server/api/rebalance_messages.h"

namespace ballast::server {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr int kMostAccounts = 10'000;

void attempt(v1::Outcome& outcome, const std::function<v1::RebalanceResponse()>& decide) {
  try {
    *outcome.mutable_decision() = decide();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    *outcome.mutable_failure() = to_failure(error);
  }
}

class AllocationService final : public v1::AllocationService::Service {
 public:
  explicit AllocationService(const Backend& backend) : backend_(backend) {}

  Status Rebalance(ServerContext* context, const v1::RebalanceRequest* request, v1::RebalanceResponse* reply) override {
    return serve(backend_, *context, "Rebalance",
                 [&](Caller caller) { *reply = decide_and_record(backend_, *request, caller); });
  }

  Status BatchRebalance(ServerContext* context, const v1::BatchRebalanceRequest* request,
                        v1::BatchRebalanceResponse* reply) override {
    return serve(backend_, *context, "BatchRebalance", [&](Caller caller) {
      if (request->requests_size() > kMostAccounts) {
        throw TooLarge("TOO_MANY_ACCOUNTS", "the batch has {} accounts; the limit is {}", request->requests_size(),
                       kMostAccounts);
      }
      for (const v1::RebalanceRequest& one : request->requests()) reply->add_results()->set_name(one.portfolio());
      // Twice the cores, since each thread also waits for its commits.
      parallel_for(request->requests().size(), std::min(2 * processor_count(), 12), [&](std::size_t i) {
        v1::RebalanceRequest one = request->requests(static_cast<int>(i));
        if (one.request_id().empty() && !request->request_id().empty())
          one.set_request_id(std::format("{}/{}", request->request_id(), i));
        attempt(*reply->mutable_results(static_cast<int>(i)),
                [&] { return decide_and_record(backend_, std::move(one), caller); });
      });
    });
  }

  Status GetBenchmarkAllocations(ServerContext* context, const v1::GetBenchmarkAllocationsRequest* request,
                                 v1::GetBenchmarkAllocationsResponse* reply) override {
    return serve(backend_, *context, "GetBenchmarkAllocations", [&](Caller) {
      const auto snapshot = backend_.catalog.current();
      const Budget::Share room = backend_.room_for(request->assets_size());
      v1::RebalanceRequest one;
      *one.mutable_assets() = request->assets();
      *one.mutable_mandate() = request->mandate();
      one.set_as_of(request->as_of());
      fill_defaults(one, backend_.max_price_age_days);
      for (const std::string& name : strategy::benchmark_names()) {
        one.set_strategy(request->risk().empty() ? name : name + ":risk=" + request->risk());
        v1::Outcome& outcome = *reply->add_allocations();
        outcome.set_name(name);
        const auto decide = [&] { return answer(one, snapshot->prices, backend_.catalog.lookup(snapshot), {}); };
        if (reply->allocations_size() > 1) {
          attempt(outcome, decide);
        } else {  // what stops 1/N is wrong with the request, not with a strategy
          *outcome.mutable_decision() = decide();
        }
      }
    });
  }

  Status GetDecision(ServerContext* context, const v1::GetDecisionRequest* request, v1::Decision* reply) override {
    return serve(backend_, *context, "GetDecision", [&](Caller) { *reply = decision(request->decision_id()); });
  }

  Status ListDecisions(ServerContext* context, const v1::ListDecisionsRequest* request,
                       v1::ListDecisionsResponse* reply) override {
    return serve(backend_, *context, "ListDecisions", [&](Caller) {
      if (!request->portfolio().empty()) check_name("portfolio", request->portfolio());
      const store::Page page = page_of(request->page_size(), request->page_token());
      const auto rows = backend_.database.read(
          [&](store::Session& session) { return store::list_decisions(session, request->portfolio(), page); });
      for (const store::Decision& row : rows) *reply->add_decisions() = to_message(row);
      if (!rows.empty()) continue_after(page, rows.size(), rows.back().position, *reply);
    });
  }

  Status ReplayDecision(ServerContext* context, const v1::ReplayDecisionRequest* request,
                        v1::ReplayDecisionResponse* reply) override {
    return serve(backend_, *context, "ReplayDecision",
                 [&](Caller) { *reply = replay(backend_, decision(request->decision_id())); });
  }

  Status GetPerformance(ServerContext* context, const v1::GetPerformanceRequest* request,
                        v1::GetPerformanceResponse* reply) override {
    return serve(backend_, *context, "GetPerformance",
                 [&](Caller) { *reply = performance(backend_, request->portfolio()); });
  }

  Status GetRegimeHistory(ServerContext* context, const v1::GetRegimeHistoryRequest* request,
                          v1::GetRegimeHistoryResponse* reply) override {
    return serve(backend_, *context, "GetRegimeHistory", [&](Caller) {
      const auto snapshot = backend_.catalog.current();
      const strategy::ModelHandle model = strategy::world_model(request->model(), backend_.catalog.lookup(snapshot));
      const int threads = request->assets_size() > 500 ? 1 : std::min(processor_count(), 4);
      const Budget::Share room = backend_.room_for(std::max(request->assets_size(), 200) * std::min(threads, 2));
      for (const auto& [date, regime] : strategy::regime_history(
               model, snapshot->prices, to_vector(request->assets()), optional_date("from_date", request->from_date()),
               optional_date("to_date", request->to_date()), threads)) {
        v1::RegimeMonth& month = *reply->add_months();
        month.set_date(to_string(date));
        *month.mutable_regime() = to_message(regime);
        month.set_in_sample(date < model.last_seen);
      }
      reply->set_model_id(std::to_string(model.id));
    });
  }

  Status SimulateScenarios(ServerContext* context, const v1::SimulateScenariosRequest* request,
                           v1::SimulateScenariosResponse* reply) override {
    return serve(backend_, *context, "SimulateScenarios", [&](Caller) {
      const auto snapshot = backend_.catalog.current();
      const strategy::ModelHandle model = strategy::world_model(request->model(), backend_.catalog.lookup(snapshot));
      const strategy::ScenarioRequest asked{
          .weights = to_map(request->weights()),
          .as_of = optional_date("as_of", request->as_of()).value_or(today()),
          .options = {request->horizon_months() == 0 ? 1 : request->horizon_months(),
                      request->paths() == 0 ? 5000 : request->paths(), request->seed()},
          .in_sample = request->in_sample(),
          .max_age_days = backend_.max_price_age_days};
      const Budget::Share room = backend_.room_for(std::max<std::size_t>(asked.weights.size(), 500));
      const strategy::Outlook outlook = strategy::simulate_scenarios(model, snapshot->prices, asked);
      reply->set_mean_return(outlook.mean_return);
      reply->set_volatility(outlook.volatility);
      for (const strategy::TailRisk& risk : outlook.risks) {
        v1::TailRisk& message = *reply->add_risks();
        message.set_confidence(risk.confidence);
        message.set_value_at_risk(risk.value_at_risk);
        message.set_cvar(risk.cvar);
        message.set_max_drawdown(risk.max_drawdown);
      }
      if (outlook.regime) *reply->mutable_regime() = to_message(*outlook.regime);
      reply->set_model_id(std::to_string(model.id));
      reply->set_in_sample(outlook.in_sample);
      reply->mutable_notes()->Assign(outlook.notes.begin(), outlook.notes.end());
    });
  }

 private:
  [[nodiscard]] v1::Decision decision(const std::string& id) const {
    return to_message(
        backend_.database.read([&](store::Session& session) { return store::get_decision(session, id); }));
  }

  const Backend& backend_;
};

}  // namespace

std::unique_ptr<grpc::Service> allocation_service(const Backend& backend) {
  return std::make_unique<AllocationService>(backend);
}

}  // namespace ballast::server

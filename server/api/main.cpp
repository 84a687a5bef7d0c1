#include <arpa/inet.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include "core/base/text.h"
#include "core/learn/algorithms.h"
#include "core/market/view.h"
#include "server/api/schedule.h"
#include "server/api/service.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

constexpr int kMostMessageBytes = 64 << 20;

struct ServerOptions {
  std::string listen = "127.0.0.1:7411";
  std::string metrics_listen = "127.0.0.1:7412";
  std::string retrain;
  int connections = 16;
  int max_calls = 256;
  int max_price_age_days = market::kDefaultMaxAgeDays;
};

/// The host of HOST:PORT. There is no TLS and no login, so it must be a loopback address.
std::string loopback_host(const char* option, const std::string& address) {
  const std::size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon) == "localhost" ? "127.0.0.1" : address.substr(0, colon);
  in_addr parsed{};
  const bool loopback =
      host == "[::1]" || (inet_pton(AF_INET, host.c_str(), &parsed) == 1 && ntohl(parsed.s_addr) >> 24U == 127);
  if (!loopback || colon == std::string::npos || !is_id(address.substr(colon + 1))) {
    throw InvalidInput("NOT_LOOPBACK", "{} is {}; the server listens on loopback only, such as 127.0.0.1:7411", option,
                       quote(address));
  }
  return host;
}

std::string with_host(const std::string& host, const std::string& address) {
  return host + address.substr(address.rfind(':'));
}

/// Once a second: notes whether the database answers, and when it has changed, loads the change and checks the
/// schedule.
void keep_watch(const Backend& backend, grpc::Server& server, const std::vector<Retraining>& schedule) {
  std::optional<store::Head> seen;
  bool up = true;
  do {
    try {
      const auto snapshot = backend.catalog.current();
      up = true;
      backend.metrics.set_prices(snapshot->head.revision, snapshot->prices.series().size());
      if (std::exchange(seen, snapshot->head) != snapshot->head) {
        for (const Retraining& retraining : schedule) fire(retraining, backend.database, *snapshot);
        for (const auto& [name, id] : snapshot->serving) std::ignore = backend.catalog.model(id);
      }
    } catch (const Unavailable& error) {
      if (std::exchange(up, false)) log(Level::error, "database away", {{"message", error.what()}});
      seen.reset();
    } catch (const std::exception& error) {
      log(Level::error, "upkeep failed", {{"message", error.what()}});
    }
    backend.metrics.set_database_up(up);
    server.GetHealthCheckService()->SetServingStatus(up);
  } while (!backend.shutdown.wait(std::chrono::seconds(1)));
}

void serve(const ServerOptions& options, const Environment& environment) {
  const std::string host = loopback_host("--listen", options.listen);
  const std::string metrics_host = loopback_host("--metrics-listen", options.metrics_listen);
  const std::vector<Retraining> schedule = parse_schedule(options.retrain);
  learn::prepare_runtime("cpu", 1);
  store::Database database(environment.database_url, options.connections);
  Catalog catalog(database);
  std::ignore = catalog.current();
  Metrics metrics(with_host(metrics_host, options.metrics_listen));
  const Backend backend{database, catalog, metrics, environment.shutdown, options.max_price_age_days};

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  int port = 0;
  builder.AddListeningPort(with_host(host, options.listen), grpc::InsecureServerCredentials(), &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // or two stacks would share one port's calls
  builder.SetMaxReceiveMessageSize(kMostMessageBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 8);
  builder.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(options.max_calls + 1));
  const std::array services = {allocation_service(backend), job_service(backend), model_service(backend),
                               market_data_service(backend)};
  for (const auto& service : services) builder.RegisterService(service.get());
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) throw Unavailable("CANNOT_LISTEN", "cannot listen on {}; is the port in use?", options.listen);
  for (const char* name : {"Allocation", "Job", "Model", "MarketData"}) {
    server->GetHealthCheckService()->SetServingStatus(std::format("ballast.v1.{}Service", name), true);
  }

  const std::string address = std::format("{}:{}", host, port);
  const std::string metrics_address = std::format("{}:{}", metrics_host, metrics.port());
  log(Level::info, "listening", {{"address", address}, {"metrics", metrics_address}});
  environment.announce_ready(address + "\n" + metrics_address + "\n");
  keep_watch(backend, *server, schedule);
  server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(20));
  log(Level::info, "stopped");
}

}  // namespace
}  // namespace ballast::server

int main(int argc, char** argv) {
  using namespace ballast::server;
  ServerOptions options;
  return run_program(
      argc, argv, "Answers Ballast's gRPC calls.",
      {{"listen", &options.listen, "A loopback HOST:PORT; port 0 takes any"},
       {"metrics-listen", &options.metrics_listen, "The same, for /metrics"},
       {"retrain", &options.retrain, "NAME:MONTHS,...: retrain those models as the prices complete months"},
       {"connections", &options.connections, "The most database connections", 2, 1000},
       {"max-calls", &options.max_calls, "The most calls at once; more are refused", 2, 10'000},
       {"max-price-age-days", &options.max_price_age_days, "How old a daily price may be", 0, 366}},
      [&](const Environment& environment) { serve(options, environment); });
}

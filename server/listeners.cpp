#include "server/listeners.h"

#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/resource_quota.h>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/service/ids.h"
#include "server/api/access.h"
#include "server/api/services.h"
#include "server/common/convert.h"
#include "server/metrics/gauges.h"

namespace ballast::server {
namespace {

constexpr int kMostMessageBytes = 64 << 20;
constexpr std::size_t kMostBufferedBytes = std::size_t{1} << 30U;
constexpr int kSpareThreads = 64;  // They refuse calls past the limit, and answer health checks.

void check_address(const char* option, const std::string& address) {
  const std::size_t colon = address.rfind(':');
  if (colon == 0 || colon == std::string::npos || !service::is_id(address.substr(colon + 1)))
    throw InvalidInput("INVALID_ARGUMENT", "{} is {}; write HOST:PORT, such as 127.0.0.1:7411", option, quote(address));
}

/// The address with `port`, if that is given. `localhost` becomes 127.0.0.1, so that no resolver can send it elsewhere.
std::string bind_address(const std::string& address, std::optional<int> port = std::nullopt) {
  const std::size_t colon = address.rfind(':');
  const std::string host = address.substr(0, colon);
  return (host == "localhost" ? "127.0.0.1" : host) + (port ? std::format(":{}", *port) : address.substr(colon));
}

/// Refuses an unknown caller before its message is read, since parsing one can take many times its size in memory.
/// `serve` still makes the check that counts.
class TokenPrecheck final : public grpc::AuthMetadataProcessor {
 public:
  explicit TokenPrecheck(const Backend& backend) : backend_(backend) {}

  grpc::Status Process(const InputMetadata& metadata, grpc::AuthContext* /*context*/, OutputMetadata* /*consumed*/,
                       OutputMetadata* /*response*/) override {
    if (value_of(metadata, ":path").starts_with("/grpc.")) return grpc::Status::OK;  // Health checks and reflection.
    try {
      require_known_caller(backend_, metadata);
      return grpc::Status::OK;
    } catch (const std::exception& error) {
      const v1::Failure failure = to_message(service::to_failure(error));
      backend_.metrics.count_call("unread", failure.code(), 0);
      return {static_cast<grpc::StatusCode>(failure.code()), failure.message()};
    }
  }

 private:
  const Backend& backend_;
};

std::shared_ptr<grpc::ServerCredentials> credentials(const Backend& backend, const ListenOptions& options) {
  if (options.tls_cert_file.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions tls;
  tls.pem_key_cert_pairs = {{read_file("the file that --tls-key-file names", options.tls_key_file),
                             read_file("the file that --tls-cert-file names", options.tls_cert_file)}};
  if (!options.client_ca_file.empty()) {
    tls.pem_root_certs = read_file("the file that --client-ca-file names", options.client_ca_file);
    tls.client_certificate_request = GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY;
  }
  auto secured = grpc::SslServerCredentials(tls);
  secured->SetAuthMetadataProcessor(std::make_shared<TokenPrecheck>(backend));
  return secured;
}

/// Starts listening, and writes the port that was taken into `address`.
std::unique_ptr<grpc::Server> start(grpc::ServerBuilder& builder, std::string& address,
                                    const std::shared_ptr<grpc::ServerCredentials>& security) {
  int port = 0;
  builder.AddListeningPort(bind_address(address), security, &port);
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);  // Otherwise two stacks could share one port's calls.
  std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server) {
    throw Unavailable("CANNOT_LISTEN",
                      "cannot listen on {}; the port is in use, or the TLS key does not fit its certificate", address);
  }
  address = bind_address(address, port);
  return server;
}

}  // namespace

void ListenOptions::check() const {
  check_address("--listen", listen);
  check_address("--metrics-listen", metrics_listen);
  if (!health_listen.empty()) check_address("--health-listen", health_listen);
  if (tls_cert_file.empty() != tls_key_file.empty() || (tls_cert_file.empty() && !client_ca_file.empty()))
    throw InvalidInput("INVALID_ARGUMENT", "TLS needs both --tls-cert-file and --tls-key-file");
  if (tls_cert_file.empty() && !is_loopback(listen)) {
    throw InvalidInput("NOT_LOOPBACK",
                       "--listen is {}; without --tls-cert-file and --tls-key-file the server listens "
                       "on loopback only, such as 127.0.0.1:7411",
                       quote(listen));
  }
}

struct Listeners::State {
  std::vector<std::unique_ptr<grpc::Service>> services;
  std::vector<std::unique_ptr<grpc::Server>> servers;
  std::unique_ptr<Metrics::Listener> metrics;
};

Listeners::Listeners(const Backend& backend, const ListenOptions& options)
    : address(options.listen), health_address(options.health_listen), state_(std::make_unique<State>()) {
  if (!options.metrics_password_file.empty()) {
    state_->metrics = backend.metrics.listen(
        bind_address(options.metrics_listen),
        read_secret("the file that --metrics-password-file names", options.metrics_password_file),
        [&backend] { return read_gauges(backend.context, backend.calls, backend.database_monitor.up()); });
    metrics_address = bind_address(options.metrics_listen, state_->metrics->port());
  }

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  builder.SetMaxReceiveMessageSize(kMostMessageBytes);
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 8);
  builder.SetResourceQuota(
      grpc::ResourceQuota().SetMaxThreads(options.max_calls + kSpareThreads).Resize(kMostBufferedBytes));
  for (const auto make : {allocation_service, job_service, model_service, market_data_service, operations_service})
    builder.RegisterService(state_->services.emplace_back(make(backend)).get());
  state_->servers.push_back(start(builder, address, credentials(backend, options)));

  if (health_address.empty()) return;
  grpc::ServerBuilder probes;
  probes.SetResourceQuota(grpc::ResourceQuota().SetMaxThreads(8));
  state_->servers.push_back(start(probes, health_address, grpc::InsecureServerCredentials()));
}

Listeners::~Listeners() {
  for (const auto& server : state_->servers)
    server->Shutdown(std::chrono::system_clock::now() + std::chrono::seconds(20));
}

void Listeners::set_ready(bool ready) {
  for (const auto& server : state_->servers) {
    grpc::HealthCheckServiceInterface& health = *server->GetHealthCheckService();
    health.SetServingStatus("", ready);
    health.SetServingStatus("alive", true);
    for (const char* name : {"Allocation", "Job", "Model", "MarketData", "Operations"})
      health.SetServingStatus(std::format("ballast.v1.{}Service", name), ready);
  }
}

}  // namespace ballast::server

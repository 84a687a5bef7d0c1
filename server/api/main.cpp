#include "core/base/system.h"
#include "core/learn/torch/runtime.h"
#include "server/api/access.h"
#include "server/api/listeners.h"
#include "server/api/upkeep.h"
#include "server/common/log.h"

namespace ballast::server {
namespace {

struct ServerOptions {
  ListenOptions ports;
  std::string admin_token_file;
  std::string admin_name = "admin";
  std::string retrain;
  int connections = 16;
  int call_memory_mb = static_cast<int>(memory_limit() / 2e6);
  int max_price_age_days = market::kDefaultMaxAgeDays;
};

void run_server(const ServerOptions& options, const Environment& environment) {
  options.ports.check();
  const std::vector<Retraining> schedule = parse_schedule(options.retrain);
  learn::prepare_runtime("cpu", 1);
  store::Database database(environment.database_url, options.connections);
  admit_administrator(database, options.admin_token_file, options.admin_name);
  Catalog catalog(database);
  std::ignore = catalog.current();
  Metrics metrics;
  const Pulse pulse(environment.database_url, environment.shutdown);
  Budget calls("calls at once", options.ports.max_calls);
  Budget megabytes("MB of memory for calls", options.call_memory_mb);
  const Backend backend{
      database, catalog, metrics, pulse, calls, megabytes, environment.shutdown, options.max_price_age_days};

  Listeners listeners(backend, options.ports);
  listeners.set_ready(true);
  log(Level::info, "listening",
      {{"address", listeners.address}, {"metrics", listeners.metrics_address}, {"health", listeners.health_address}});
  environment.announce_ready(listeners.address + "\n" + listeners.metrics_address + "\n" + listeners.health_address +
                             "\n");
  const std::jthread changes([&] { follow_changes(backend, schedule); });
  const std::jthread histories([&] { keep_histories(backend); });
  for (bool ready = true; !environment.shutdown.wait(std::chrono::milliseconds(100));) {
    if (const bool up = pulse.up(); std::exchange(ready, up) != up) listeners.set_ready(up);
  }
  listeners.set_ready(false);
  log(Level::info, "draining");
}

}  // namespace
}  // namespace ballast::server

int main(int argc, char** argv) {
  using namespace ballast::server;
  ServerOptions options;
  ListenOptions& ports = options.ports;
  return run_program(
      argc, argv, "Answers Ballast's gRPC calls.",
      {{"listen", &ports.listen, "HOST:PORT; port 0 takes any, and beyond loopback it needs TLS"},
       {"tls-cert-file", &ports.tls_cert_file, "The server's certificate chain, as PEM"},
       {"tls-key-file", &ports.tls_key_file, "Its private key"},
       {"client-ca-file", &ports.client_ca_file, "If given, callers also need a certificate that it signed"},
       {"admin-token-file", &options.admin_token_file, "A token to store with the role operate"},
       {"admin-name", &options.admin_name, "The caller's name for that token"},
       {"metrics-listen", &ports.metrics_listen, "HOST:PORT for /metrics"},
       {"metrics-password-file", &ports.metrics_password_file, "The password of /metrics, which is off without one"},
       {"health-listen", &ports.health_listen, "HOST:PORT for health checks without TLS, as probes need"},
       {"retrain", &options.retrain, "NAME:MONTHS,...: retrain those models as the prices complete months"},
       {"connections", &options.connections, "The most database connections for calls", 2, 1000},
       {"max-calls", &ports.max_calls, "The most calls at once; more are refused", 1, 10'000},
       {"call-memory-mb", &options.call_memory_mb, "The memory that they may take between them", 16, 100'000'000},
       {"max-price-age-days", &options.max_price_age_days, "How old a daily price may be", 0, 366}},
      [&](const Environment& environment) { run_server(options, environment); });
}

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/learn/torch/runtime.h"
#include "core/service/catalog.h"
#include "core/service/ids.h"
#include "core/service/tokens.h"
#include "core/store/migrations.h"
#include "server/api/reply_codec.h"
#include "server/background/tasks.h"
#include "server/common/build.h"
#include "server/common/job_codec.h"
#include "server/common/log.h"
#include "server/listeners.h"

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

/// Reads NAME:MONTHS[,NAME:MONTHS...].
std::vector<service::Retraining> parse_schedule(const std::string& text) {
  std::vector<service::Retraining> schedule;
  for (const std::string& entry : split(text, ',')) {
    const std::vector<std::string> parts = split(entry, ':');
    const std::int64_t months = parts.size() == 2 ? service::to_id(parts[1]).value_or(0) : 0;
    if (months < 1 || 12 % months != 0) {
      throw InvalidInput("INVALID_ARGUMENT", "--retrain has {}; write NAME:MONTHS, with 1, 2, 3, 4, 6 or 12 months",
                         quote(entry));
    }
    schedule.push_back({parts[0], static_cast<int>(months)});
  }
  return schedule;
}

/// Stores the administrator's token, if a file is named. Throws Refused if no token could then operate.
void add_admin_token(store::Database& database, const ServerOptions& options) {
  check_name("--admin-name", options.admin_name);
  if (!options.admin_token_file.empty())
    service::register_token(database,
                            {.name = options.admin_name, .role = store::Role::operate, .caller = "--admin-token-file"},
                            read_secret("the file that --admin-token-file names", options.admin_token_file));
  if (!database.autocommit(store::has_operator)) {
    throw Refused("NO_TOKENS",
                  "every call needs a token and the database has none that can operate; put a new one "
                  "in a file, as by `openssl rand -hex 32`, and name it with --admin-token-file");
  }
}

void run_server(const ServerOptions& options, const Environment& environment) {
  options.ports.check();
  const std::vector<service::Retraining> schedule = parse_schedule(options.retrain);
  learn::prepare_runtime("cpu", 1);
  store::Database database(environment.database_url, options.connections);
  store::migrate(database);
  add_admin_token(database, options);
  service::Catalog catalog(database);
  service::check_schedule(schedule, *catalog.current());
  service::Quota megabytes("MB of memory for calls", options.call_memory_mb);
  const service::Context context{.database = database,
                                 .catalog = catalog,
                                 .replies = protobuf_reply_codec(),
                                 .jobs = protobuf_job_codec(),
                                 .megabytes = megabytes,
                                 .today = today,
                                 .max_price_age_days = options.max_price_age_days,
                                 .build = build_description()};
  service::Authenticator authenticator(database);
  service::Quota calls("calls at once", options.ports.max_calls);
  Metrics metrics;
  const DatabaseMonitor monitor(environment.database_url, environment.shutdown);
  const Backend backend{context, authenticator, calls, metrics, monitor, environment.shutdown};

  Listeners listeners(backend, options.ports);
  listeners.set_ready(true);
  log(Level::info, "listening",
      {{"address", listeners.address}, {"metrics", listeners.metrics_address}, {"health", listeners.health_address}});
  environment.announce_ready(listeners.address + "\n" + listeners.metrics_address + "\n" + listeners.health_address +
                             "\n");
  const std::jthread changes([&] { follow_changes(context, schedule, environment.shutdown); });
  const std::jthread dashboards([&] { refresh_dashboards(context, environment.shutdown); });
  for (bool ready = true; !environment.shutdown.wait(std::chrono::milliseconds(100));) {
    if (const bool up = monitor.up(); std::exchange(ready, up) != up) listeners.set_ready(up);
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

#include "server/metrics/metrics.h"

#include <array>

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "core/base/errors.h"
#include "core/service/tokens.h"

namespace ballast::server {
namespace {

constexpr std::array kCodes = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

/// The gauges are made afresh for each scrape, so that no label outlives the portfolio or model that it names.
class Gauges final : public prometheus::Collectable {
 public:
  explicit Gauges(std::function<std::vector<Gauge>()> read) : read_(std::move(read)) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override {
    prometheus::Registry registry;
    for (const Gauge& gauge : read_())
      prometheus::BuildGauge().Name(gauge.name).Help(gauge.help).Register(registry).Add(gauge.labels).Set(gauge.value);
    return registry.Collect();
  }

 private:
  std::function<std::vector<Gauge>()> read_;
};

struct HttpListener final : Metrics::Listener {
  HttpListener(const std::string& address, std::function<std::vector<Gauge>()> read)
      : gauges(std::make_shared<Gauges>(std::move(read))), exposer(address, 2) {}

  [[nodiscard]] int port() const override { return exposer.GetListeningPorts().front(); }

  std::shared_ptr<Gauges> gauges;
  prometheus::Exposer exposer;
};

}  // namespace

struct Metrics::State {
  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& calls = prometheus::BuildCounter()
                                                       .Name("ballast_calls_total")
                                                       .Help("Calls answered, by method and status.")
                                                       .Register(*registry);
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram().Name("ballast_call_seconds").Help("How long calls took.").Register(*registry);
};

Metrics::Metrics() : state_(std::make_unique<State>()) {}

Metrics::~Metrics() = default;

std::unique_ptr<Metrics::Listener> Metrics::listen(const std::string& address, const std::string& password,
                                                   std::function<std::vector<Gauge>()> gauges) const try {
  auto listener = std::make_unique<HttpListener>(address, std::move(gauges));
  // Digests are compared, so that the time taken says nothing of the password.
  listener->exposer.RegisterAuth(
      [digest = service::token_digest(password)](const std::string& /*user*/, const std::string& given) {
        return service::token_digest(given) == digest;
      },
      "Ballast");
  listener->exposer.RegisterCollectable(state_->registry);
  listener->exposer.RegisterCollectable(listener->gauges);
  return listener;
} catch (const std::runtime_error&) {
  throw Unavailable("CANNOT_LISTEN", "cannot serve metrics on {}; is the port in use?", address);
}

void Metrics::count_call(const char* method, int code, double seconds) {
  static const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.0025, 0.005, 0.01, 0.025,
                                                                  0.1,   0.25,   1,     5,    30};
  state_->calls.Add({{"method", method}, {"code", kCodes.at(code)}}).Increment();
  state_->seconds.Add({{"method", method}}, buckets).Observe(seconds);
}

}  // namespace ballast::server

#include "server/api/metrics.h"

#include <array>

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include "core/base/errors.h"

namespace ballast::server {
namespace {

constexpr std::array kCodes = {
    "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
    "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
    "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
    "DATA_LOSS", "UNAUTHENTICATED"};

}  // namespace

struct Metrics::State {
  explicit State(const std::string& address) : exposer(address, 1) { exposer.RegisterCollectable(registry); }

  prometheus::Gauge& gauge(const char* name, const char* help) const {
    return prometheus::BuildGauge().Name(name).Help(help).Register(*registry).Add({});
  }

  std::shared_ptr<prometheus::Registry> registry = std::make_shared<prometheus::Registry>();
  prometheus::Family<prometheus::Counter>& calls = prometheus::BuildCounter()
                                                       .Name("ballast_calls_total")
                                                       .Help("Calls answered, by method and status.")
                                                       .Register(*registry);
  prometheus::Family<prometheus::Histogram>& seconds =
      prometheus::BuildHistogram().Name("ballast_call_seconds").Help("How long calls took.").Register(*registry);
  prometheus::Gauge& database_up = gauge("ballast_database_up", "Whether the database answered its last check.");
  prometheus::Gauge& revision = gauge("ballast_price_revision", "The price revision in memory.");
  prometheus::Gauge& series = gauge("ballast_series", "How many series it holds.");
  prometheus::Exposer exposer;
};

Metrics::Metrics(const std::string& address) try : state_(std::make_unique<State>(address)) {
} catch (const std::runtime_error&) {
  throw Unavailable("CANNOT_LISTEN", "cannot serve metrics on {}; is the port in use?", address);
}

Metrics::~Metrics() = default;

int Metrics::port() const {
  return state_->exposer.GetListeningPorts().front();
}

void Metrics::count_call(const char* method, int code, double seconds) {
  static const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.0025, 0.005, 0.01, 0.025,
                                                                  0.1,   0.25,   1,     5,    30};
  state_->calls.Add({{"method", method}, {"code", kCodes.at(code)}}).Increment();
  state_->seconds.Add({{"method", method}}, buckets).Observe(seconds);
}

void Metrics::set_database_up(bool up) {
  state_->database_up.Set(up ? 1 : 0);
}

void Metrics::set_prices(std::int64_t revision, std::size_t series) {
  state_->revision.Set(static_cast<double>(revision));
  state_->series.Set(static_cast<double>(series));
}

}  // namespace ballast::server

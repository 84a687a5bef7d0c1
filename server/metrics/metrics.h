#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace ballast::server {

struct Gauge {
  using Labels = std::map<std::string, std::string>;

  const char* name;
  const char* help;
  double value;
  Labels labels;
};

/// Counts calls, and serves /metrics. It may be used from any thread.
class Metrics {
 public:
  Metrics();
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  /// Serves until it is destroyed.
  class Listener {
   public:
    virtual ~Listener() = default;
    [[nodiscard]] virtual int port() const = 0;
  };

  /// Each scrape calls `gauges`, and must give `password` with any user name. Throws Unavailable if it cannot listen.
  [[nodiscard]] std::unique_ptr<Listener> listen(const std::string& address, const std::string& password,
                                                 std::function<std::vector<Gauge>()> gauges) const;

  void count_call(const char* method, int code, double seconds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ballast::server

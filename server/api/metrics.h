#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace ballast::server {

/// Serves /metrics. No label ever holds a caller's text, so their number is bounded. For any thread.
class Metrics {
 public:
  /// Throws Unavailable if it cannot listen on `address`.
  explicit Metrics(const std::string& address);
  Metrics(const Metrics&) = delete;
  Metrics& operator=(const Metrics&) = delete;
  ~Metrics();

  [[nodiscard]] int port() const;

  void count_call(const char* method, int code, double seconds);
  void set_database_up(bool up);
  void set_prices(std::int64_t revision, std::size_t series);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ballast::server

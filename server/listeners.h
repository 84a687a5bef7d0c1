#pragma once

#include <memory>
#include <string>

#include "server/api/backend.h"

namespace ballast::server {

/// docs/operations.md describes each option.
struct ListenOptions {
  std::string listen = "127.0.0.1:7411";
  std::string metrics_listen = "127.0.0.1:7412";
  std::string health_listen;
  std::string tls_cert_file;
  std::string tls_key_file;
  std::string client_ca_file;
  std::string metrics_password_file;
  int max_calls = 256;

  /// Throws InvalidInput for an address that is malformed, or is beyond loopback without TLS.
  void check() const;
};

/// Listens on the server's ports until it is destroyed. Calls in progress then get 20 s to finish.
class Listeners {
 public:
  Listeners(const Backend& backend, const ListenOptions& options);
  Listeners(const Listeners&) = delete;
  Listeners& operator=(const Listeners&) = delete;
  ~Listeners();

  void set_ready(bool ready);

  /// The addresses, with the ports that were taken. That of a listener which is off is empty.
  std::string address;
  std::string metrics_address;
  std::string health_address;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace ballast::server

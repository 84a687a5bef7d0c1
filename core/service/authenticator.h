#pragma once

#include <mutex>
#include <set>
#include <string>
#include <string_view>

#include "core/store/tokens.h"

namespace ballast::service {

/// Finds out who is calling. It may be used from any thread.
class Authenticator {
 public:
  explicit Authenticator(store::Database& database) : database_(database) {}

  /// The valid token with this secret. Throws Unauthenticated if there is none. It always asks the database, so that
  /// a revocation applies at once on every server.
  [[nodiscard]] store::Token authenticate(std::string_view secret);

  /// Whether the token was valid when `authenticate` last saw it. This does not ask the database, so it must only be
  /// used to decide whether a call is worth reading, never to allow one.
  [[nodiscard]] bool was_valid(std::string_view secret) const;

 private:
  store::Database& database_;
  mutable std::mutex mutex_;
  std::set<std::string> valid_digests_;
};

/// Throws Forbidden, naming `action`, unless the token has at least the role `needed`.
void require_role(const store::Token& token, store::Role needed, std::string_view action);

}  // namespace ballast::service

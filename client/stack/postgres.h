#pragma once

#include <string>

#include "client/stack/process.h"

namespace ballast::stack {

/// A PostgreSQL under `home` that listens only on a Unix socket in a folder closed to other users.
class PrivatePostgres {
 public:
  explicit PrivatePostgres(Path home) : home_(std::move(home)) {}

  /// Creates the cluster if need be, starts it unless it runs, and returns its libpq address.
  [[nodiscard]] std::string start() const;
  void stop() const;

 private:
  [[nodiscard]] Path socket_folder() const;

  Path home_;
};

}  // namespace ballast::stack

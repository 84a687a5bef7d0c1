#pragma once

#include <string>

#include <gtest/gtest.h>

#include "core/store/database.h"

namespace ballast::test {

/// Gives each test a fresh, migrated database on a PostgreSQL that the test program starts once.
class DatabaseTest : public ::testing::Test {
 protected:
  DatabaseTest();

  /// Runs `statement` on a connection of its own, and returns the first cell of its result as text, if it has one.
  std::string sql(const std::string& statement);

  /// Calls a function of core/store in a transaction, with a session and then these arguments.
  template <class Function, class... Arguments>
  auto call(const Function& function, Arguments&&... arguments) {
    return database.transaction([&](store::Session& session) { return function(session, arguments...); });
  }

  const std::string url;
  store::Database database;
};

}  // namespace ballast::test

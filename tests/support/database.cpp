#include "tests/support/database.h"

#include <cstdlib>
#include <filesystem>
#include <format>
#include <system_error>

#include <pqxx/pqxx>

#include "client/stack/postgres.h"
#include "core/store/migrations.h"

namespace ballast::test {
namespace {

std::string execute(const std::string& url, const std::string& statement) {
  pqxx::connection connection(url);
  const pqxx::result rows = pqxx::nontransaction(connection).exec(statement);
  return rows.empty() ? std::string() : std::string(rows[0][0].view());
}

/// PostgreSQL runs from before the first test, when the program has no other thread yet, until after the last.
class Postgres final : public ::testing::Environment {
 public:
  void SetUp() override {
    std::string folder = std::filesystem::temp_directory_path() / "ballast-test-XXXXXX";
    if (mkdtemp(folder.data()) == nullptr) throw std::system_error(errno, std::generic_category(), folder);
    home_ = folder;
    for (const char* name : {"run", "logs"}) std::filesystem::create_directory(home_ / name);
    url_ = stack::PrivatePostgres(home_).start();
    execute(url_, "CREATE DATABASE migrated");
    store::Database migrated(url_ + " dbname=migrated", 1);
    store::migrate(migrated);
  }

  void TearDown() override {
    stack::PrivatePostgres(home_).stop();
    std::filesystem::remove_all(home_);
  }

  /// Returns the new database's address.
  std::string create_database() {
    const std::string name = std::format("test_{}", ++databases_);
    execute(url_, std::format("CREATE DATABASE {} TEMPLATE migrated", name));
    return std::format("{} dbname={}", url_, name);
  }

 private:
  std::filesystem::path home_;
  std::string url_;
  int databases_ = 0;
};

/// GoogleTest owns the environment.
Postgres* add_environment() noexcept {
  return static_cast<Postgres*>(::testing::AddGlobalTestEnvironment(new (std::nothrow) Postgres));
}

auto* const postgres = add_environment();

}  // namespace

DatabaseTest::DatabaseTest() : url(postgres->create_database()), database(url, 4) {}

std::string DatabaseTest::sql(const std::string& statement) {
  return execute(url, statement);
}

}  // namespace ballast::test
